import datetime
import json
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO

import openpyxl
import pytest
from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connection
from django.utils import timezone

from annotator.corpus.models import Cue, Programme, Sentence
from annotator.jobs.models import Job, State
from annotator.jobs.running import Interrupted
from annotator.jobs.services import retry_job
from annotator.labelling.models import Description, Mark
from annotator.labelling.settled import settled_marks
from annotator.search.models import Document
from annotator.text.messages import Message
from annotator.text.progress import Progress
from annotator.transfer import importing, uploads
from annotator.transfer.services import confirm_import, finish_import, import_files, start_import
from annotator.transfer.turns import wait_for_turn
from togaki.cli import main

ROWING = {
    "id": "v#0",
    "video": "v",
    "start": 0,
    "end": 4,
    "caption": "A man rows and waves.",
    "sentences": ["A man rows."],
}
RESTING = {"id": "v#1", "video": "v", "start": 4, "end": 9, "caption": "The lake is calm.", "sentences": []}
MARKS = (
    b"file,start,end,category,label,key\nlake.srt,0,9,place,positive,\xe8\xbf\x91\xe6\xb1\x9f\xe5\x85\xab\xe5\xb9\xa1\n"
)


def errors(record):
    return [str(Message(**report.error)) for report in record.reports.all() if report.error]


def test_a_caption_file_becomes_a_searchable_programme(segments, files):
    assert files.counts(segments, {"lake.srt": files.srt(["（船頭）ﾋﾞﾜ湖の→", "舟です。", "(拍手)"])}) == {
        "programmes": 1, "cues": 3, "sentences": 1,
    }  # fmt: skip
    programme = segments.programmes.get()
    assert (programme.title, programme.external_id, programme.main_track.file_name, programme.main_track.duration) == (
        "lake",
        "lake",
        "lake.srt",
        14,
    )
    assert [(cue.text, cue.raw) for cue in programme.main_track.cues.all()] == [
        ("ビワ湖の", "（船頭）ﾋﾞﾜ湖の→"),
        ("舟です。", "舟です。"),
        ("", "(拍手)"),
    ]
    assert Sentence.objects.get().text == "ビワ湖の舟です。"
    assert Document.objects.filter(tokens__contains=" 舟 ").count() == 1


def test_one_bad_file_is_named_and_the_others_go_in(segments, files):
    inside = {f"week/{n}.srt": files.srt([f"第{n}回の旅です。"]) for n in range(5)}
    inside["week/bad.srt"] = files.srt().replace(b"00:00:05.000", b"00:00:xx.000")
    record = import_files(segments, {"all.zip": files.zip(inside), "torn.zip": files.zip(inside)[:99], "none.srt": b""})
    assert segments.programmes.count() == 5
    assert errors(record) == [
        'all.zip/week/bad.srt, line 4: "00:00:xx.000" is not a time, such as 00:01:23.500.',
        "torn.zip: The zip is damaged or incomplete.",
        "none.srt: The file is empty.",
    ]


def test_uploads_are_stored_under_names_of_our_own_and_only_until_they_are_in(segments, files, run_jobs):
    record = start_import(segments, [ContentFile(files.srt(), "../../lake.srt")], by=None)
    stored = record.uploads.get().file.name
    assert stored.startswith("imports/") and "lake" not in stored
    run_jobs()
    assert not default_storage.exists(stored)


def test_a_zip_writes_nothing_wherever_its_names_point(segments, files, tmp_path):
    names = [f"{tmp_path}/escaped1.srt", f"{'../' * 20}{tmp_path}/escaped2.srt", "../escaped3.srt", "..\\escaped4.srt"]
    import_files(segments, {"a.zip": files.zip({name: files.srt([f"第{name[-5]}回です。"]) for name in names})})
    assert sorted(segments.tracks.values_list("file_name", flat=True)) == [f"escaped{n}.srt" for n in (1, 2, 3, 4)]
    assert [*tmp_path.iterdir(), *settings.HOME.rglob("escaped*")] == []


@pytest.mark.parametrize("external", [False, True])
def test_xml_entities_are_not_expanded_in_ttml_or_any_part_of_a_workbook(segments, files, tmp_path, external):
    (secret := tmp_path / "secret.txt").write_text("expanded")
    entity = (
        f'<!DOCTYPE x [<!ENTITY e SYSTEM "{secret.as_uri()}">]>'
        if external
        else '<!DOCTYPE x [<!ENTITY e "expanded">]>'
    )
    book = openpyxl.Workbook()
    for row in (["start", "text"], [1, "a"]):
        book.active.append(row)
    book.save(stream := BytesIO())
    with zipfile.ZipFile(stream) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    given = {"a.ttml": f'{entity}<tt><body><p begin="1s">&e;</p></body></tt>'.encode()}
    for name, old, new in [
        ("xl/worksheets/sheet1.xml", "</sheetData>", '<row><c><v>2</v></c><c t="str"><v>&e;</v></c></row></sheetData>'),
        ("xl/workbook.xml", 'name="Sheet"', 'name="&e;"'),
    ]:
        assert old in parts[name]
        given[f"{len(given)}.xlsx"] = files.zip(parts | {name: entity + parts[name].replace(old, new)})
    causes = [error.partition(": ")[2] for error in errors(import_files(segments, given))]
    assert causes == ["XML entities may not be declared."] * 3


def test_the_same_file_twice_makes_no_duplicate_under_any_name_or_format(segments, files):
    files.counts(segments, {"lake.srt": files.srt(), "marks.csv": MARKS})
    again = {
        "lake.srt": files.srt(),
        "lake (1).srt": files.srt(),
        "lake.vtt": b"WEBVTT\n\n" + files.srt(),
        "marks.csv": MARKS,
    }
    assert files.counts(segments, again) == {"unchanged": 4}
    assert (segments.programmes.count(), Mark.objects.count()) == (1, 1)


def test_another_programme_with_the_same_file_name_replaces_nothing(segments, files):
    files.counts(segments, {"lake.srt": files.srt()})
    files.counts(segments, {"lake.srt": files.srt(["雪の峠を越えると温泉があります。"], offset=2)})
    assert [(each.external_id, each.main_track.cue_count) for each in segments.programmes.all()] == [
        ("lake", 5),
        ("lake (2)", 1),
    ]


def test_projects_do_not_see_each_others_files(segments, descriptions, files):
    for project in (segments, descriptions):
        assert files.counts(project, {"lake.srt": files.srt()})["programmes"] == 1


def test_a_manifest_gives_details_and_the_rate_for_a_tables_timecodes(segments, files):
    manifest = "ファイル名,番組ID,タイトル,シリーズ,放送日,fps,開始タイムコード,URL\nlake.csv,0012,湖の旅,紀行,2024/4/1,25,10:00:00:00,https://m.example/a\nlost.srt,9,,,,,,"
    table = "in,out,text\n00:00:01:05,00:00:02:00,舟が出ます。"
    record = import_files(segments, {"lake.csv": table.encode(), "list.csv": manifest.encode("cp932")})
    details = segments.programmes.values_list(
        "external_id", "title", "series", "date", "frame_rate", "start_timecode", "media_url"
    )
    assert details.get() == (
        "0012",
        "湖の旅",
        "紀行",
        datetime.date(2024, 4, 1),
        "25",
        "10:00:00:00",
        "https://m.example/a",
    )
    assert Cue.objects.get().start == 1.2
    assert (
        str(Message(**record.reports.last().notes[0]))
        == "line 3: There is no programme lost.srt, so its rows were left out."
    )


def test_a_repeat_with_its_own_archive_id_is_a_programme_of_its_own(segments, files):
    files.counts(segments, {"a.srt": files.srt(), "b.srt": files.srt(), "m.csv": b"file,id\na.srt,A1\nb.srt,B2"})
    assert list(segments.programmes.values_list("external_id", flat=True)) == ["A1", "B2"]


def test_a_marks_table_marks_the_cues_between_its_times(segments, files):
    rows = MARKS + b"lake.srt,900,905,place,negative,x\n"
    assert files.counts(segments, {"marks.csv": rows, "lake.srt": files.srt()})["left_out"] == 1
    mark = settled_marks(segments).get()
    assert (mark.text, mark.key, mark.start, mark.end) == ("湖の東に広がる水路の町 近江八幡です。", "近江八幡", 0, 9)


def test_a_mark_reaches_a_cue_that_outlasts_it_and_takes_its_key_as_the_passage_spells_it(segments, files):
    rows = "file,start,end,label,key\na,0,6,positive,山田太郎\na,10,10.5,unsure,港"
    files.counts(segments, {"a.srt": files.srt(["船頭の", "山田 太郎さんです。", "港です。"]), "m.csv": rows.encode()})
    assert list(Mark.objects.values_list("text", "key")) == [
        ("船頭の山田 太郎さんです。", "山田 太郎"),
        ("港です。", "港"),
    ]


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("marks.csv", MARKS, "Import the caption files first"),
        ("marks.csv", MARKS.replace(b"place", b"food"), "line 2: The project has no category food"),
        ("pairs.jsonl", json.dumps(ROWING).encode(), "this project is for segments"),
        ("cues.csv", b"start,text\n", "no cues with text"),
    ],
)
def test_a_file_that_does_not_fit_the_project_says_why(segments, name, data, cause):
    assert cause in errors(import_files(segments, {name: data}))[0]


def test_segments_are_found_in_their_programme_whatever_its_punctuation(segments, files):
    inside = {
        "id": "a",
        "programme": "lake",
        "sentences": ["朝から、舟が出ます", "橋の上に人が集まります。"],
        "key": "橋",
        "label": "negative",
    }
    alone = {"id": "b", "sentences": ["北の港、小樽です。"], "key": "小樽", "label": "positive", "category": "Place"}
    files.counts(
        segments,
        {"s.jsonl": files.jsonl(inside, alone, {"id": "c", "sentences": ["雨です。"]}), "lake.srt": files.srt()},
    )
    assert {mark.external_id: (mark.track.programme.title, mark.sentences) for mark in Mark.objects.all()} == {
        "a": ("lake", ["朝から舟が出ます。", "橋の上に人が集まります。"]),
        "b": ("b", ["北の港、小樽です。"]),
    }
    assert segments.programmes.count() == 3


def test_pairs_and_activitynet_meet_in_the_same_captions(descriptions, files):
    captions = {
        "v": {
            "timestamps": [[0, 4], [4, 9], [9, 8]],
            "sentences": [ROWING["caption"], " The lake is calm.", "He stops."],
        }
    }
    labels = {"database": {"v": {"annotations": [{"label": "Rowing", "segment": [0, 9]}]}}}
    files.counts(descriptions, {"pairs.jsonl": files.jsonl(RESTING)})
    files.counts(
        descriptions, {"labels.json": json.dumps(labels).encode(), "captions.json": json.dumps(captions).encode()}
    )
    assert files.counts(descriptions, {"more.jsonl": files.jsonl(ROWING, RESTING)}) == {"descriptions": 1}
    assert list(files.shown(Cue).values_list("external_id", "action", "descriptions__sentences")) == [
        ("v#0", "Rowing", ["A man rows."]), ("v#1", "Rowing", []), ("v#2", "Rowing", None),
    ]  # fmt: skip


def test_captions_with_no_video_are_known_by_id_and_text(descriptions, files):
    first, other = ({"id": 1, "caption": caption} for caption in ("A man rows.", "A dog runs."))
    files.counts(descriptions, {"a.jsonl": files.jsonl(first)})
    assert files.counts(descriptions, {"copy.jsonl": files.jsonl(first)}) == {"unchanged": 1}
    assert files.counts(descriptions, {"b.jsonl": files.jsonl(other)}) == {"programmes": 1, "cues": 1}
    assert (
        "line 2: The id 1 is used twice"
        in errors(import_files(descriptions, {"c.jsonl": files.jsonl(first, other)}))[0]
    )


def test_a_long_file_is_read_in_parts_and_goes_in_whole_or_not_at_all(descriptions, files, monkeypatch):
    monkeypatch.setattr(uploads, "PART_BYTES", 500)
    data = files.jsonl(*(ROWING | {"id": n, "video": f"v{n // 7}", "start": n, "end": n + 1} for n in range(30)))
    assert "line 31: " in errors(import_files(descriptions, {"a.jsonl": data + b"{"}))[0]
    assert not Programme.with_unpublished.exists()
    assert files.counts(descriptions, {"a.jsonl": data}) == {"programmes": 5, "cues": 30, "descriptions": 30}
    assert list(Cue.objects.values_list("external_id", flat=True)) == [str(n) for n in range(30)]


def test_a_preview_stores_nothing_and_counts_what_the_import_then_does(segments, files, run_jobs):
    given = [ContentFile(MARKS, "marks.csv"), ContentFile(files.srt(), "lake.srt"), ContentFile(b"?", "bad.srt")]
    record = start_import(segments, given, preview=True, by=None)
    run_jobs()
    record.refresh_from_db()
    foreseen = record.summary
    assert (record.state, Programme.with_unpublished.count()) == ("previewed", 0)
    assert record.reports.get(name="lake.srt").sample[0]["text"] == "湖の東に広がる水路の町 近江八幡です。"
    assert confirm_import(record, by=None).job == confirm_import(record, by=None).job
    run_jobs()
    record.refresh_from_db()
    assert (record.state, record.summary) == ("finished", foreseen)


class StopsAt(Progress):
    def __init__(self, project, steps):
        self.project, self.steps = project, steps

    def step(self, done, total):
        assert not self.project.programmes.exists() and not settled_marks(self.project).exists()
        self.steps -= 1
        if self.steps < 0:
            raise Interrupted


@pytest.mark.parametrize("killed", [False, True])
def test_an_import_stopped_at_any_point_shows_nothing_and_runs_again(segments, files, monkeypatch, killed):
    given = {"lake.srt": files.srt(), "b.srt": files.srt(["雨です。"]), "marks.csv": MARKS}
    record = start_import(segments, [ContentFile(data, name) for name, data in given.items()], by=None)
    discard = importing._discard_unpublished
    if killed:  # A killed process tidies nothing.
        monkeypatch.setattr(
            importing,
            "_discard_unpublished",
            lambda record, progress: isinstance(progress, StopsAt) and discard(record, Progress()),
        )
    stops = 0
    while not record.published_at:
        try:
            importing.run_import(record, StopsAt(segments, stops))
        except Interrupted:
            stops += 1
            assert killed or not Programme.with_unpublished.exists()
    assert stops > 3
    assert (Programme.with_unpublished.count(), Cue.objects.count(), Mark.objects.count(), record.reports.count()) == (
        2,
        6,
        1,
        3,
    )


def test_an_import_waits_for_one_that_is_at_work_though_that_ones_clock_is_ahead(segments, files):
    ahead, behind = (start_import(segments, [ContentFile(files.srt(), "lake.srt")], by=None).job for _ in range(2))
    now = timezone.now()
    for job, began in ((ahead, now + datetime.timedelta(seconds=5)), (behind, now)):
        Job.objects.filter(pk=job.pk).update(state=State.RUNNING, started_at=began, heartbeat_at=began)
        job.refresh_from_db()
    behind.is_quick = False
    with pytest.raises(Interrupted):
        wait_for_turn(behind, StopsAt(segments, 0))


def test_the_same_files_imported_twice_at_once_go_in_once(transactional_db, segments, files):
    given = {f"{n}.srt": files.srt([f"第{n}回の旅です。"]) for n in range(5)}
    records = [start_import(segments, [ContentFile(files.zip(given), "a.zip")], by=None) for _ in range(2)]
    together = threading.Barrier(2)

    def finish(record):
        together.wait()
        try:
            return finish_import(record).summary["programmes"]
        finally:
            connection.close()

    with ThreadPoolExecutor() as pool:
        assert sorted(pool.map(finish, records)) == [0, 5]
    assert segments.programmes.count() == 5


def test_a_failed_import_is_retried_from_its_stored_files(descriptions, files, run_jobs, monkeypatch):
    record = start_import(descriptions, [ContentFile(files.jsonl(ROWING), "a.jsonl")], by=None)
    with monkeypatch.context() as patch:
        patch.setattr(importing, "_publish", lambda *_: 1 / 0)
        run_jobs(allow_failure=True)
    assert not Description.objects.exists()
    retry_job(record.job, by=None)
    run_jobs()
    assert descriptions.tracks.get().descriptions.count() == 1


def test_the_command_takes_folders_and_exits_with_the_bad_files_name(segments, files, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("togaki.upgrade.upgrade", lambda: None)
    (tmp_path / "lake.srt").write_bytes(files.srt())
    (tmp_path / "Thumbs.db").write_bytes(b"?")
    (tmp_path / "bad.vtt").write_text("00:01 to 00:02")
    with pytest.raises(SystemExit, match=r"^bad\.vtt, line 1: A WebVTT file starts"):
        main(["import", str(segments.pk), str(tmp_path)])
    summary = json.loads(capsys.readouterr().out)
    assert (summary["files"], summary["failed"], summary["programmes"]) == (2, 1, 1)


def test_every_mark_of_the_shared_programmes_finds_its_key_term(segments, shared_data, files):
    given = {path.name: path.read_bytes() for path in (shared_data / "ja/programmes").iterdir()}
    assert files.counts(segments, given)["marks"] == 533
    assert [mark.key for mark in Mark.objects.all() if mark.key not in mark.text] == []
