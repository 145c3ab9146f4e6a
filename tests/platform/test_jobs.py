import errno
from contextlib import closing
from datetime import timedelta

import pytest
from django.core.exceptions import PermissionDenied
from django.core.files.base import ContentFile
from django.db import connection
from django.utils import timezone

from annotator.jobs.choosing import next_job
from annotator.jobs.kinds import KINDS, QUICK, JobKind, WorkerQueue
from annotator.jobs.models import Job, State, Worker
from annotator.jobs.running import run_job, stopping
from annotator.jobs.services import cancel_job, end_job, retry_job, split_job, start_job
from annotator.jobs.workers import take_back_stale_jobs
from annotator.projects.permissions import Can
from annotator.text.messages import InputError
from annotator.transfer.services import start_import


@pytest.fixture
def queue(segments, monkeypatch):
    """`queue(work)` starts a job that does this work."""

    def start(work, **parameters):
        monkeypatch.setitem(KINDS, "test", JobKind("Test", WorkerQueue.SHORT, Can.TRAIN, work))
        return start_job("test", segments, parameters, by=None)

    return start


def after_running(job):
    run_job(job.pk)
    return Job.objects.get(pk=job.pk)


def raising(error):
    def work(job, progress):
        raise error

    return work


def test_job_keeps_its_result_log_and_curves(queue):
    def work(job, progress):
        progress.log("line %(line)s", line=3)
        for x, y in [(1, 0.9), (2, 0.7), (3, 0.6), (2, 0.5), (3, float("nan"))]:
            progress.measure("Loss", x, y)
        return {"double": 2 * job.parameters["n"]}

    job = after_running(queue(work, n=4))
    assert (job.state, job.progress, job.result) == (State.FINISHED, 1, {"double": 8})
    assert job.log[0]["values"] == {"line": 3}
    assert job.curves == {"Loss": [[1, 0.9], [2, 0.5]]}


def test_second_delivery_does_nothing(queue):
    calls = []
    job = queue(lambda job, progress: calls.append(job.pk))
    assert [run_job(job.pk), run_job(job.pk)] == [True, False]
    assert calls == [job.pk]


@pytest.mark.parametrize(
    ("error", "shown"),
    [
        (InputError("Saved.", file="a.srt", line=7), "a.srt, 7 行目: 保存しました。"),
        (OSError(errno.ENOSPC, "No space left on device"), "ディスクに空きがありません"),
        (KeyError("/a/private/path"), "予期しないエラーが発生しました（KeyError）"),
    ],
)
def test_failure_is_explained_in_the_readers_language(queue, cast, pages, error, shown):
    job = after_running(queue(raising(error)))
    page = pages(cast.researcher).get(job.get_absolute_url(), headers={"Accept-Language": "ja"}).text
    assert shown in page
    assert "再実行" in page
    assert "private" not in page


def test_cancelled_job_does_not_run_until_it_is_retried(queue, cast):
    job = queue(lambda job, progress: None)
    with pytest.raises(PermissionDenied):
        cancel_job(job, by=cast.editor)
    cancel_job(job, by=cast.researcher)
    assert after_running(job).state == State.CANCELLED
    retry_job(job, by=cast.researcher)
    assert after_running(job).state == State.FINISHED


def test_worker_that_shuts_down_hands_its_job_back(queue):
    def work(job, progress):
        stopping.set()
        progress.step(1, 2)

    try:
        assert after_running(queue(work)).state == State.QUEUED
    finally:
        stopping.clear()


def test_job_of_a_dead_worker_is_queued_twice_more_and_then_fails(queue):
    job, states = queue(lambda job, progress: None), []
    for _ in range(3):
        Job.objects.update(state=State.RUNNING, heartbeat_at=timezone.now() - timedelta(minutes=5))
        take_back_stale_jobs()
        states.append(Job.objects.get(pk=job.pk).state)
    assert states == [State.QUEUED, State.QUEUED, State.FAILED]


def test_job_taken_back_from_a_slow_worker_stays_queued(queue):
    def work(job, progress):
        Job.objects.update(heartbeat_at=timezone.now() - timedelta(hours=1))
        take_back_stale_jobs()
        progress.cancelled.set()  # as its next report would
        progress.step(0, 1)

    assert after_running(queue(work)).state == State.QUEUED


def test_worker_that_was_given_up_cannot_end_its_successors_attempt(queue):
    job = queue(lambda job, progress: None)
    Job.objects.update(state=State.RUNNING, attempt=job.attempt + 1)
    end_job(job, State.FAILED)
    assert Job.objects.get().state == State.RUNNING


@pytest.mark.parametrize(("bad_part", "state"), [(None, State.FINISHED), (2, State.FAILED)])
def test_split_job_ends_with_its_last_part(queue, run_jobs, bad_part, state):
    done = []

    def work(job, progress):
        if not job.parent_id:
            split_job(job, "test", [{"n": n} for n in (1, 2, 3)])
        elif job.parameters["n"] == bad_part:
            raise InputError("Saved.")
        else:
            done.append(job.parameters["n"])

    assert after_running(queue(work)).state == State.RUNNING
    run_jobs(allow_failure=True)
    assert Job.objects.get().state == state
    assert done == [n for n in (1, 2, 3) if n != bad_part]


def test_the_time_left_goes_by_the_pace_of_parts_and_not_by_their_wait(queue):
    job, now = after_running(queue(lambda job, progress: split_job(job, "test", [{}] * 10))), timezone.now()
    first, second, third, fourth, *_ = job.parts.all()
    for part in (first, second):
        end_job(part, State.FINISHED, started_at=timezone.now() - timedelta(seconds=30))
    Job.objects.filter(pk=job.pk).update(started_at=now - timedelta(hours=1))
    job.refresh_from_db()
    assert job.seconds_left is None
    for part, seconds in ((third, 240), (fourth, 120)):
        Job.objects.filter(pk=part.pk).update(state=State.RUNNING)
        assert job.seconds_left == pytest.approx(seconds, rel=0.05)


def test_quick_jobs_go_first_then_whole_jobs_then_the_parts_of_the_smallest(queue, segments):
    done = []

    def work(job, progress):
        name, parts = job.parameters["name"], job.parameters.get("parts", 0)
        done.append(name)
        split_job(job, "test", [{"name": f"{name} {n}"} for n in range(parts)], quick=1)

    for name, parts in (("large", 3), ("small", 2)):
        run_job(queue(work, name=name, parts=parts).pk)
    queue(work, name="whole")
    for worker in (WorkerQueue.LONG, QUICK, WorkerQueue.SHORT):
        done.append(worker)
        while chosen := next_job(worker):
            run_job(chosen)
    assert done[2:] == ["long", "quick", "small 0", "large 0", "short", "whole", "small 1", "large 1", "large 2"]


def test_locked_database_answers_503_in_json(transactional_db, segments, cast, api):
    client, postgresql = api(cast.manager), connection.vendor == "postgresql"
    with closing(connection.copy()) as other, other.cursor() as holder, connection.cursor() as own:
        own.execute("SET lock_timeout = 20" if postgresql else "PRAGMA busy_timeout = 20")
        holder.execute("BEGIN; LOCK TABLE corpus_category IN SHARE MODE" if postgresql else "BEGIN IMMEDIATE")
        answer = client.post(f"/api/projects/{segments.pk}/categories/", {"name": "dish"})
    connection.close()
    assert (answer.status_code, answer.json()) == (503, {"detail": "The database is busy. Try again in a moment."})


def test_banner_names_the_worker_that_is_missing(cast, segments, pages, client):
    def page():
        return pages(cast.researcher).get(segments.get_absolute_url()).text

    assert "No worker is running, so jobs will wait." in page()
    Worker.objects.create(name="a", queue="short", heartbeat_at=timezone.now())
    Worker.objects.create(name="dead", queue="long", heartbeat_at=timezone.now() - timedelta(minutes=5))
    assert "togaki worker long" in page()
    assert "togaki worker short" not in page()
    Worker.objects.create(name="b", queue="long", heartbeat_at=timezone.now())
    assert "No worker" not in page()
    assert client.get("/healthz").json() == {"workers": 2}


def test_what_was_asked_for_after_a_quick_job_waits_for_it(segments):
    first, second = (start_import(segments, [ContentFile(bytes(size), "a.srt")], by=None).job for size in (9, 10**6))
    assert (first.is_quick, second.is_quick, next_job(QUICK)) == (True, False, first.pk)
    Job.objects.filter(pk=first.pk).update(state=State.RUNNING)
    assert next_job(WorkerQueue.SHORT) is None
    end_job(first, State.FINISHED)
    assert next_job(WorkerQueue.SHORT) == second.pk
