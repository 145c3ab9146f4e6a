"""Opening a video or audio file, and what it says about itself. PyAV is loaded only when one is opened."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import IO, Any

from annotator.formats import limits
from annotator.formats.timecodes import FrameRate
from annotator.text.messages import InputError

SUFFIXES = (
    *(".mp4", ".m4v", ".mov", ".mkv", ".webm", ".mxf", ".ts", ".m2ts", ".mts", ".m2t", ".mpg", ".mpeg", ".avi", ".wmv"),
    *(".mp3", ".m4a", ".aac", ".wav", ".flac", ".ogg", ".opus", ".aif", ".aiff", ".mka"),
)
# By FFmpeg's names. Nothing else is opened, because a playlist would make it read other files and addresses.
_CONTAINERS = "mov,matroska,mxf,mpegts,mpeg,avi,asf,mp3,aac,wav,flac,ogg,aiff"
# What browsers play. Only these types are ever served, so an upload cannot become a page of this site.
CONTENT_TYPES = {
    ".mp4": "video/mp4",
    ".webm": "video/webm",
    ".mp3": "audio/mpeg",
    ".wav": "audio/wav",
    ".flac": "audio/flac",
    ".ogg": "audio/ogg",
}
_PLAYED_AS = {"mov": ".mp4", "matroska": ".webm", "mp3": ".mp3", "wav": ".wav", "flac": ".flac", "ogg": ".ogg"}
_PLAYED = {"h264", "vp8", "vp9", "av1", "aac", "mp3", "opus", "vorbis", "flac"}
_PLAYED_IN_WAV = {"pcm_u8", "pcm_s16le", "pcm_s24le"}
# A file whose last packet is so many seconds before the end that it states has been cut short.
_SHORT_BY = 2.0


@dataclass(frozen=True)
class MediaFacts:
    """`played_as` is one of `CONTENT_TYPES`, or empty if browsers need a copy."""

    format: str
    length: float
    has_picture: bool
    has_sound: bool
    played_as: str
    frame_rate: str = ""
    start_timecode: str = ""


def is_media(name: str) -> bool:
    return PurePosixPath(name).suffix.lower() in SUFFIXES


def damaged(name: str) -> InputError:
    return InputError("This is no video or audio file, or it is damaged or cut short.", file=name)


@contextmanager
def open_media(stream: IO[bytes], name: str) -> Iterator[Any]:
    """Whatever FFmpeg cannot read, now or within the block, is an `InputError`."""
    import av

    options = {"format_whitelist": _CONTAINERS, "protocol_whitelist": "none"}
    stream.seek(0)
    try:
        container = av.open(stream, "r", container_options=options, metadata_errors="ignore")
    except (av.FFmpegError, OSError, ValueError):  # the last two from a seek to where a damaged header points
        raise damaged(name) from None
    with container:
        try:
            yield container
        except av.FFmpegError as error:
            if isinstance(error, OSError) and error.errno == errno.ENOSPC:
                raise
            raise damaged(name) from None


def picture_of(container: Any) -> Any:
    """A record's cover is stored as a video of one picture, and is none."""
    import av

    return next(
        (one for one in container.streams.video if not one.disposition & av.stream.Disposition.attached_pic), None
    )


def sound_of(container: Any) -> Any:
    return next(iter(container.streams.audio), None)


def origin_of(container: Any) -> float:
    """The time stamp at which the media's own seconds begin."""
    first = picture_of(container) or sound_of(container)
    return float((first.start_time or 0) * first.time_base)


def frames_of(container: Any, *streams: Any) -> Iterator[Any]:
    """A recording off the air has broken packets, and begins in the middle of a picture. Those are passed over."""
    import av

    for packet in container.demux(*streams):
        with suppress(av.InvalidDataError, av.error.PermissionError):
            yield from packet.decode()


def probe(stream: IO[bytes], name: str) -> MediaFacts:
    """It reads only the file's two ends."""
    limits.check_media_size(name, stream.seek(0, 2))
    if _is_encrypted(stream):
        raise InputError("This media is encrypted. Bring a copy that plays without a key.", file=name)
    with open_media(stream, name) as container:
        picture, sound = picture_of(container), sound_of(container)
        if not (streams := [one for one in (picture, sound) if one]):
            raise damaged(name)
        if not all(one.codec_context for one in streams):
            raise InputError("Togaki has no decoder for this file's picture or sound.", file=name)
        if picture and max(picture.width, picture.height) > limits.PICTURE_SIDE:
            raise InputError(
                "The picture is larger than the limit of %(limit)s pixels a side.", limit=limits.PICTURE_SIDE, file=name
            )
        stated = (container.duration or 0) / 1e6
        limits.check_media_length(name, stated)
        if (first := next(frames_of(container, streams[0]), None)) is None:
            raise damaged(name)
        kind, reached = container.format.name.partition(",")[0], _end_of(container, stated)
        # A bare stream of sound states no length, and FFmpeg guesses one.
        if reached < stated - _SHORT_BY and kind not in ("mp3", "aac"):
            raise InputError(
                "The file is cut short: it should last %(stated)s s, and ends at %(reached)s s.",
                stated=round(stated),
                reached=round(reached),
                file=name,
            )
        codecs = [one.codec_context.codec.canonical_name for one in streams]
        plays = all(codec in _PLAYED or (kind == "wav" and codec in _PLAYED_IN_WAV) for codec in codecs)
        if picture:
            plays = plays and not first.interlaced_frame and first.format.name in ("yuv420p", "yuvj420p")
        if kind == "matroska":  # Browsers agree only on WebM.
            plays = plays and not {"h264", "aac", "mp3", "flac"} & set(codecs)
        played_as = _PLAYED_AS.get(kind, "") if plays else ""
        return MediaFacts(
            kind, round(reached or stated, 3), bool(picture), bool(sound), played_as, *_timing(container, picture)
        )


def _is_encrypted(stream: IO[bytes]) -> bool:
    """By the boxes of Common Encryption, at either end of an MP4, or by the scrambled packets of a broadcast."""
    ends = []
    for start in (0, max(0, stream.seek(0, 2) - limits.MEGABYTE)):
        stream.seek(start)
        ends.append(stream.read(limits.MEGABYTE))
    head = ends[0]
    if head[4:8] == b"ftyp":
        return any(b"sinf\0\0\0\x0cfrma" in end for end in ends)
    for size, offset in ((188, 0), (192, 4)):
        if set(head[offset::size]) == {0x47}:
            flags = head[offset + 3 :: size]
            return 2 * sum(flag >= 0x80 for flag in flags) > len(flags)
    return False


def _end_of(container: Any, stated: float) -> float:
    """Seconds into the media at which its last packet ends."""
    import av

    origin, end = origin_of(container), 0.0
    for back in (10, stated):  # Past the end of a file that is cut short, there is nothing to find.
        with suppress(av.FFmpegError):
            container.seek(int((origin + max(0.0, stated - back)) * 1e6))
            for packet in container.demux():
                if packet.pts is not None and packet.stream.type != "data":
                    end = max(end, float((packet.pts + (packet.duration or 0)) * packet.time_base) - origin)
        if end:
            break
    return end


def _timing(container: Any, picture: Any) -> tuple[str, str]:
    """The frame rate and the start timecode, where they are usable."""
    found = (
        holder.metadata.get("timecode") or holder.metadata.get("TIMECODE") for holder in (container, *container.streams)
    )
    timecode = next(filter(None, found), "")
    fps = float(picture.guessed_rate or picture.average_rate or 0) if picture else 0
    if not 1 <= fps <= 240:
        return "", ""
    rate = FrameRate.of(fps, ";" in timecode or not timecode)
    try:
        return str(rate), rate.timecode(rate.frames(timecode)) if timecode else ""
    except InputError:
        return str(rate), ""
