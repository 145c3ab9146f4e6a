"""A list of clips for an editing system, through OpenTimelineIO and its adapters."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple
from xml.etree import ElementTree

import opentimelineio as otio
from opentimelineio.opentime import RationalTime, TimeRange

from annotator.formats.timecodes import FrameRate
from annotator.formats.writers.entries import ProgrammeRecord
from annotator.formats.writers.streams import zipped
from annotator.formats.writers.tables import TABLES

COLUMNS = (
    *("number", "name", "programme", "title", "reel", "start", "end", "start_timecode", "end_timecode", "frames"),
    *("frame_rate", "media_url", "note", "text"),
)
# Togaki does not know the picture's size, and an editing system will not open a sequence that has none.
_PICTURE = {"width": "1920", "height": "1080", "pixelaspectratio": "square", "fielddominance": "none"}


class ClipRecord(NamedTuple):
    """Times are seconds into the media, with the handles. `length` is the programme's."""

    number: int
    programme: ProgrammeRecord
    start: float
    end: float
    length: float
    name: str
    note: str = ""
    text: str = ""

    @property
    def rate(self) -> FrameRate:
        return self.programme.clock.rate

    @property
    def first_frame(self) -> int:
        return self.programme.clock.frame(self.start)

    @property
    def frames(self) -> int:
        return max(1, self.programme.clock.frame(self.end) - self.first_frame)

    @property
    def reel(self) -> str:
        """The archive id, if an EDL can hold it."""
        fits = re.fullmatch(r"[A-Za-z0-9_][A-Za-z0-9_.-]{0,31}", name := self.programme.external_id)
        return name if fits and name not in ("BL", "BLACK", "BARS", "AX") else f"T{self.programme.id:07}"


class EditFile(NamedTuple):
    suffix: str
    content_type: str
    chunks: Iterator[bytes]


def _line(text: str) -> str:
    return " ".join(re.sub("[\x00-\x1f\x7f-\x9f\ufffe\uffff]", " ", text).split())


def _fcp_timecode(rate: FrameRate, **more: Any) -> dict[str, Any]:
    return {"timecode": {"displayformat": "DF" if rate.drop_frame else "NDF", **more}}


def _clip(clip: ClipRecord, fps: float, kind: str) -> otio.schema.Clip:
    programme, clock = clip.programme, clip.programme.clock

    def frames(first: int, count: int) -> TimeRange:
        return TimeRange(RationalTime(first, fps), RationalTime(count, fps))

    url, last = programme.media_uri, max(clock.frame(clip.length), clip.first_frame + clip.frames)
    media = otio.schema.ExternalReference(url) if url else otio.schema.MissingReference()
    media.name, media.available_range = (
        _line(programme.external_id or programme.title),
        frames(clock.first_frame, last - clock.first_frame),
    )
    streams = {"video": {"samplecharacteristics": _PICTURE}, "audio": {"channelcount": "2"}}
    media.metadata["fcp_xml"] = _fcp_timecode(clip.rate, reel={"name": clip.reel}) | {"media": streams}
    about = {"PROGRAMME": f"{programme.external_id} {programme.title}", "COMMENT": clip.note}
    metadata = {
        "togaki": dict(zip(COLUMNS, _row(clip), strict=True)),
        "cmx_3600": {"reel": clip.reel, "comments": [f"{name}: {_line(text)}" for name, text in about.items() if text]},
        "fcp_xml": {
            "sourcetrack": {"mediatype": kind.lower(), "trackindex": "1"},
            "comments": {"mastercomment1": _line(clip.note)},
        },
    }
    return otio.schema.Clip(_line(clip.name), media, frames(clip.first_frame, clip.frames), metadata)


def _timeline(name: str, clips: Sequence[ClipRecord]) -> otio.schema.Timeline:
    """It runs at the rate that most of its clips have."""
    [(rate, _)] = Counter(clip.rate for clip in clips).most_common(1)
    timebase = {"timebase": str(rate.nominal), "ntsc": str(rate.fps != rate.nominal).upper()}
    picture = {"media": {"video": {"format": {"samplecharacteristics": {"rate": timebase, **_PICTURE}}}}}
    tracks = [
        otio.schema.Track(f"{kind[0]}1", [_clip(clip, float(clip.rate.fps), kind) for clip in clips], kind=kind)
        for kind in (otio.schema.TrackKind.Video, otio.schema.TrackKind.Audio)
    ]
    return otio.schema.Timeline(
        _line(name), tracks, RationalTime(0, float(rate.fps)), {"fcp_xml": _fcp_timecode(rate) | picture}
    )


def _otio(name: str, clips: Sequence[ClipRecord]) -> EditFile:
    return EditFile(".otio", "application/json", iter([otio.adapters.write_to_string(_timeline(name, clips)).encode()]))


def _xml(name: str, clips: Sequence[ClipRecord]) -> EditFile:
    root = ElementTree.fromstring(otio.adapters.write_to_string(_timeline(name, clips), "fcp_xml"))
    # The adapter gives a clip its rate twice, and counts a sequence of mixed rates at the highest.
    for item in root.iter("clipitem"):
        for second in item.findall("rate")[1:]:
            item.remove(second)
    [duration] = root.findall("project/children/sequence/duration")
    duration.text = root.findall(".//track/clipitem/end")[-1].text
    text = '<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE xmeml>\n' + ElementTree.tostring(root, "unicode")
    return EditFile(".xml", "application/xml", iter([text.encode()]))


def _edl_at(rate: FrameRate, name: str, clips: Sequence[ClipRecord]) -> bytes:
    fps = float(rate.fps if rate.drop_frame else rate.nominal)  # The adapter drops frames at any rate that can.
    track = otio.schema.Track("V", [_clip(clip, fps, otio.schema.TrackKind.Video) for clip in clips])
    events = otio.adapters.write_to_string(otio.schema.Timeline("", [track]), "cmx_3600", rate=fps)
    with_sound = re.sub(r"^(\d+ +\S+ +)V    ", r"\1AA/V ", events, flags=re.MULTILINE)
    head = f"TITLE: {_line(name)[:70]}\nFCM: {'' if rate.drop_frame else 'NON-'}DROP FRAME\n\n"
    return (head + with_sound).replace("\n", "\r\n").encode()


def _edl(name: str, clips: Sequence[ClipRecord]) -> EditFile:
    """An EDL has one frame rate, so a list with several gives one for each."""
    files = [
        (f"{rate}.edl", iter([_edl_at(rate, name, [clip for clip in clips if clip.rate == rate])]))
        for rate in dict.fromkeys(clip.rate for clip in clips)
    ]
    if len(files) > 1:
        return EditFile(".edl.zip", "application/zip", zipped(files))
    return EditFile(".edl", "text/plain; charset=utf-8", files[0][1])


def _row(clip: ClipRecord) -> tuple[Any, ...]:
    programme, rate = clip.programme, clip.rate
    timecodes = (
        rate.timecode(frame % rate.frames_a_day) for frame in (clip.first_frame, clip.first_frame + clip.frames)
    )
    return (
        *(
            clip.number,
            clip.name,
            programme.external_id,
            programme.title,
            clip.reel,
            round(clip.start, 3),
            round(clip.end, 3),
        ),
        *(*timecodes, clip.frames, programme.rate_name, programme.media_url, clip.note, clip.text),
    )


def _table(format_name: str, name: str, clips: Sequence[ClipRecord]) -> EditFile:
    table = TABLES[format_name]
    return EditFile(table.suffix, table.content_type, table.write(COLUMNS, map(_row, clips)))


EDIT_WRITERS: dict[str, Callable[[str, Sequence[ClipRecord]], EditFile]] = {
    "otio": _otio,
    "edl": _edl,
    "fcp7-xml": _xml,
}
EDIT_WRITERS |= {name: partial(_table, name) for name in TABLES}
