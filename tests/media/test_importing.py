"""Media in imports, and the tracks that models make from it."""

import json

import pytest
from django.core.files.storage import default_storage
from django.db import connection

from annotator.corpus.models import TrackKind
from annotator.formats.records import Cue
from annotator.media.engine.hub import fetch
from annotator.media.models import Shot
from annotator.transfer import services
from annotator.transfer.generated import store_generated
from annotator.transfer.services import import_files
from tests.clips import clip, spoken

SHOTS = (30, 45, 25)
VIDEO = clip(shots=SHOTS)
CAPTIONS = "00:00:01,300 --> 00:00:02,500\n尾道は港町です。\n\n00:00:03,100 --> 00:00:03,900\n坂の町です。".encode()
HEARD = [Cue(1.3, 2.5, "お飲み地は港町です。"), Cue(3.1, 3.9, "坂の町です。")]


def shapes(project):
    return {
        each.external_id: (each.media_name, [(track.language, track.origin) for track in each.shown_tracks])
        for each in project.programmes.all()
    }


@pytest.mark.parametrize(
    "deliveries",
    [
        [{"ep1.mp4": VIDEO, "ep1.srt": CAPTIONS}],
        [{"video/ep1.mp4": VIDEO, "subs/ep1.srt": CAPTIONS}],
        [{"ep1.srt": CAPTIONS}, {"ep1.mp4": VIDEO}],
        [{"video/ep1.mp4": VIDEO}, {"subs/ep1.ja.srt": CAPTIONS}],
    ],
    ids=["together", "in two folders", "captions first", "media first"],
)
def test_media_and_captions_of_one_name_are_one_programme(segments, deliveries, run_jobs):
    for files in deliveries * 2:
        summary = import_files(segments, files).summary
    run_jobs()
    assert shapes(segments) == {"ep1": ("ep1.mp4", [("ja", "file")])} and summary["unchanged"] == len(files)
    programme = segments.programmes.get()
    assert (programme.frame_rate, programme.length, programme.shots.count()) == ("25", 4, 3)
    assert default_storage.open(programme.media).read() == VIDEO


def test_a_manifest_pairs_files_of_other_names_and_media_on_the_server(segments, tmp_path, settings):
    settings.MEDIA_FOLDERS = [str(tmp_path)]
    (tmp_path / "tape.mxf").write_bytes(clip("mxf", "mpeg2video", timecode="10:00:00:00"))
    rows = [
        "file,archive id,media file",
        "a.srt,A1,x.mp4",
        f",B2,{tmp_path}/tape.mxf",
        f",C3,{tmp_path}/lost.mxf",
        "y.mp4,D4,",
    ]
    files = {"a.srt": CAPTIONS, "x.mp4": VIDEO, "y.mp4": clip(), "list.csv": "\n".join(rows).encode()}
    record = import_files(segments, files)
    names = {name: media for name, (media, _) in shapes(segments).items()}
    assert names == {"A1": "x.mp4", "B2": "tape.mxf", "D4": "y.mp4"}
    assert segments.programmes.get(external_id="B2").start_timecode == "10:00:00:00"
    assert "missing" in str(record.reports.get(name="list.csv").notes)


def test_a_namesake_gets_no_media_on_a_guess_and_none_is_replaced(segments):
    import_files(segments, {"spring/01.srt": CAPTIONS})
    import_files(segments, {"autumn/01.mp4": clip(shots=[250])})
    import_files(segments, {"spring/01.mp4": VIDEO})
    again = import_files(segments, {"b.mp4": clip()}, corrects=segments.programmes.first())
    assert [each.media_length for each in segments.programmes.all()] == [4, 10]
    assert again.summary["left_out"] == 1


def test_captions_inside_become_a_track_but_replace_no_file(segments):
    inside = clip("matroska", shots=SHOTS, captions=[(1, 2, "港町です。")])
    record = import_files(segments, {"a.mkv": inside, "b.mkv": inside, "b.srt": CAPTIONS, "c.mp4": VIDEO[:900]})
    assert shapes(segments) == {"a": ("a.mkv", [("ja", "media")]), "b": ("b.mkv", [("ja", "file")])}
    assert "cut short" in record.reports.get(name="c.mp4").error["template"]


def test_a_file_in_two_languages_is_two_tracks(segments):
    lines = [("港町です。", "It is a port."), ("坂の町です。", "It has hills."), ("寺もあります。", "And temples.")]
    text = "\n".join(f"00:00:0{at},000 --> 00:00:0{at},900\n{ja}\n{en}\n" for at, (ja, en) in enumerate(lines))
    for version in (text, text.replace("hills", "slopes")):
        import_files(segments, {"a.srt": version.encode()})
    texts = {track.language: [cue.text for cue in track.cues.all()] for track in segments.tracks.all()}
    assert texts == {"ja": [ja for ja, _ in lines], "en": ["It is a port.", "It has slopes.", "And temples."]}


@pytest.fixture
def heard(both, run_jobs):
    import_files(both, {"ep1.mp4": VIDEO})
    run_jobs()
    store_generated(both.programmes.get(), TrackKind.SPEECH, HEARD, "openai/whisper-tiny")
    return both.programmes.get().main_track


def test_a_generated_track_is_searched_and_names_its_model(heard, both, api, pages, cast):
    root, client = f"/projects/{both.pk}/", api(cast.editor)
    page = pages(cast.viewer).get(f"{root}search/?q=港町").text
    assert "Made by openai/whisper-tiny" in page and "/media/picture/" in page
    added = client.post(
        f"/api{root}entries/", {"programme": heard.programme_id, "span": [1, 1], "key": "坂", "category": "place"}
    )
    assert added.status_code == 201, added.data
    exported = json.loads(client.get(f"/api{root}export/entries/?format=jsonl").getvalue())
    assert exported["programme_fields"] == {"text made by": "openai/whisper-tiny"}


def test_a_person_corrects_it_and_a_stale_page_overwrites_nothing(heard, both, pages, cast):
    client, first = pages(cast.editor), heard.cues.first()

    def save(text):
        sent = {"edit": "", "cue": first.pk, "seen": first.text, "text": text}
        return client.post(heard.page_url("transfer:correct"), sent, follow=True).text

    assert "Saved." in save("尾道は港町です。") and "Saved." in save("尾道は港町です。")
    assert "小野道は港町です。" in save("小野道は港町です。")
    assert [cue.text for cue in heard.cues.all()] == ["尾道は港町です。", "坂の町です。"]
    services.finish_import(services.undo_import(both.imports.filter(kind="edit").last(), by=None))
    assert heard.cues.first().text == first.text


def test_a_file_and_a_model_never_replace_each_other(heard, both, api, cast):
    import_files(both, {"ep1.srt": CAPTIONS})
    programme = both.programmes.get()
    assert shapes(both)["ep1"][1] == [("ja", "model"), ("ja", "file")] and not programme.main_track.made_by
    assert heard.cues.first().text == HEARD[0].text
    asked = api(cast.editor).post(f"/api/projects/{both.pk}/programmes/{programme.pk}/generate/", {"kind": "speech"})
    assert "replaces none" in asked.data["detail"]


def test_it_goes_and_comes_back_with_the_import_of_its_media(heard, both, run_jobs):
    services.delete_import(both.imports.get(), by=None)
    run_jobs()
    assert not both.programmes.exists()
    services.restore_import(both.imports.get(), by=None)
    run_jobs()
    assert both.programmes.get().main_track == heard and Shot.objects.count() == 3


def test_models_on_this_machine_transcribe_and_describe_new_media_by_themselves(both, settings, run_jobs):
    if connection.vendor == "postgresql":
        pytest.skip("It is slow, and the tests above store generated tracks.")
    settings.GENERATE_TRACKS, settings.SPEECH_MODEL = True, "openai/whisper-tiny"
    for name in (settings.SPEECH_MODEL, settings.PICTURE_MODEL):
        fetch(name)
    import_files(
        both, {"a.mp4": clip(sound="aac", shots=[75], samples=spoken("Good morning, and thank you very much."))}
    )
    run_jobs()
    made = {
        track.kind: (track.made_by, track.cues.first().text.lower()) for track in both.programmes.get().shown_tracks
    }
    assert made["speech"][0] == "openai/whisper-tiny" and "morning" in made["speech"][1]
    assert made["picture"][0] == settings.PICTURE_MODEL and "color" in made["picture"][1]


def test_a_clip_snaps_to_its_shots(heard, both, api, cast):
    client, route = api(cast.viewer), f"/api/projects/{both.pk}/clips/"
    added = client.post(route, {"programme": heard.programme_id, "start": 1.1, "end": 2.5}).data
    snapped = client.patch(f"{route}{added['id']}/", {"snap": True}).data
    assert (snapped["start"], snapped["end"]) == (1.2, 3)
