"""The one conversion among a programme's times: as its file has them, seconds into the media, and house timecode."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Any

from annotator.formats.timecodes import DAY, FrameRate, rate_of, timecode_number

DEFAULT_RATE = "29.97 DF"  # Japanese television's
# Tapes start at about 01:00:00:00 or 10:00:00:00. A start before this cannot be told from the media's own seconds.
EARLIEST_TAPE_START = 3000
PRE_ROLL = 600
# A time of day is taken to be before the programme if it is at most this long before its start.
LONGEST_LEAD = 6 * 3600


class TimeBase(StrEnum):
    """What a file's times count."""

    MEDIA = "media"  # seconds from the first frame
    TAPE = "tape"  # real seconds, added to the start timecode as it reads
    TIMECODE = "timecode"  # house timecode itself, which at 23.976 and non-drop rates is slower than real seconds


@dataclass(frozen=True)
class Clock:
    """`time_offset` is added to give the media's seconds. `file_rate` is set if the file was written in timecodes."""

    frame_rate: str = ""
    start_timecode: str = ""
    time_base: str = TimeBase.MEDIA
    time_offset: float = 0.0
    file_rate: str = ""

    @cached_property
    def rate(self) -> FrameRate:
        implied = "" if ";" in self.start_timecode else self.file_rate
        return FrameRate.parse(self.frame_rate or implied or DEFAULT_RATE)

    @cached_property
    def _file_rate(self) -> FrameRate:
        return FrameRate.parse(self.file_rate) if self.file_rate else FrameRate.of(self.rate.nominal)

    @cached_property
    def _start(self) -> tuple[int, int]:
        return timecode_number(self.start_timecode) if self.start_timecode else (0, 0)

    @cached_property
    def _start_as_read(self) -> float:
        return self._start[0] + self._start[1] / self.rate.nominal

    @cached_property
    def first_frame(self) -> int:
        return self.rate.frame_numbered(*self._start)

    def check(self) -> None:
        """Refuse a start timecode that the frame rate lacks."""
        if self.start_timecode:
            self.rate.frames(self.start_timecode)

    def media(self, time: float) -> float:
        """Seconds into the media, of a time in the file. Pre-roll is negative."""
        if self.time_base == TimeBase.TIMECODE:
            return self._after_start(self._file_rate.number_of(self._file_rate.frame_at(time)), self.time_offset)
        if self.time_base == TimeBase.TAPE:
            time = (time - self._start_as_read + LONGEST_LEAD) % DAY - LONGEST_LEAD
        return round(time + self.time_offset, 6)

    def media_at(self, timecode: str) -> float:
        """Seconds into the media, of a house timecode."""
        return self._after_start(timecode_number(timecode), 0)

    def counted(self, timecode: str) -> float:
        """A timecode's seconds from zero, as the file's own timecodes were counted."""
        rate = (
            self._file_rate
            if self.file_rate
            else rate_of(timecode, self.rate if self.frame_rate else None) or self.rate
        )
        return float(rate.frame_numbered(*timecode_number(timecode)) / rate.fps)

    def _after_start(self, number: tuple[int, int], offset: float) -> float:
        rate = self.rate
        lead = LONGEST_LEAD * rate.nominal
        frames = (rate.frame_numbered(*number) - self.first_frame + lead) % rate.frames_a_day - lead
        return round(frames * rate.fps.denominator / rate.fps.numerator + offset, 6)

    def frame(self, media: float) -> int:
        """The nearest frame, counted from timecode zero."""
        return self.first_frame + self.rate.frame_at(media)

    def timecode(self, media: float) -> str:
        return self.rate.timecode(self.frame(media) % self.rate.frames_a_day)

    def times(self, start: float | None, end: float | None) -> dict[str, Any]:
        """A stretch of the file for a player and a reader. Timecodes are None unless the start timecode is known."""
        first, last = (None if time is None else self.media(time) for time in (start, end))
        known = bool(self.start_timecode)
        return {
            "media_start": None if first is None else max(0.0, first),
            "media_end": None if last is None else max(0.0, last),
            "start_timecode": self.timecode(first) if known and first is not None else None,
            "end_timecode": self.timecode(last) if known and last is not None else None,
        }

    def likely_base(self, starts: Sequence[float]) -> TimeBase:
        """What a file with cues at these times counts, until a person says. Nine in ten must lie on the tape."""
        tape_start = self._start_as_read + DAY * (self._start_as_read < EARLIEST_TAPE_START)
        before = sum(start < tape_start - PRE_ROLL for start in starts)
        if not self.start_timecode or 2 * before >= len(starts) or before > max(1, len(starts) // 10):
            return TimeBase.MEDIA
        return TimeBase.TIMECODE if self.file_rate else TimeBase.TAPE
