import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.files.base import ContentFile
from django.db import connection
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from annotator.corpus import raw_text
from annotator.corpus.models import Cue, Sentence
from annotator.jobs import sharing
from annotator.jobs.choosing import next_job
from annotator.jobs.models import Job, Parcel, State, Worker
from annotator.jobs.running import run_job
from annotator.labelling.models import Mark
from annotator.search.indexing import rebuild_index
from annotator.search.models import Document
from annotator.transfer import corrections, importing, reading
from annotator.transfer.services import import_files, start_import
from annotator.transfer.turns import claim

LETTERS = st.text("あいうカー湖町（）a \n\x0e→", max_size=50)


@given(LETTERS, LETTERS, LETTERS)
def test_raw_text_comes_back_whatever_the_cleaned_text_is(before, shared, other):
    raw, text = before + shared, shared + other
    assert raw_text.restore(*raw_text.shorten(raw, text), text) == raw


def test_raw_text_is_stored_without_what_the_cue_holds():
    assert len(raw_text.shorten("（語り）湖の東に広がる\n水路の町→", "湖の東に広がる水路の町")[0]) == 8


@pytest.mark.parametrize(
    ("name", "state"), [("other.srt", State.FINISHED), ("ep01.en.srt", State.QUEUED), ("marks.csv", State.QUEUED)]
)
def test_a_small_import_waits_only_for_one_that_may_be_about_its_programmes(segments, files, name, state):
    large = start_import(segments, [ContentFile(bytes(10**6), "all.zip")], by=None).job
    Job.objects.filter(pk=large.pk).update(state=State.RUNNING, heartbeat_at=timezone.now())
    claim(large, ["all.zip/ja/ep01.srt"])
    data = b"programme,start,end,label\nep01,0,4,positive" if name == "marks.csv" else files.srt()
    small = start_import(segments, [ContentFile(data, name)], by=None).job
    run_job(small.pk)
    small.refresh_from_db()
    assert (small.state, small.is_quick) == (state, state == State.FINISHED)


def stored(project):
    cues = Cue.objects.filter(track__project=project).values_list("track__programme__title", "position", "text")
    words = Document.objects.filter(track__project=project).values_list("track__programme__title", "tokens")
    return sorted(cues), sorted(words)


@pytest.mark.parametrize("trusted", [True, False])
def test_an_import_that_another_worker_shares_stores_the_same(
    transactional_db, segments, both, files, monkeypatch, trusted
):
    given = {f"{n}.srt": files.srt([f"第{n}回の旅です。", *files.LAKE]) for n in range(12)} | {"5.srt": b"broken"}
    alone = import_files(both, given).summary
    monkeypatch.setattr(reading, "BYTES_A_SHARE", 600)
    monkeypatch.setattr(importing, "ROWS_A_SHARE", 12)
    monkeypatch.setattr(sharing._Share, "take_back", lambda share: helper.done() and helper.result())
    if not trusted:
        monkeypatch.setattr(sharing, "constant_time_compare", lambda *_: False)
    Worker.objects.create(name="other", queue="long", heartbeat_at=timezone.now())
    done, shares = threading.Event(), []

    def help_out():
        while not done.wait(0.01):
            if chosen := next_job("long"):
                shares.append(run_job(chosen))
        connection.close()

    with ThreadPoolExecutor(1) as pool:
        helper = pool.submit(help_out)
        try:
            assert import_files(segments, given).summary == alone
        finally:
            done.set()
            helper.result()
    assert len(shares) > 8 and stored(segments) == stored(both)
    assert not Parcel.objects.exists() and not Job.objects.exclude(parent=None).exists()


def test_a_correction_writes_only_what_differs(segments, files):
    lines = [f"第{n}の橋に着きました。" for n in range(30)]
    import_files(segments, {"lake.srt": files.srt(lines)})
    before = set(Sentence.objects.values_list("pk", flat=True))
    lines[3], lines[20] = "雨です。風も出ました。", ""
    files.correct(segments, lines)
    shown = files.shown(Sentence)
    assert [(one.position, one.text) for one in shown][3:6] == [(3, "雨です。"), (4, "風も出ました。"), (5, lines[4])]
    assert [one.position for one in shown] == list(range(30)) and len(before & {one.pk for one in shown}) == 28
    indexed = sorted(Document.objects.values_list("pk", "tokens"))
    rebuild_index()
    assert sorted(Document.objects.values_list("pk", "tokens")) == indexed


def test_a_mark_that_is_made_while_a_correction_is_worked_out_follows_its_words(
    transactional_db, segments, cast, files, monkeypatch
):
    import_files(segments, {"lake.srt": files.srt()})
    prepare, locked = corrections.Correction.prepare, []

    def overtaken(correction, *arguments):
        prepare(correction, *arguments)
        locked.append(connection.in_atomic_block)
        if len(locked) == 1:
            files.mark(segments, "近江八幡", cast.annotator)

    monkeypatch.setattr(corrections.Correction, "prepare", overtaken)
    record = files.correct(segments, [line.replace("水路", "水郷") for line in files.LAKE])
    assert locked == [False, False] and (record.summary["kept"], record.summary["corrected"]) == (1, 1)
    assert "水郷" in files.shown(Mark).get().text
