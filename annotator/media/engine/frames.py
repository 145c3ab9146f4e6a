"""A file's pictures and sound, on the media's own clock."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from annotator.formats import limits
from annotator.formats.containers import frames_of, origin_of

TICKS = 90_000
# A recording's time stamps start again where it was joined or the signal was lost.
_LONGEST_GAP = 30.0


def timed_frames(container: Any, *streams: Any) -> Iterator[Any]:
    """Each frame's `time` is seconds into the media. Sound from before the first picture is left out."""
    import av

    origin, may_jump = origin_of(container), container.format.name in ("mpegts", "mpeg")
    shifts, ends = dict[bool, float](), dict[bool, float]()
    for stream in streams:
        stream.thread_type = "AUTO"
    for frame in frames_of(container, *streams):
        is_picture = isinstance(frame, av.VideoFrame)
        expected, stamp = ends.get(is_picture, 0.0), frame.time
        time = expected if stamp is None else stamp + shifts.setdefault(is_picture, -origin)
        if may_jump and is_picture in ends and not -1 < time - expected < _LONGEST_GAP:
            shifts[is_picture], time = shifts[is_picture] + expected - time, expected
        limits.check_media_length("", time)
        if is_picture:
            length = float(frame.duration * frame.time_base) if frame.duration and frame.time_base else 0.04
        else:
            length = frame.samples / frame.sample_rate
        if time > -0.001:
            frame.pts, frame.time_base = max(0, round(time * TICKS)), Fraction(1, TICKS)
            ends[is_picture] = time + length
            yield frame


class Filters:
    """A chain of FFmpeg's filters. It is built anew when a broadcast changes its picture size or its channels."""

    def __init__(self, *chain: tuple[str, str]) -> None:
        self.chain = chain
        self._graph: Any = None
        self._shape: tuple[Any, ...] = ()

    def push(self, frame: Any) -> Iterator[Any]:
        import av

        is_picture = isinstance(frame, av.VideoFrame)
        shape = (frame.width, frame.height) if is_picture else (frame.sample_rate, frame.layout.name)
        if (*shape, frame.format.name) != self._shape:
            yield from self.flush()
            graph, given = av.filter.Graph(), {"format": frame.format, "time_base": frame.time_base}
            if is_picture:
                source = graph.add_buffer(width=frame.width, height=frame.height, **given)
            else:
                source = graph.add_abuffer(sample_rate=frame.sample_rate, layout=frame.layout, **given)
            links = [graph.add(*each) for each in self.chain]
            graph.link_nodes(source, *links, graph.add("buffersink" if is_picture else "abuffersink")).configure()
            self._graph, self._shape = graph, (*shape, frame.format.name)
        self._graph.push(frame)
        yield from self._ready()

    def flush(self) -> Iterator[Any]:
        if self._graph:
            self._graph.push(None)
            yield from self._ready()
            self._graph, self._shape = None, ()

    def _ready(self) -> Iterator[Any]:
        while True:
            try:
                yield self._graph.pull()
            except (BlockingIOError, EOFError):
                return


def shown_pictures(stream: Any, first: Any, most_lines: int) -> Filters:
    """Deinterlaced, with square pixels, and upright."""
    width, height = first.width * float(stream.sample_aspect_ratio or 1), first.height
    scale = min(1.0, most_lines / min(width, height))
    size = ":".join(str(max(2, 2 * round(side * scale / 2))) for side in (width, height))
    turns = [("transpose", "cclock")] * (round(first.rotation / 90) % 4)
    return Filters(("yadif", "deint=interlaced"), ("scale", size), *turns, ("setsar", "1"), ("format", "yuv420p"))
