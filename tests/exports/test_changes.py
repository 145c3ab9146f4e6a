"""The feed of changes: replayed from any cursor, it gives exactly the export."""

import json
import threading

import pytest
from django.db import connection, transaction

from annotator.corpus.services import change_programme, change_track
from annotator.exports.changes import changes_after
from annotator.exports.services import export_entries
from annotator.review.services import add_entry, correct_entry, undo_decision
from annotator.transfer import services
from annotator.transfer.services import finish_import, import_files
from togaki.cli import main


def exported(project):
    return {
        row["id"]: row
        for row in map(json.loads, b"".join(export_entries(project, "jsonl", by=None).chunks).splitlines())
    }


class Mirror:
    """Another system, which reads two changes at a time."""

    def __init__(self, client, project):
        self.client, self.route, self.cursor, self.entries = client, f"/api/projects/{project.pk}/changes/", "", {}

    def catch_up(self):
        actions, more = [], True
        while more:
            answer = self.client.get(self.route, {"after": self.cursor, "page_size": 2}).json()
            for change in answer["results"]:
                assert (change["id"] in self.entries) == (change["action"] != "added")
                actions.append(change["action"])
                if change["action"] == "removed":
                    del self.entries[change["id"]]
                else:
                    assert change["entry"]["id"] == change["id"]
                    self.entries[change["id"]] = change["entry"]
            self.cursor, more = answer["cursor"], answer["more"]
        return actions


def add(track, at, key, by):
    return add_entry(track, (at, at), category=track.project.categories.first(), key=key, by=by)


def test_every_cause_of_a_change_reaches_the_feed(segments, cast, files, api):
    first = import_files(segments, {"lake.srt": files.srt()})
    track, client, editor = segments.tracks.get(), api(cast.editor), cast.editor
    mirror = Mirror(client, segments)

    def caused(*actions):
        assert mirror.catch_up() == list(actions) and mirror.entries == exported(segments)

    caused()
    town, boat, bell = (add(track, at, key, editor) for at, key in ((0, "近江八幡"), (1, "舟"), (3, "鐘")))
    caused("added", "added", "added")
    correct_entry(town.entry, sentences=["水郷の町"], by=editor)
    undo_decision(boat, by=editor)
    caused("changed", "removed")
    client.patch(f"/api/projects/{segments.pk}/names/{town.entry.name_id}/", {"spelling": "八幡"})
    assert mirror.catch_up() and mirror.entries == exported(segments)
    assert mirror.entries[town.entry.pk]["name"] == "八幡"
    change_programme(track.programme, title="湖", fields={"話数": "1"}, by=editor)
    caused("changed", "changed")
    change_track(track, time_offset=2, by=editor)
    caused("changed", "changed")
    import_files(segments, {"m.csv": b"id,fps\nlake,25"})
    caused("changed", "changed")

    correction = files.correct(segments, [*files.LAKE[:4], "雪の峠です。"], offset=1)
    assert "removed" in mirror.catch_up() and mirror.entries == exported(segments) and len(mirror.entries) == 1
    finish_import(services.undo_import(correction, by=None))
    assert "added" in mirror.catch_up() and mirror.entries == exported(segments) and bell.entry.pk in mirror.entries
    services.finish_job(services.delete_import(first, by=None))
    caused("removed", "removed")
    finish_import(services.restore_import(first, by=None))
    caused("added", "added")

    late = Mirror(client, segments)
    late.catch_up()
    assert late.entries == exported(segments)


@pytest.mark.parametrize(
    ("cursor", "cause"), [("abc", "not a cursor"), ("-1", "not a cursor"), ("7-20240101000000", "another project")]
)
def test_a_bad_cursor_gets_its_cause(segments, cast, api, cursor, cause):
    answer = api(cast.editor).get(f"/api/projects/{segments.pk}/changes/", {"after": cursor})
    assert answer.status_code == 400 and cause in answer.data["detail"]


@pytest.mark.django_db(transaction=True)
def test_a_change_that_commits_after_a_later_one_is_not_skipped(descriptions, cast, files):
    if connection.vendor != "postgresql":
        pytest.skip("SQLite has one writer at a time")
    import_files(descriptions, {"a.srt": files.srt(["A man rows."]), "b.srt": files.srt(["A dog barks."])})
    slow, quick = descriptions.tracks.all()
    written, may_commit = threading.Event(), threading.Event()

    def write_slowly():
        with transaction.atomic():
            add_entry(slow, (0, 0), sentences=["A man rows."], by=cast.editor)
            written.set()
            may_commit.wait(60)
        connection.close()

    (thread := threading.Thread(target=write_slowly)).start()
    assert written.wait(60)
    add_entry(quick, (0, 0), sentences=["A dog barks."], by=cast.manager)
    before = changes_after(descriptions, by=None)
    may_commit.set()
    thread.join()
    after = changes_after(descriptions, before.cursor, by=None)
    assert [[each["entry"]["text"] for each in read.results] for read in (before, after)] == [
        ["A dog barks."],
        ["A man rows."],
    ]


def test_the_command_and_a_search_export(segments, cast, files, api, pages, capfdbinary, monkeypatch):
    files.counts(segments, {"lake.srt": files.srt()})
    add(segments.tracks.get(), 1, "舟", cast.editor)
    monkeypatch.setattr("togaki.upgrade.upgrade", lambda: None)
    main(["export", str(segments.pk), "--format", "jsonl"])
    assert [json.loads(capfdbinary.readouterr().out)] == list(exported(segments).values())
    answer = api(cast.editor).get(f"/api/projects/{segments.pk}/export/hits/", {"q": "舟 OR 鐘", "format": "jsonl"})
    rows = [json.loads(line) for line in answer.getvalue().splitlines()]
    assert sorted((row["hit"], row["start"], row["programme"]) for row in rows) == [
        ("cue", 10, "lake"),
        ("cue", 20, "lake"),
        ("entry", 10, "lake"),
    ]
    assert pages(cast.editor).get(segments.page_url("exports:hits"), {"q": "鐘"}).getvalue().count(b"\n") == 2
