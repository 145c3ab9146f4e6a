import io
from fractions import Fraction
from types import SimpleNamespace

import av
import numpy as np
import pytest
from PIL import Image

from annotator.formats.containers import probe
from annotator.formats.embedded import read_embedded
from annotator.media.engine import speech
from annotator.media.engine.cuts import CutFinder
from annotator.media.engine.describing import describe
from annotator.media.engine.preparing import prepare
from tests.clips import clip, scene, spoken

SHOTS = (30, 45, 25)


@pytest.mark.parametrize(
    ("container", "codec", "sound"),
    [
        ("mov", "mpeg4", "pcm_s16le"),
        ("matroska", "libx264", "aac"),
        ("mxf", "mpeg2video", "pcm_s16le"),
        ("mpegts", "mpeg2video", "mp2"),
        ("mpegts", "libx264", None),
    ],
)
def test_an_archive_format_gets_a_copy_that_plays_and_its_shots(container, codec, sound, tmp_path):
    interlaced = {"flags": "+ildct+ilme"} if codec == "mpeg2video" else {}
    stream = io.BytesIO(clip(container, codec, sound, shots=SHOTS, **interlaced))
    facts, thumbnails = probe(stream, "a"), io.BytesIO()
    assert (facts.played_as, facts.frame_rate, facts.length) == ("", "25", pytest.approx(4, abs=0.1))
    shots = prepare(stream, "a", facts, thumbnails, tmp_path / "copy.mp4")
    assert [shot.start for shot in shots] == [0, 1.2, 3] and shots[-1].end == facts.length
    for number, shot in enumerate(shots):
        picture = Image.open(io.BytesIO(thumbnails.getvalue()[shot.offset :][: shot.size]))
        assert np.abs(np.asarray(picture, float) - scene(number, 12, (64, 48))).mean() < 30
    with (tmp_path / "copy.mp4").open("rb") as file:
        copied = probe(file, "copy")
        assert (copied.played_as, copied.has_sound, copied.length) == (".mp4", bool(sound), pytest.approx(4, abs=0.1))
        assert [shot.start for shot in prepare(file, "copy", copied, io.BytesIO())] == [0, 1.2, 3]


def test_recordings_that_were_joined_keep_one_clock(tmp_path):
    parts = [clip("mpegts", "mpeg2video", shots=[50, 50], size=size) for size in ((64, 48), (96, 48))]
    stream = io.BytesIO(b"".join(parts))
    shots = prepare(stream, "a", probe(stream, "a"), io.BytesIO(), tmp_path / "copy.mp4")
    assert [shot.start for shot in shots] == pytest.approx([0, 2, 4, 6], abs=0.1)
    assert shots[-1].end == pytest.approx(8, abs=0.1)


def test_a_flash_is_no_cut():
    finder, judged = CutFinder(), []
    for at in range(60):
        pixels = np.full((48, 64, 3), 255, np.uint8) if at in (20, 21) else scene(at // 40, at, (64, 48))
        frame = av.VideoFrame.from_ndarray(pixels, "rgb24")
        frame.pts, frame.time_base = at, Fraction(1, 25)
        judged += finder.push(frame)
    assert [frame.pts for frame, is_cut in [*judged, *finder.flush()] if is_cut] == [0, 40]


def test_the_timecode_and_the_captions_are_read_from_the_file():
    assert probe(io.BytesIO(clip("mxf", "mpeg2video", timecode="10:00:00:00")), "a").start_timecode == "10:00:00:00"
    said = [(1, 2, "（男）港町です。"), (2, 3, "<i>坂の町です。</i>")]
    cues = read_embedded(io.BytesIO(clip("matroska", shots=SHOTS, captions=said)), "a").programmes[""]
    assert [(cue.start, cue.end, cue.text) for cue in cues] == [(1, 2, "港町です。"), (2, 3, "坂の町です。")]


@pytest.fixture
def whisper(settings):
    return speech.load_whisper("openai/whisper-tiny", settings.CONVERTED_MODELS)


def heard(whisper, samples):
    stream = io.BytesIO(clip("wav", None, "pcm_s16le", samples=samples))
    return list(speech.transcribe(stream, "a", probe(stream, "a"), whisper, language="en", names=["Onomichi"]))


def test_silence_and_music_give_no_text(whisper):
    time = np.arange(48_000 * 6) / 48_000
    tune = sum(np.sin(2 * np.pi * pitch * 2 ** (time // 0.5 % 5 / 6) * time) for pitch in (220, 277, 330)) / 4
    assert heard(whisper, np.concatenate([time * 0, tune])) == []


def test_speech_keeps_its_times_across_stretches(whisper, monkeypatch):
    monkeypatch.setattr(speech, "STRETCH_SECONDS", 8)
    cues = heard(whisper, np.concatenate([np.zeros(48_000 * 10), spoken("Good morning, and thank you very much.")]))
    assert "thank you" in " ".join(cue.text for cue in cues).lower()
    assert cues[0].start == pytest.approx(10, abs=0.7)


def test_american_captions_are_read_from_the_picture():
    codes = {5: "9420", 6: "9470", 7: "c849", 25: "942f", 75: "942c"}  # HI, shown at 1 s and erased at 3 s
    file, source = io.BytesIO(), av.open(io.BytesIO(clip("mpegts", "mpeg2video", shots=[100])))
    with av.open(file, "w", "mpegts") as media:
        stream = media.add_stream_from_template(source.streams[0])
        for at, packet in enumerate(each for each in source.demux() if each.size):
            said = b"\0\0\1\xb2GA94\3\x41\xff\xfc" + bytes.fromhex(codes.get(at, "8080")) + b"\xff"
            new = av.Packet(bytes(packet).replace(b"\0\0\1\1", said + b"\0\0\1\1", 1))
            new.stream, new.time_base, new.pts, new.dts = stream, packet.time_base, packet.pts, packet.dts
            media.mux(new)
    assert [(cue.start, cue.end, cue.text) for cue in read_embedded(file, "a").programmes[""]] == [(1, 3, "HI")]


def test_the_middle_of_a_shot_is_what_is_described():
    stream, shown = io.BytesIO(clip("mpegts", "libx264", shots=SHOTS)), []
    describer = SimpleNamespace(caption=lambda image: shown.append(np.asarray(image, float)) or "")
    assert list(describe(stream, "a", [(3, 4), (0, 1.2), (1.2, 3)], describer)) == []
    nearest = [min(range(3), key=lambda number: np.abs(image - scene(number, 15, (64, 48))).mean()) for image in shown]
    assert nearest == [2, 0, 1]


def test_arib_captions_are_named_with_the_way_to_extract_them():
    def with_captions(packet):
        """Lists a stream of ARIB STD-B24 captions in the programme map."""
        if packet[1:3] != b"\x50\x00":
            return packet
        table = bytearray(packet[5 : 4 + packet[7]] + bytes.fromhex("06e130f008 520130 fd0300083d"))
        table[2], check = len(table) + 1, 0xFFFFFFFF
        for bit in np.unpackbits(np.array(table, np.uint8)).tolist():
            check = (check << 1 & 0xFFFFFFFF) ^ (0x04C11DB7 if check >> 31 != bit else 0)
        return (packet[:5] + table + check.to_bytes(4)).ljust(188, b"\xff")

    plain = clip("mpegts", "mpeg2video", shots=SHOTS)
    stream = io.BytesIO(b"".join(with_captions(plain[at : at + 188]) for at in range(0, len(plain), 188)))
    assert probe(stream, "a.ts").has_picture
    assert ["Caption2Ass" in str(note) for note in read_embedded(stream, "a.ts").notes] == [True]
