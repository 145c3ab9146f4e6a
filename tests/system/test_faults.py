"""Real processes are killed at work. No acknowledged label may be missing or doubled, and every job must end."""

import os
import signal
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import psutil
import pytest
import redis as redis_client

from tests.servers import Api, Togaki, add_project, new_database, wait_for
from tests.system.material import JAPANESE, QUICK_CLASSIFIER, captions, files, programmes


def finished(api):
    jobs = api.settle()
    assert [job["error"] for job in jobs if job["state"] != "finished"] == []
    return jobs


def finished_after_a_retry(api, job_id, cause):
    """The last job has outlived the fault, or has failed with its cause and finishes when it is retried."""
    if (job := api.settle()[-1])["state"] == "failed":
        assert cause in job["error"]
        api.post(f"jobs/{job_id}/retry/")
    finished(api)


def kill_at_work(togaki, queue, api, job_id, least_progress=0.0):
    worker = togaki.child("worker", queue)
    wait_for(lambda: (job := api.job(job_id))["state"] != "queued" and job["progress"] >= least_progress, pause=0.02)
    worker.kill()
    assert api.job(job_id)["state"] == "running", "the job was too quick to be interrupted"


def colleague(togaki, api, role):
    """A new member, made through the API because that is quicker than a command."""
    name = f"{role}-{api.id}-{api.count('members/')}"
    password = api.post("members/", json={"username": name, "roles": [role]}).json()["password"]
    token = togaki.sign_in(name, password).post(f"{togaki.url}/api/tokens/", json={"name": "script"})
    return Api(api.url, token.json()["key"])


def describe(api):
    cue = api.post("next/").json()["id"]
    api.post("descriptions/", json={"cue": cue, "sentences": [f"A man lifts {cue}."]})
    return cue


@contextmanager
def at_work(people, act, forgive=()):
    """Each person acts again and again until the block ends. Yields the list of what was acknowledged."""
    acknowledged, stop = [], threading.Event()

    def work(api):
        while not stop.wait(0.05):
            try:
                acknowledged.append(act(api))
            except forgive:
                continue

    with ThreadPoolExecutor(len(people)) as pool:
        shifts = [pool.submit(work, api) for api in people]
        try:
            yield acknowledged
        finally:
            stop.set()
        for shift in shifts:
            shift.result()


def more_work_is_acknowledged(acknowledged):
    goal = len(acknowledged) + 12
    wait_for(lambda: len(acknowledged) >= goal)


def assert_each_is_stored_once(api, acknowledged):
    stored, address = [], "descriptions/?page_size=1000"
    while address:
        page = api.get(address.removeprefix(api.url)).json()
        stored, address = stored + [row["cue"] for row in page["results"]], page["next"]
    assert len(stored) == len(set(stored))
    assert len(acknowledged) == len(set(acknowledged))
    assert set(acknowledged) <= set(stored)


def test_worker_killed_during_import_training_and_scan_then_a_damaged_model(togaki):
    togaki.serve("--processes", "1")
    admin = togaki.administrator()
    english = add_project(admin, "descriptions")
    kill_at_work(togaki, "short", english, english.upload(captions(30_000)), least_progress=0.001)
    assert english.count("programmes/") == 0
    api = add_project(admin, "segments")
    api.upload(files(JAPANESE, "places.jsonl") | programmes(30))
    finished(api)
    finished(english)
    assert english.count("programmes/") == 3000

    run = api.post("runs/", json={"promote": False, "options": QUICK_CLASSIFIER}).json()
    kill_at_work(togaki, "long", api, run["job"])
    finished(api)
    kill_at_work(togaki, "long", api, api.post(f"runs/{run['id']}/scan/").json()["id"], least_progress=0.01)
    finished(api)
    found = api.get(f"suggestions/?run={run['id']}&page_size=1000").json()["results"]
    copies = {one["id"] for one in api.get("programmes/?q=copy").json()["results"]}
    counts = {sum(one["programme"] == copy for one in found) for copy in copies}
    assert len(copies) == 30
    assert len(counts) == 1  # the copies are alike, so a lost or doubled scan would show
    assert counts != {0}

    for path in [*togaki.home.glob("files/runs/*.zip"), *togaki.home.glob("cache/runs/*/*")]:
        path.write_bytes(path.read_bytes()[:100])
    api.upload(files(JAPANESE, "provence.srt"))
    api.settle()
    api.post(f"runs/{run['id']}/promote/")
    scan = api.settle()[-1]
    assert (scan["state"], "missing or damaged" in scan["error"]) == ("failed", True)
    assert api.post(f"jobs/{scan['id']}/retry/").json()["state"] != "failed"
    assert "run 1 of project" in togaki.attempt("doctor", "--only", "runs").stdout


def test_web_server_and_then_everything_killed_during_submits(togaki):
    server = togaki.serve()
    admin = togaki.administrator()
    api = add_project(admin, "descriptions")
    api.upload(captions(5000))
    finished(api)
    people = [colleague(togaki, api, "annotator") for _ in range(3)]
    with at_work(people, describe, forgive=OSError) as acknowledged:
        more_work_is_acknowledged(acknowledged)
        web = togaki.child("web")
        for process in [*web.children(), web]:
            process.kill()
        more_work_is_acknowledged(acknowledged)

        job_id = api.upload(captions(20_000, "later"))
        wait_for(lambda: api.job(job_id)["state"] == "running", pause=0.02)
        os.killpg(server.pid, signal.SIGKILL)
        server.wait()
        server = togaki.serve()
        more_work_is_acknowledged(acknowledged)
    finished(api)
    assert api.count("programmes/") == 2500
    assert_each_is_stored_once(api, acknowledged)

    family = psutil.Process(server.pid).children(recursive=True)
    server.kill()  # the supervisor alone: the rest must notice
    wait_for(lambda: not any(one.is_running() and one.status() != psutil.STATUS_ZOMBIE for one in family), 60)


def test_eight_annotators_and_two_editors_during_an_import_and_a_training(togaki):
    togaki.serve()
    admin = togaki.administrator()
    english, japanese = add_project(admin, "descriptions"), add_project(admin, "segments")
    english.upload(captions(10_000))
    japanese.upload(files(JAPANESE, "places.jsonl") | programmes(20))
    finished(japanese)
    japanese.post("runs/", json={"options": QUICK_CLASSIFIER})
    annotators = [colleague(togaki, english, "annotator") for _ in range(8)]
    editors = [colleague(togaki, japanese, "editor") for _ in range(2)]
    finished(japanese)

    def review(api):
        offered = api.post("suggestions/next/")
        return offered.status_code == 200 and api.post(f"suggestions/{offered.json()['id']}/accept/").json()["id"]

    with at_work(annotators, describe) as described, at_work(editors, review) as decided:
        english.upload(captions(10_000, "later"))
        japanese.post("runs/", json={"promote": False, "options": QUICK_CLASSIFIER})
        finished(english)
        finished(japanese)
    assert_each_is_stored_once(english, described)
    assert described
    assert japanese.count("entries/") == len(set(decided) - {False}) > 0
    assert "Traceback" not in togaki.log.read_text()


@pytest.fixture
def small_disk(tmp_path):
    folder = tmp_path / "disk"
    folder.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=64m", "tmpfs", folder], capture_output=True).returncode:
        pytest.skip("mounting a small disk needs root")
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)


def test_the_disk_fills_during_submits_and_an_import(small_disk, tmp_path):
    with Togaki(small_disk, TOGAKI_WORKER_TIMEOUT="6") as togaki:
        togaki.log = tmp_path / "output.log"
        togaki.serve("--processes", "1")
        api = add_project(togaki.administrator(), "descriptions")
        api.upload(captions(2000))
        finished(api)
        refusals = []

        def describe_or_note(annotator):
            try:
                return describe(annotator)
            except AssertionError as refusal:
                refusals.append(str(refusal))
                raise

        with at_work([colleague(togaki, api, "annotator")], describe_or_note, AssertionError) as acknowledged:
            more_work_is_acknowledged(acknowledged)
            job_id = api.upload(captions(30_000, "later"))
            wait_for(lambda: api.job(job_id)["state"] == "running", pause=0.02)
            with suppress(OSError):
                (small_disk / "ballast").write_bytes(bytes(64 * 2**20))
            wait_for(lambda: len(refusals) >= 5)
            with pytest.raises(AssertionError, match=r"507 .*The disk is full"):
                api.upload(captions(1000, "refused"))
            (small_disk / "ballast").unlink()
            more_work_is_acknowledged(acknowledged)
        assert [refusal for refusal in refusals if '507 {"detail": "The disk is full.' not in refusal] == []
        finished_after_a_retry(api, job_id, "The disk is full")
        assert api.count("programmes/") == 3200
        assert_each_is_stored_once(api, acknowledged)


def test_redis_flushed_and_restarted_then_postgresql_restarted(tmp_path, postgres, redis):
    variables = {"TOGAKI_DATABASE_URL": new_database(postgres.url), "TOGAKI_REDIS_URL": redis.url}
    with Togaki(tmp_path, TOGAKI_WORKER_TIMEOUT="6", **variables) as togaki:
        togaki.serve("--processes", "1")
        admin = togaki.administrator()
        api = add_project(admin, "descriptions")
        worker, broker = togaki.child("worker", "short"), redis_client.from_url(redis.url)
        togaki.child("worker", "quick").suspend()
        worker.suspend()
        for name in ("a", "b", "c"):
            job_id = api.upload(captions(1000, name))
        broker.lpush("short", *[broker.lindex("short", 0)] * 2)  # a message delivered three times
        worker.resume()
        finished(api)

        worker.suspend()
        api.upload(captions(10, "flushed"))
        api.upload(captions(10, "also flushed"))
        broker.flushall()
        worker.resume()
        finished(api)

        redis.__exit__()
        api.upload(captions(10, "while it was down"))
        redis.__enter__()
        assert len(finished(api)) == 6
        assert api.count("programmes/") == 303

        with at_work([colleague(togaki, api, "annotator")], describe, (OSError, AssertionError)) as acknowledged:
            more_work_is_acknowledged(acknowledged)
            job_id = api.upload(captions(20_000, "during the restart"))
            wait_for(lambda: api.job(job_id)["state"] == "running", pause=0.02)
            postgres.control("restart", "-m", "immediate")
            more_work_is_acknowledged(acknowledged)
        finished_after_a_retry(api, job_id, "database")
        assert api.count("programmes/") == 2303
        assert_each_is_stored_once(api, acknowledged)
