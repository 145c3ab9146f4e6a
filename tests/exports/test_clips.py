"""Viewers, clip lists, and what editing systems are given."""

import csv
import io
import wave
import zipfile
from xml.etree import ElementTree

import opentimelineio as otio
import pytest
from django.core.files.base import ContentFile
from playwright.sync_api import expect

from annotator.exports import clips
from annotator.exports.models import Clip
from annotator.media.services import set_media
from annotator.review.services import add_entry, undo_decision
from annotator.transfer.services import delete_programmes

# The archive id, the rate, the start timecode, and the source timecodes of a clip from 61 s to 64 s.
TAPES = [
    ("A_25", "25", "10:00:00:00", "10:01:01:00", "10:01:04:00"),
    ("B-DF", "29.97 DF", "01:00:00;00", "01:01:01;00", "01:01:04;00"),
    ("C.NDF", "29.97 NDF", "10:00:00:00", "10:01:00:28", "10:01:03:28"),
    ("映画 1", "23.976", "00:59:00:00", "01:00:00:23", "01:00:03:22"),
    ("E", "59.94 DF", "23:58:57;00", "23:59:58;00", "00:00:01;00"),
]


@pytest.fixture
def mixed(segments, cast, files):
    texts = {f"{at}.srt": files.srt(offset=50 + at) for at in range(len(TAPES))}
    rows = [
        f"{at}.srt,{name},{rate},{start},https://media.example/{at} 湖.mp4"
        for at, (name, rate, start, *_) in enumerate(TAPES)
    ]
    files.counts(segments, texts | {"m.csv": "\n".join(["file,archive id,fps,start timecode,url", *rows]).encode()})
    made = clips.add_list(segments, "湖\n<特集>", handles=1, by=cast.viewer)
    for programme in segments.programmes.all():
        clips.add_clip(made, programme, 62, 63, name="=舟 <&>", note="2行\n001 X V C\x0b", by=cast.viewer)
    return made


def written(clip_list, format_name):
    return b"".join(clips.export_clips(clip_list, format_name, by=clip_list.owner).chunks)


def source_timecodes(clip, rate):
    frames = clip.source_range.start_time, clip.source_range.end_time_exclusive()
    return tuple(time.to_timecode(time.rate, " DF" in rate) for time in frames)


@pytest.mark.parametrize(("format_name", "adapter"), [("otio", "otio_json"), ("fcp7-xml", "fcp_xml")])
def test_a_timeline_reads_back_with_each_sources_timecode_and_media(mixed, format_name, adapter):
    timeline = otio.adapters.read_from_string(written(mixed, format_name).decode(), adapter)
    for track in timeline.tracks:
        read = list(track.find_clips())
        for clip, (_, rate, _, *timecodes) in zip(read, TAPES, strict=True):
            # The XML's reader takes a clip's length from the sequence, to the nearest frame of that.
            exact = slice(None if format_name == "otio" else 1)
            assert list(source_timecodes(clip, rate))[exact] == timecodes[exact]
        assert [clip.media_reference.target_url for clip in read] == [
            f"https://media.example/{at}%20%E6%B9%96.mp4" for at in range(5)
        ]
        assert {clip.name for clip in read} == {"=舟 <&>"}
    assert [track.kind for track in timeline.tracks] == ["Video", "Audio"]


def test_the_xml_has_a_sequence_format_reels_and_no_gaps(mixed):
    sequence = ElementTree.fromstring(written(mixed, "fcp7-xml")).find("project/children/sequence")
    picture = sequence.find("media/video/format/samplecharacteristics")
    assert [picture.findtext(name) for name in ("rate/timebase", "rate/ntsc", "width")] == ["25", "FALSE", "1920"]
    items = sequence.findall("media/video/track/clipitem")
    assert [item.findtext("start") for item in items[1:]] + [sequence.findtext("duration")] == [
        item.findtext("end") for item in items
    ]
    frames = [(1525, 1600), (1828, 1918), (1828, 1918), (1463, 1534), (3656, 3836)]
    assert [(int(item.findtext("in")), int(item.findtext("out"))) for item in items] == frames
    assert [item.findtext("file/timecode/string") for item in items] == [tape[2] for tape in TAPES]
    assert [item.findtext("file/timecode/reel/name") for item in items[:3]] == ["A_25", "B-DF", "C.NDF"]


def test_an_edl_for_each_rate_reads_back(mixed):
    archive = zipfile.ZipFile(io.BytesIO(written(mixed, "edl")))
    for name, (archive_id, rate, _, *timecodes) in zip(archive.namelist(), TAPES, strict=True):
        text = archive.read(name).decode()
        assert " ".join(timecodes) in text and ("FCM: DROP FRAME" in text) == (" DF" in rate)
        if archive_id != "E":  # The adapter cannot read an event that runs past midnight.
            fps = {"25": 25, "23.976": 24, "29.97 NDF": 30}.get(rate, 30000 / 1001)
            [clip] = otio.adapters.read_from_string(text, "cmx_3600", rate=fps).video_tracks()[0].find_clips()
            assert source_timecodes(clip, rate) == tuple(timecodes)
            assert clip.metadata["cmx_3600"]["reel"] == (
                archive_id if archive_id.isascii() else f"T{mixed.clips.all()[3].programme_id:07}"
            )
            assert clip.media_reference.target_url.startswith("https://media.example/")


def test_the_table_has_the_same_timecodes_and_no_formula(mixed):
    rows = list(csv.DictReader(io.StringIO(written(mixed, "csv").decode("utf-8-sig"), newline="")))
    assert [(row["start_timecode"], row["end_timecode"]) for row in rows] == [tape[3:] for tape in TAPES]
    assert rows[0]["name"] == "'=舟 <&>"


def test_a_clip_outlives_its_entry_and_stays_within_its_programme(segments, cast, files, api):
    files.counts(segments, {"lake.srt": files.srt()})
    track, viewer, base = segments.tracks.get(), api(cast.viewer), f"/api/projects/{segments.pk}/"
    decision = add_entry(track, (1, 1), category=segments.categories.first(), key="舟", by=cast.editor)
    clip = viewer.post(f"{base}clips/", {"entry": decision.entry.pk}).data
    undo_decision(decision, by=cast.editor)
    files.correct(segments, files.LAKE, offset=3)
    route, own = f"{base}clips/{clip['id']}/", f"{base}clip-lists/{clip['clip_list']}/"
    assert [viewer.get(route).data[name] for name in ("name", "start", "end")] == ["舟", 10, 14]
    for change, cause in (
        ({"end": 28}, "whose last cue ends at 00:00:26;29"),
        ({"end": 9}, "must end after"),
        ({"start": -1}, "begins before"),
    ):
        assert cause in viewer.patch(route, change).data["detail"]
    assert viewer.patch(route, {"note": "冒頭", "version": clip["version"]}).status_code == 200
    assert viewer.patch(route, {"note": "結び", "version": clip["version"]}).status_code == 409

    colleague = api(cast.manager)
    assert [colleague.get(address).status_code for address in (own, route)] == [404, 404]
    viewer.patch(own, {"shared": True, "handles": 60})
    assert b'"start":0.0,"end":27.0' in colleague.get(f"{own}export/?format=jsonl").getvalue().replace(b" ", b"")
    assert colleague.patch(route, {"note": "x"}).status_code == colleague.delete(own).status_code == 403
    delete_programmes(segments, segments.programmes.all(), by=None)
    assert "clip 1 has been deleted" in viewer.get(f"{own}export/").data["detail"]


def test_a_viewer_lands_on_search_clips_by_key_trims_reorders_and_plays_through(segments, cast, files, visit, api):
    files.counts(segments, {"lake.srt": files.srt(), "m.csv": b"file,fps,start timecode\nlake.srt,25,10:00:00:00"})
    with wave.open(sound := io.BytesIO(), "wb") as writer:
        writer.setparams((1, 1, 8000, 0, "NONE", ""))
        writer.writeframes(b"\x80" * 8000 * 30)
    set_media(segments.programmes.get(), ContentFile(sound.getvalue(), "silence.wav"), by=None)
    assert api(cast.viewer).post("/api/projects/", {"name": "Mine", "task": "segments"}).status_code == 403

    page = visit(cast.viewer, "/")
    page.get_by_role("searchbox").fill("舟 OR 橋 OR 鐘")
    page.keyboard.press("Enter")
    expect(page.locator(".hit")).to_have_count(3)
    page.wait_for_load_state()
    for key in "jcjccjc":
        page.keyboard.press(key)
    page.locator("button.clip").nth(1).dblclick()
    expect(page.locator("#save-state")).to_have_attribute("data-state", "saved")
    page.reload()
    expect(page.locator("button.clip[aria-pressed=true]")).to_have_count(3)

    page.get_by_role("link", name="My clips").click()
    rows, names = page.locator(".clips > li"), [clip.name for clip in Clip.objects.all()]
    rows.nth(2).get_by_role("button", name="Move up").click()
    expect(rows.locator("strong")).to_have_text([names[0], names[2], names[1]])
    rows.nth(2).get_by_role("button", name="Remove").click()
    expect(rows).to_have_count(2)
    for at, (start, end) in enumerate((("10:00:01:00", "10:00:01:10"), ("0:20", "99"))):
        rows.nth(at).get_by_text("Trim, or add a note").click()
        rows.nth(at).get_by_label("In", exact=True).fill(start)
        rows.nth(at).get_by_label("Out", exact=True).fill(end)
        with page.expect_navigation():
            rows.nth(at).get_by_role("button", name="Save").click()
    expect(rows.nth(1)).to_contain_text("The clip runs past the end")
    rows.nth(1).get_by_label("Out", exact=True).fill("20.4")
    with page.expect_navigation():
        rows.nth(1).get_by_role("button", name="Save").click()
    assert [(clip.start, clip.end) for clip in Clip.objects.all()] == [(1, 1.4), (20, 20.4)]

    page.get_by_role("button", name="Play the list").click()
    expect(rows.nth(1)).to_have_attribute("aria-current", "true")
    page.wait_for_function(
        "() => { const video = document.querySelector('video'); return video.paused && video.currentTime > 20.3 }"
    )
