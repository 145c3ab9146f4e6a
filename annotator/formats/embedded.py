"""The text captions inside a media file."""

import io
import math
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import IO, Any

from annotator.formats import limits
from annotator.formats.containers import frames_of, open_media, origin_of, picture_of
from annotator.formats.events import Event
from annotator.formats.records import Document
from annotator.formats.screens import to_cues
from annotator.formats.substation import read_overrides
from annotator.text.japanese import KANA
from annotator.text.messages import Message

_PICTURES = ("dvb_subtitle", "dvd_subtitle", "hdmv_pgs_subtitle", "xsub")
# American captions ride in the picture. A file with none in so many frames is taken to have none.
_FRAMES_TRIED = 90


def read_embedded(stream: IO[bytes], name: str) -> Document:
    """The Japanese captions, or else the first, are the programme's. The rest are its translations."""
    document = Document(name)
    with open_media(stream, name) as container:
        origin, readable = origin_of(container), []
        for one in container.streams:
            if note := _unreadable(container, one):
                document.note(note)
            elif one.type == "subtitle":
                readable.append(one)
        found: dict[int, list[Event]] = defaultdict(list)
        for packet in container.demux(readable) if readable else ():
            if packet.size and packet.pts is not None:
                found[packet.stream.index] += _decoded(packet.stream.codec_context, packet, origin)
                limits.check_count(name, len(found[packet.stream.index]))
    with open_media(stream, name) as container:
        found[-1] = list(_in_the_picture(container, origin))
    tracks = [to_cues(events, document, painted=True) for events in found.values() if events]
    tracks = [cues for cues in tracks if any(cue.text for cue in cues)]
    tracks.sort(key=lambda cues: not any(KANA.search(cue.text) for cue in cues))
    if tracks:
        document.programmes[""], document.translations = tracks[0], document.translations + tracks[1:]
    return document


def _unreadable(container: Any, stream: Any) -> Message | None:
    codec = stream.codec_context.codec.canonical_name if stream.type == "subtitle" and stream.codec_context else ""
    if codec in _PICTURES:
        return Message(
            "Its subtitles are pictures (%(codec)s). Turn them into SRT with an OCR tool, such as Subtitle Edit, "
            "and import that.",
            {"codec": codec},
        )
    if stream.type == "subtitle" and not codec:
        if container.format.name == "mpegts":
            return Message(
                "Its ARIB or teletext captions cannot be decoded. Extract them with an FFmpeg that has "
                "libaribcaption or libzvbi, or with Caption2Ass, and import the SRT or ASS file."
            )
        return Message("It has captions that cannot be decoded. Extract them as SRT or TTML, and import that.")
    if stream.type == "data" and "vbi_vanc" in stream.metadata.get("data_type", ""):
        return Message(
            "It has ancillary data, which may hold ARIB or CEA captions. Extract them with your "
            "playout system or CCExtractor, and import that file."
        )
    return None


def _decoded(decoder: Any, packet: Any, origin: float) -> Iterator[Event]:
    import av

    with suppress(av.InvalidDataError):
        shown = decoder.decode2(packet)
        start = float(packet.pts * packet.time_base)
        length = float((packet.duration or 0) * packet.time_base)
        if shown and decoder.name == "cc_dec":  # It gives a caption when that leaves the screen.
            start, length = shown.pts / 1e6, shown.end_display_time / 1000
        for line in shown or ():
            raw = line.ass.decode(errors="replace").split(",", 8)[-1]
            first, last = (round(max(0.0, time - origin), 3) for time in (start, start + length))
            event = Event(first, last if length > 0 else math.inf, [], re.sub(r"\r\n?", "\n", raw), None)
            read_overrides(event, {})
            yield event


def _in_the_picture(container: Any, origin: float) -> Iterator[Event]:
    import av

    picture = picture_of(container)
    if not picture or picture.codec_context.name not in ("mpeg2video", "h264", "hevc"):
        return
    picture.thread_type = "AUTO"
    # Only a container can give a decoder its time base, so the decoder is taken from an SCC file that says nothing.
    blank: Any = av.open(io.BytesIO(b"Scenarist_SCC V1.0\n\n00:00:00:00\t8080\n"), format="scc").streams[0]
    frames, decoder, has_some = frames_of(container, picture), blank.codec_context, False
    while batch := [(frame.time, _line_21(frame)) for frame in islice(frames, _FRAMES_TRIED)]:
        for time, data in batch:
            if data and time is not None:
                has_some, packet = True, av.Packet(data)
                packet.pts, packet.time_base = round(time / blank.time_base), blank.time_base
                yield from _decoded(decoder, packet, origin)
        if not has_some:
            return


def _line_21(frame: Any) -> bytes:
    return bytes(frame.side_data.get("A53_CC", b""))
