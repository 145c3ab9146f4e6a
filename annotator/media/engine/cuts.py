"""Finding the cuts between shots, in a stream of pictures."""

from collections import deque
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

# A cut changes the small picture by at least this much, of 255, and this many times as much as the frames around it.
LEAST_CHANGE, TIMES_THE_USUAL = 6.0, 3.0
AROUND = 6
SHORTEST_SHOT = 0.3


class _Seen(NamedTuple):
    frame: Any
    small: np.ndarray
    change: float


def _change(one: np.ndarray, other: np.ndarray) -> float:
    return float(np.abs(one - other).mean())


class CutFinder:
    """Gives each frame back a few frames later, with whether a shot begins there."""

    def __init__(self) -> None:
        from av.video.reformatter import VideoReformatter

        self._shrink = VideoReformatter()
        self._past, self._ahead = deque[_Seen](maxlen=AROUND), deque[_Seen]()
        self._last_cut = 0.0

    def push(self, frame: Any) -> Iterator[tuple[Any, bool]]:
        small = self._shrink.reformat(frame, 48, 32, "rgb24", interpolation="AREA").to_ndarray().astype(np.int16)
        self._ahead.append(_Seen(frame, small, _change(small, self._ahead[-1].small) if self._ahead else 0.0))
        if len(self._ahead) > AROUND:
            yield self._judge()

    def flush(self) -> Iterator[tuple[Any, bool]]:
        while self._ahead:
            yield self._judge()

    def _judge(self) -> tuple[Any, bool]:
        seen = self._ahead.popleft()
        is_cut = not self._past or self._is_cut(seen)
        if is_cut:
            self._last_cut = seen.frame.time
        self._past.append(seen)
        return seen.frame, is_cut

    def _is_cut(self, seen: _Seen) -> bool:
        if seen.change < LEAST_CHANGE or seen.frame.time - self._last_cut < SHORTEST_SHOT:
            return False
        # Animation and converted film hold each picture for several frames, so the largest change is the usual one.
        usual = max(each.change for each in (*self._past, *self._ahead))
        # After a flash, the picture from before comes back.
        lasting = min(_change(before.small, after.small) for before in self._past for after in (seen, *self._ahead))
        return seen.change > TIMES_THE_USUAL * usual and lasting > seen.change / 2
