import json

import pytest

from annotator.corpus.services import change_programme
from annotator.labelling.models import Mark
from annotator.review.models import Entry
from annotator.text.messages import InputError, Message
from annotator.transfer.services import finish_import, import_files, start_merge, undo_import
from togaki.cli import main

ENGLISH = ["East of the lake lies", "a town of canals.", "Boats leave early.", "People gather.", "A bell rings."]
SPRING, AUTUMN = ["桜の名所、吉野です。"], ["紅葉の名所、嵐山です。"]
MANIFEST = "file,archive id,title\nautumn/01.srt,A1,秋\nspring/01.srt,S1,春".encode()
MARKS = "file,start,end,label,key\nspring/01.srt,0,4,positive,吉野\nautumn\\01.srt,0,4,positive,嵐山".encode()


def notes(record):
    return [str(Message(**note)) for report in record.reports.all() for note in report.notes]


def marked(files):
    return sorted(files.shown(Mark).values_list("track__programme__external_id", "track__programme__title", "text"))


@pytest.mark.parametrize("manifest", [None, b"file,title\nep01.srt,Episode"])
@pytest.mark.parametrize("path", ["trailer/ep01.srt", "ep01.srt"])
def test_a_trailer_of_the_same_name_replaces_nothing(segments, cast, files, path, manifest):
    files.counts(segments, {"ja/ep01.srt": files.srt()})
    files.entry(segments, "舟", cast.editor)
    given = {path: files.srt(files.LAKE[2:3])}
    assert "corrected" not in files.counts(segments, given | ({"m.csv": manifest} if manifest else {}))
    assert list(segments.programmes.values_list("external_id", "title")) == [
        ("ep01", "ep01"),
        ("ep01 (2)", "Episode" if manifest else "ep01"),
    ]
    assert files.shown(Entry).get().track.cue_count == 5


def test_a_file_that_a_manifest_gives_an_archive_id_replaces_that_text_unless_it_is_a_translation(segments, files):
    files.counts(segments, {"lake.srt": files.srt()})
    assert files.counts(segments, {"b.srt": files.srt(SPRING), "m.csv": b"file,id\nb.srt,lake"})["corrected"] == 1
    record = import_files(segments, {"c.srt": files.srt(ENGLISH), "m.csv": b"file,id\nc.srt,lake"})
    assert list(segments.programmes.get().tracks.values_list("language", "cue_count")) == [("ja", 1), ("en", 5)]
    assert "It becomes another track of lake." in notes(record)


@pytest.mark.parametrize("together", [True, False])
def test_namesakes_in_two_folders_each_get_their_own_details_and_marks(segments, files, together):
    texts = {"spring/01.srt": files.srt(SPRING), "autumn/01.srt": files.srt(AUTUMN)}
    tables = {"list.csv": MANIFEST, "marks.csv": MARKS}
    for given in [texts | tables] if together else [texts, tables]:
        files.counts(segments, {"all.zip": files.zip(given)})
    assert marked(files) == [("A1", "秋", AUTUMN[0]), ("S1", "春", SPRING[0])]


def test_the_command_keeps_folders(segments, files, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("togaki.upgrade.upgrade", lambda: None)
    for folder, texts in {"spring": SPRING, "autumn": AUTUMN}.items():
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "01.srt").write_bytes(files.srt(texts))
        main(["import", str(segments.pk), str(tmp_path / folder)])
        assert json.loads(capsys.readouterr().out)["programmes"] == 1
    files.counts(segments, {"list.csv": MANIFEST, "marks.csv": MARKS})
    assert marked(files) == [("A1", "秋", AUTUMN[0]), ("S1", "春", SPRING[0])]


def test_a_bare_name_means_the_file_beside_the_table_and_is_otherwise_left_out(segments, files):
    row = b"file,start,end,label,key\n01.srt,0,4,unsure,"
    given = {"spring/01.srt": files.srt(SPRING), "autumn/01.srt": files.srt(AUTUMN), "spring/m.csv": row, "m.csv": row}
    record = import_files(segments, {"all.zip": files.zip(given)})
    assert [text for _, _, text in marked(files)] == SPRING
    assert any(note.startswith("line 2: 01.srt could be several programmes") for note in notes(record))


def test_an_archive_id_is_unique_in_its_project(segments, files):
    files.counts(segments, {"a.srt": files.srt(SPRING), "b.srt": files.srt(AUTUMN)})
    with pytest.raises(InputError, match="The archive id a belongs to a"):
        change_programme(segments.programmes.last(), external_id="a", by=None)
    assert files.counts(segments, {"m.csv": b"file,id\na.srt,X\nb.srt,X"}) == {"updated": 1, "left_out": 1}


def test_a_rate_that_the_stored_start_timecode_does_not_fit_is_refused_with_its_row(segments, files):
    files.counts(segments, {"a.srt": files.srt(), "m.csv": b"file,start timecode\na.srt,10:00:00:28"})
    record = import_files(segments, {"m.csv": b"file,title,fps\na.srt,Lake,25"})
    assert str(Message(**record.reports.get().error)) == "m.csv, line 2: There is no timecode 10:00:00:28 at 25 fps."
    assert segments.programmes.get().title == "a"


def test_marks_in_house_timecode_find_a_file_that_counts_from_zero(segments, files):
    marks = "file,in,out,label,key\nlake,10:00:10:00,10:00:14:00,positive,舟".encode()
    files.counts(
        segments, {"lake.srt": files.srt(), "m.csv": b"file,fps,start timecode\nlake,25,10:00:00:00", "k.csv": marks}
    )
    assert Mark.objects.get().text == files.LAKE[2]


def test_a_person_says_that_one_programme_corrects_another_and_takes_that_back(segments, cast, files):
    files.counts(segments, {"lake.srt": files.srt(), "v2.srt": files.srt([*files.LAKE[:2], "雪の峠です。"])})
    old, new = segments.tracks.all()
    for words in ("峠", "鐘"):
        files.entry(segments, words, cast.editor)
    record = finish_import(start_merge(new, old.programme, by=cast.editor))
    assert (record.summary["returned"], record.summary["lost"]) == (1, 1)
    assert list(segments.tracks.values_list("pk", "cue_count")) == [(old.pk, 3)]
    assert list(files.shown(Entry).values_list("track", "key")) == [(old.pk, "峠")]
    finish_import(undo_import(record, by=cast.editor))
    assert sorted(files.shown(Entry).values_list("track", "key")) == [(old.pk, "鐘"), (new.pk, "峠")]
