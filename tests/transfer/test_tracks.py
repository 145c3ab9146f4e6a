"""Programmes with several tracks, and projects with both tasks."""

import json

import pytest

from annotator.corpus.models import Programme, tracks_for
from annotator.corpus.services import change_track
from annotator.exports.services import export_entries
from annotator.labelling.models import Description, Mark
from annotator.projects.services import add_task
from annotator.review.models import Entry
from annotator.review.services import add_entry
from annotator.runs.models import Scan
from annotator.text.languages import language_of
from annotator.transfer import services
from annotator.transfer.removal import work_held
from annotator.transfer.services import finish_import, import_files
from togaki.cli import main

SEEN = ["A man rows a boat down the canal.", "People gather on the bridge.", "A monk rings the bell."]
FRENCH = [
    "Voici la ville des canaux, à l'est du lac.",
    "Les bateaux partent dès le matin.",
    "Le soir, la cloche sonne.",
]


def tracks(project):
    return list(project.tracks.order_by("programme", "pk").values_list("programme__external_id", "kind", "language"))


@pytest.mark.parametrize(
    ("texts", "language"),
    [
        (SEEN, "en"),
        (FRENCH, "fr"),
        (["OK"], "en"),
        (["東京"], "ja"),
        (["Thank you.", "サンキューと言います。", "See you."], "ja"),
        (["我们来到了湖东边的水乡。", "早上船就出发了。", "傍晚的时候钟声响起。"], "zh"),
        (["호수 동쪽에 있는 마을입니다.", "아침부터 배가 나갑니다."], "ko"),
    ],
)
def test_the_language_is_read_from_the_text(texts, language):
    assert language_of(texts) == language


@pytest.mark.parametrize("order", ["together", "Japanese first", "English first"])
@pytest.mark.parametrize(
    "paths",
    [("ja/ep01.srt", "en/ep01.srt"), ("ep01.srt", "ep01.en.srt"), ("s1/ep01_jpn.srt", "s1/English/ep01-en.srt")],
)
def test_a_file_in_another_language_becomes_another_track(segments, files, paths, order):
    given = [{paths[0]: files.srt()}, {paths[1]: files.srt(SEEN)}]
    for each in [given[1] | given[0]] if order == "together" else given[:: 1 if order == "Japanese first" else -1]:
        counts = files.counts(segments, each)
    assert (counts["tracks"], segments.programmes.count()) == (1, 1)
    assert sorted(row[1:] for row in tracks(segments)) == [("speech", "en"), ("speech", "ja")]
    assert segments.programmes.get().main_track == tracks_for(segments, "segments").get()
    assert files.counts(segments, given[0] | given[1]) == {"unchanged": 2}


def test_a_translation_joins_the_namesake_of_its_own_folder_and_no_other(segments, files):
    files.counts(segments, {"spring/01.srt": files.srt(), "autumn/01.srt": files.srt(["雪の峠です。"])})
    files.counts(segments, {"autumn/en/01.srt": files.srt(SEEN), "winter/01.srt": files.srt(FRENCH)})
    assert [row[::2] for row in tracks(segments)] == [
        ("01", "ja"),
        ("01 (2)", "ja"),
        ("01 (2)", "en"),
        ("01 (3)", "fr"),
    ]


def test_each_track_is_corrected_by_its_own_file_and_follows_the_programmes_timing(segments, cast, files):
    files.counts(segments, {"ja/a.srt": files.srt(offset=36000), "en/a.srt": files.srt(SEEN, offset=36000)})
    entry = files.entry(segments, "舟", cast.editor)
    given = {"en/a.srt": files.srt([*SEEN[:2], "A monk rings the bells."], offset=36000)}
    record = import_files(segments, given | {"m.csv": b"id,fps,start timecode\na,25,10:00:00:00"})
    assert (record.summary["corrected"], record.summary["kept"]) == (1, 0)
    assert [track.time_base for track in segments.tracks.all()] == ["tape", "tape"]
    finish_import(services.undo_import(record, by=None))
    assert [track.time_base for track in segments.tracks.all()] == ["media", "media"]
    assert segments.tracks.last().cues.last().text == SEEN[2] and files.shown(Entry).get() == entry


def test_a_programme_stays_while_any_of_its_tracks_does(segments, cast, files, run_jobs):
    first, second = (import_files(segments, {"a.srt": files.srt(texts)}) for texts in (files.LAKE, SEEN))
    assert [work_held(first)[name] for name in ("programmes", "tracks")] == [0, 1]
    for record, left in ((first, [("a", "speech", "en")]), (second, [])):
        services.delete_import(record, by=None)
        run_jobs()
        assert (tracks(segments), segments.programmes.count()) == (left, len(left))
    finish_import(services.restore_import(first, by=None))
    assert tracks(segments) == [("a", "speech", "ja")] and Programme.with_unpublished.count() == 1


def test_only_japanese_speech_is_scanned_and_a_later_track_is_too(segments, files, cast, pages, run_jobs):
    files.counts(segments, {"a.srt": files.srt(SEEN)})
    pages(cast.researcher).post(segments.page_url("classifier:starter"))
    run_jobs()
    assert segments.runs.promoted().count() == 2 and not Scan.objects.exists()
    files.counts(segments, {"a.srt": files.srt()})
    run_jobs()
    english, japanese = segments.tracks.all()
    assert {scan.track for scan in Scan.objects.all()} == {japanese}
    change_track(english, language="ja", by=None)
    run_jobs()
    assert Scan.objects.count() == 4


def test_one_project_labels_searches_and_exports_places_and_actions(both, cast, files, api):
    pair = {"id": "1", "video": "lake", "caption": SEEN[0], "start": 0, "end": 4, "sentences": ["A man rows."]}
    marks = "file,start,end,label,key\nlake,10,14,positive,舟".encode()
    files.counts(both, {"lake.srt": files.srt(), "lake.en.srt": files.srt(SEEN), "lake.fr.srt": files.srt(FRENCH)})
    record = import_files(both, {"pairs.jsonl": files.jsonl(pair), "marks.csv": marks})
    assert tracks(both) == [("lake", "speech", "ja"), ("lake", "picture", "en"), ("lake", "speech", "fr")]
    speech, picture, _ = both.tracks.all()
    assert (Mark.objects.get().track, Description.objects.get().track) == (speech, picture)

    client, base = api(cast.manager), f"/api/projects/{both.pk}/"
    assert client.post(f"{base}next/", {"whole_programme": True}).data["id"] == speech.programme_id
    assert client.post(f"{base}next/?task=descriptions").data["id"] == picture.cues.all()[1].pk
    cues = f"{base}programmes/{speech.programme_id}/cues/"
    assert [client.get(cues + query).data["count"] for query in ("", f"?track={picture.pk}")] == [5, 3]

    add_entry(speech, (0, 0), category=both.categories.first(), key="近江八幡", by=cast.editor)
    add_entry(picture, (2, 2), sentences=["A monk rings a bell."], by=cast.editor)
    rows = map(json.loads, b"".join(export_entries(both, "jsonl", by=None).chunks).splitlines())
    assert [(row["programme"], row["kind"]) for row in rows] == [("lake", "place"), ("lake", "action")]
    for words in ("近江八幡", "monk"):
        assert client.get(f"{base}search/", {"q": words, "kind": "entry"}).data["count"] == 1

    services.finish_job(services.delete_import(record, by=None))
    assert not files.shown(Mark).exists() and not files.shown(Description).exists()


def test_a_project_gains_the_other_task_and_a_person_says_what_is_speech(descriptions, files, tmp_path, monkeypatch):
    files.counts(descriptions, {"lake.srt": files.srt()})
    add_task(descriptions, "segments", by=None)
    monkeypatch.setattr("togaki.upgrade.upgrade", lambda: None)
    (path := tmp_path / "lake.en.srt").write_bytes(files.srt(SEEN))
    main(["import", str(descriptions.pk), str(path), "--kind", "speech"])
    assert tracks(descriptions) == [("lake", "speech", "ja"), ("lake", "speech", "en")]
    assert descriptions.categories.count() == 2 and tracks_for(descriptions, "segments").count() == 1


def test_every_page_of_a_programme_opens_for_each_track(both, cast, files, pages):
    files.counts(both, {"lake.srt": files.srt(), "lake.en.srt": files.srt(SEEN)})
    client = pages(cast.manager)
    for track, own in zip(both.tracks.all(), ("labelling:transcript", "labelling:captions"), strict=True):
        for name in ("corpus:programme", "review:timeline", own):
            assert client.get(track.page_url(name)).context["track"] == track
        for name in ("labelling:start", "teamwork:dashboard", "runs:train", "review:suggestions", "review:bulk"):
            assert client.get(both.page_url(name, track.task)).context["task"] == track.task
