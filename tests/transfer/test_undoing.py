import json
from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from annotator.corpus.models import Cue, Programme, Track
from annotator.jobs.workers import hour_passed
from annotator.labelling.models import Mark
from annotator.labelling.services import add_comment, sign_off
from annotator.labelling.settled import finished_tracks
from annotator.media.places import open_place
from annotator.media.services import set_media
from annotator.review.models import Entry
from annotator.search.finding import search
from annotator.text.messages import InputError
from annotator.transfer import services
from annotator.transfer.models import UnplacedWork
from annotator.transfer.removal import work_held
from annotator.transfer.services import finish_import, import_files
from tests.clips import clip
from tests.security.site import routes
from togaki.cli import main

MARKS = "file,start,end,label,key\nlake,15,19,negative,橋".encode()


def days_later(monkeypatch, days):
    later = timezone.now() + timedelta(days=days)
    monkeypatch.setattr(timezone, "now", lambda: later)


def test_undoing_brings_back_text_details_labels_and_the_sign_off_and_keeps_later_work(segments, cast, files):
    files.counts(segments, {"lake.srt": files.srt(), "marks.csv": MARKS})
    entry = files.entry(segments, "鐘", cast.editor)
    sign_off(segments.tracks.get(), by=cast.annotator)
    before = (segments.programmes.values().get(), segments.tracks.values().get())
    marks = MARKS.replace(b"negative", b"positive") + "\nlake,10,14,positive,舟".encode()
    given = {
        "v2.srt": files.srt([*files.LAKE[:4], "雪の峠です。"]),
        "m.csv": b"file,id,title,date\nv2.srt,lake,Lake,2024-04-01",
    }
    record = import_files(segments, given | {"marks.csv": marks})
    assert [record.summary[name] for name in ("lost", "reopened", "relabelled", "marks")] == [1, 1, 1, 1]
    for words in ("峠", "舟"):
        files.entry(segments, words, cast.editor)

    finish_import(services.undo_import(record, by=cast.editor))
    assert (segments.programmes.values().get(), segments.tracks.values().get()) == before
    assert list(files.shown(Cue).values_list("text", flat=True)) == files.LAKE
    assert list(Mark.objects.values_list("key", "label")) == [("橋", "negative")]
    assert (files.shown(Entry).get(key="鐘").pk, files.shown(Entry).count()) == (entry.pk, 2)
    assert UnplacedWork.objects.get().text == "雪の峠です。"
    assert finished_tracks(segments.categories.first()).exists()
    assert files.counts(segments, given)["corrected"] == 1


def test_corrections_are_undone_newest_first_and_for_thirty_days(segments, cast, files, monkeypatch, run_jobs):
    files.counts(segments, {"lake.srt": files.srt()})
    files.entry(segments, "鐘", cast.editor)
    first, second = (files.correct(segments, files.LAKE[:count]) for count in (4, 3))
    with pytest.raises(InputError, match="Undo that first"):
        services.undo_import(first, by=None)
    days_later(monkeypatch, 31)
    with pytest.raises(InputError, match="30 days"):
        services.undo_import(second, by=None)
    hour_passed.send(None)
    run_jobs()
    assert Track.with_unpublished.count() == 2  # The copy with the unplaced entry stays.
    assert files.correct(segments, files.LAKE).summary["returned"] == 1


def test_a_deleted_import_is_restored_whole_beside_a_newer_namesake(segments, cast, files, run_jobs):
    record = import_files(segments, {"lake.srt": files.srt()})
    files.mark(segments, "橋", cast.annotator)
    entry = files.entry(segments, "鐘", cast.editor)
    add_comment(Cue.objects.first(), "要確認", by=cast.annotator)
    sign_off(segments.tracks.get(), by=cast.annotator)
    set_media(segments.programmes.get(), ContentFile(clip(), "a.mp4"), by=None)
    held = work_held(record)
    assert [name for name, count in held.items() if count == 1] == [
        "programmes", "marks", "decisions", "entries", "sign_offs", "comments", "media",
    ]  # fmt: skip
    services.delete_import(record, by=cast.editor)
    run_jobs()
    assert (segments.programmes.count(), len(search(segments, "鐘", by=None))) == (0, 0)
    files.counts(segments, {"lake.srt": files.srt(["雪の峠です。"])})

    finish_import(services.restore_import(record, by=cast.editor))
    assert work_held(record) == held
    assert list(segments.programmes.values_list("external_id", flat=True)) == ["lake (2)", "lake"]
    assert [hit.id for hit in search(segments, "鐘", kind="entry", by=None)[:5]] == [entry.pk]
    assert open_place(segments.programmes.first().media).read() == clip()


def test_restored_labels_follow_a_correction_made_meanwhile(segments, files, run_jobs):
    files.counts(segments, {"lake.srt": files.srt()})
    record = import_files(segments, {"marks.csv": MARKS}, fully_marked=True)
    services.delete_import(record, by=None)
    run_jobs()
    files.correct(segments, [line.replace("人", "客") for line in files.LAKE], offset=1)
    assert not files.shown(Mark).exists()
    finish_import(services.restore_import(record, by=None))
    assert files.shown(Mark).values_list("text", "start").get() == ("橋の上に客が集まります。", 16)
    assert finished_tracks(segments.categories.first()).exists()


def test_after_thirty_days_a_deleted_import_is_gone_for_good(segments, cast, files, run_jobs, monkeypatch):
    record = import_files(segments, {"lake.srt": files.srt()})
    files.entry(segments, "鐘", cast.editor)
    files.correct(segments, files.LAKE[:4])
    services.delete_import(record, by=None)
    run_jobs()
    for days, left in ((29, 2), (2, 0)):
        days_later(monkeypatch, days)
        hour_passed.send(None)
        run_jobs()
        assert Programme.with_unpublished.count() <= Track.with_unpublished.count() == left
    assert (Cue.objects.count(), Entry.objects.count(), segments.imports.count()) == (0, 0, 1)


def test_a_preview_only_reads_the_programmes_and_asks_again_once_it_is_out_of_date(segments, cast, files):
    files.counts(segments, {"lake.srt": files.srt()})
    given = [ContentFile(files.srt(files.LAKE[:4]), "lake.srt"), ContentFile(MARKS, "marks.csv")]
    record = services.start_import(segments, given, preview=True, by=None)
    with CaptureQueriesContext(connection) as queries:
        finish_import(record)
    written = {
        query["sql"].split('"')[1] for query in queries if query["sql"].startswith(("INSERT", "UPDATE", "DELETE"))
    }
    assert written == {"jobs_job", "transfer_import", "transfer_report"}
    assert (record.summary["corrected"], record.summary["marks"], record.summary["lost"]) == (1, 1, 0)

    files.mark(segments, "鐘", cast.annotator)
    seen = record.foreseen
    record = finish_import(services.confirm_import(record, seen=seen, by=None))
    assert (record.state, record.asked_again, record.summary["lost"], Cue.objects.count()) == ("previewed", True, 1, 5)
    with pytest.raises(services.Outdated):
        services.confirm_import(record, seen=seen, by=None)
    foreseen = record.summary
    record = finish_import(services.confirm_import(record, by=None))
    assert (record.state, record.summary) == ("finished", foreseen)


def test_the_commands_delete_restore_and_undo(segments, cast, files, capsys, monkeypatch):
    monkeypatch.setattr("togaki.upgrade.upgrade", lambda: None)
    record = import_files(segments, {"lake.srt": files.srt()})
    files.entry(segments, "鐘", cast.editor)
    correction = files.correct(segments, files.LAKE[:4])

    def command(action, *arguments):
        main(["imports", action, str(segments.pk), *map(str, arguments)])
        return [json.loads(line) for line in capsys.readouterr().out.splitlines()]

    with pytest.raises(SystemExit, match=r"unplaced 1\. Add --confirm"):
        command("delete", record.pk)
    command("delete", record.pk, "--confirm")
    assert [row["state"] for row in command("list")] == ["finished", "deleted"]
    command("restore", record.pk)
    assert command("undo", correction.pk)[0]["undone_at"]
    assert files.shown(Entry).count() == 1
    assert command("clean", "--programme", "lake")[0]["unchanged"] == 1


@pytest.mark.parametrize("hidden_by", ["deleting", "correcting"])
def test_hidden_work_shows_on_no_page_and_in_no_answer(segments, cast, files, pages, run_jobs, hidden_by):
    record = import_files(segments, {"lake.srt": files.srt()})
    files.mark(segments, "鐘", cast.manager)
    files.entry(segments, "鐘", cast.manager)
    add_comment(Cue.objects.last(), "鐘の名前は？", by=cast.manager)
    client = pages(cast.manager)
    lists = [route.replace("{}", str(segments.pk)) for route, _ in routes() if route.count("{}") == 1]

    def showing():
        answers = {address: client.get(address, {"q": "夕方"} if "search" in address else {}) for address in lists}
        return {address for address, answer in answers.items() if "鐘" in answer.getvalue().decode()}

    assert len(showing()) > 8
    if hidden_by == "deleting":
        services.delete_import(record, by=None)
    else:
        files.correct(segments, files.LAKE[:4])
    run_jobs()
    assert [address for address in showing() if "unplaced" not in address or hidden_by == "deleting"] == []
