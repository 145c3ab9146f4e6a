"""One pass over a file, which finds its shots and, where browsers need one, writes a copy."""

from collections.abc import Iterable
from contextlib import ExitStack
from fractions import Fraction
from pathlib import Path
from typing import IO, Any, NamedTuple

from annotator.formats.containers import MediaFacts, open_media, picture_of, sound_of
from annotator.media.engine.cuts import CutFinder
from annotator.media.engine.frames import TICKS, Filters, shown_pictures, timed_frames
from annotator.text.progress import SILENT, Progress

COPY_LINES, THUMBNAIL_SIDE = 720, 320
# A shot's first frames may still be fading in.
THUMBNAIL_AFTER = 0.5


class FoundShot(NamedTuple):
    """Its thumbnail is a JPEG of `size` bytes, at `offset` in the file of thumbnails."""

    start: float
    end: float
    offset: int
    size: int


class _Shots:
    def __init__(self, thumbnails: IO[bytes]) -> None:
        self.thumbnails, self.finder = thumbnails, CutFinder()
        self.found: list[FoundShot] = []
        self._start, self._chosen = 0.0, None

    def take(self, judged: Iterable[tuple[Any, bool]]) -> None:
        for frame, is_cut in judged:
            if is_cut and self._chosen:
                self.close(frame.time)
            if not self._chosen or frame.time <= self._start + THUMBNAIL_AFTER:
                self._chosen = frame

    def close(self, end: float) -> None:
        if self._chosen:
            image, offset = self._chosen.to_image(), self.thumbnails.tell()
            image.thumbnail((THUMBNAIL_SIDE, THUMBNAIL_SIDE))
            image.save(self.thumbnails, "JPEG", quality=75)
            end = round(max(end, self._start), 3)
            self.found.append(FoundShot(self._start, end, offset, self.thumbnails.tell() - offset))
            self._start, self._chosen = end, None


class _Copy:
    """An MP4 with H.264 and AAC, and a key frame every two seconds so that seeking is quick."""

    def __init__(self, output: Any, first_picture: Any, rate: Fraction, has_sound: bool) -> None:
        self.output, self._last = output, -1
        if first_picture:
            options = {"preset": "veryfast", "crf": "24", "g": str(round(2 * rate))}
            size = {"width": first_picture.width, "height": first_picture.height}
            self.picture = output.add_stream("libx264", rate, options, time_base=Fraction(1, TICKS), **size)
            self.picture.thread_type = "AUTO"
        if has_sound:
            self.sound = output.add_stream("aac", 48_000, {"aac_coder": "fast"}, layout="stereo", bit_rate=128_000)

    def add_picture(self, frame: Any) -> None:
        if (pts := round(frame.time * TICKS)) > self._last:
            self._last = frame.pts = pts
            frame.time_base, frame.pict_type = Fraction(1, TICKS), 0
            self.output.mux(self.picture.encode(frame))

    def add_sound(self, frames: Iterable[Any]) -> None:
        for frame in frames:
            self.output.mux(self.sound.encode(frame))

    def finish(self) -> None:
        for stream in self.output.streams:
            self.output.mux(stream.encode())


def prepare(
    stream: IO[bytes],
    name: str,
    facts: MediaFacts,
    thumbnails: IO[bytes],
    copy_to: Path | None = None,
    progress: Progress = SILENT,
) -> list[FoundShot]:
    import av

    shots, pictures, first, rate = _Shots(thumbnails), Filters(), None, Fraction(25)
    if facts.has_picture:
        with open_media(stream, name) as container:
            picture = picture_of(container)
            frame, rate = next(timed_frames(container, picture)), min(picture.guessed_rate or rate, Fraction(60))
            pictures = shown_pictures(picture, frame, COPY_LINES if copy_to else THUMBNAIL_SIDE)
            first = [*pictures.push(frame), *pictures.flush()][0]
    sounds = Filters(("aresample", "48000:async=1"), ("aformat", "sample_fmts=fltp:channel_layouts=stereo"))
    with open_media(stream, name) as container, ExitStack() as opened:
        copy = None
        if copy_to:
            output = opened.enter_context(av.open(str(copy_to), "w", "mp4", {"movflags": "+faststart"}))
            copy = _Copy(output, first, rate, facts.has_sound)

        def take(frames: Iterable[Any]) -> None:
            for each in frames:
                shots.take(shots.finder.push(each))
                if copy:
                    copy.add_picture(each)

        length, wanted = facts.length, [one for one in (picture_of(container), copy and sound_of(container)) if one]
        for frame in timed_frames(container, *wanted) if wanted else ():
            # Joined recordings last longer than their ends say.
            length = max(length, frame.time)
            progress.step(frame.time, length or 1)
            if isinstance(frame, av.VideoFrame):
                take(pictures.push(frame))
            elif copy:
                copy.add_sound(sounds.push(frame))
        take(pictures.flush())
        shots.take(shots.finder.flush())
        shots.close(length)
        if copy:
            copy.add_sound(sounds.flush())
            copy.finish()
    return shots.found
