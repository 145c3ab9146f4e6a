"""SMPTE timecodes, and the other ways in which people write a time."""

import math
import re
import unicodedata
from fractions import Fraction
from typing import NamedTuple

from annotator.formats import limits
from annotator.text.messages import InputError

DAY = 24 * 3600
SMPTE = re.compile(r"(\d{1,3})[:;](\d\d)[:;](\d\d)([:;])(\d{2,3})")
_CLOCK = re.compile(r"(?:(\d{1,12}):)?(\d{1,12}):(\d{1,3})(?:[.,](\d{1,9}))?")
_UNITS = re.compile(r"(?:(\d{1,5})(?:時間?|h))?(?:(\d{1,7})(?:分|min|m))?(?:(\d{1,8}(?:\.\d{1,9})?)(?:秒|sec|s))?")
_NUMBER = re.compile(r"\+?(\d{1,12}(?:[.,]\d{0,20})?|\.\d{1,20})(e[-+]?\d\d?)?")
_HALF_DAY = re.compile(r"(午前|午後)?(\d\d?)(:\d\d:\d\d(?:\.\d{1,9})?)([ap]m)?")
_RATE = re.compile(
    r"(?:(?:480|525|576|625|720|1080|2160)(?=[/ip])/?)?(?P<before>[ip])?(?P<number>\d{1,6}(?:[.,]\d{1,9})?)"
    r"(?:/(?P<divisor>[1-9]\d{0,3}))?(?P<after>fps|psf|p|i)?[(\[]?(?P<count>n?df|(?:non-?)?drop(?:frame)?)?[)\]]?"
)


class FrameRate(NamedTuple):
    """Frames a second, and whether the timecode skips numbers to stay level with the clock."""

    fps: Fraction
    drop_frame: bool = False

    @classmethod
    def of(cls, fps: float, drop_frame: bool = False) -> "FrameRate":
        """Take 29.97 and its kin for the exact NTSC rates. Only 29.97 and 59.94 have a drop-frame count."""
        whole = round(fps)
        ntsc = abs(fps - whole / 1.001) < 0.006 and fps != whole
        exact = Fraction(whole * 1000, 1001) if ntsc else Fraction(fps).limit_denominator(1001)
        return cls(exact, drop_frame and ntsc and whole % 30 == 0)

    @classmethod
    def parse(cls, text: str) -> "FrameRate":
        """Read `25`, `29.97 DF`, `30000/1001` or `59.94i`. Drop frame is assumed where it exists, as on air."""
        match = _RATE.fullmatch(_compact(text))
        fps = float(match["number"].replace(",", ".")) / int(match["divisor"] or 1) if match else 0
        if not match or not 1 <= fps <= 240:
            raise InputError('"%(value)s" is not a frame rate, such as 25 or 29.97 DF.', value=text[:40])
        count = match["count"] or ""
        if "i" in (match["before"], match["after"]) and fps >= 48:
            fps = 29.97 if fps == 60 else fps / 2  # It counts fields, and 60i is short for 59.94i.
        if count.startswith("d") and fps in (30, 60):
            fps /= 1.001
        rate = cls.of(fps, not count.startswith("n"))
        if count.startswith("d") and not rate.drop_frame:
            raise InputError("There is no drop frame at %(rate)s fps.", rate=str(rate))
        return rate

    @property
    def nominal(self) -> int:
        return round(self.fps)

    @property
    def dropped(self) -> int:
        """Numbers skipped at the start of each minute but every tenth."""
        return self.nominal // 15 if self.drop_frame else 0

    def frame_at(self, seconds: float) -> int:
        """The nearest frame, since caption files round their times."""
        return math.floor(seconds * self.fps.numerator / self.fps.denominator + 0.5)

    @property
    def frames_a_day(self) -> int:
        return self.frame_numbered(DAY, 0)

    def frame_numbered(self, seconds: int, frame: int) -> int:
        """The frame whose timecode reads so many seconds and frames. For a number that is skipped, the next one."""
        minutes = seconds // 60
        frame = min(frame, self.nominal) if seconds % 60 or not minutes % 10 else max(frame, self.dropped)
        return seconds * self.nominal + frame - self.dropped * (minutes - minutes // 10)

    def number_of(self, frames: int) -> tuple[int, int]:
        """The seconds and frames that a frame's timecode reads."""
        nominal, dropped = self.nominal, self.dropped
        if dropped:
            tens, rest = divmod(frames, nominal * 600 - dropped * 9)
            frames += dropped * (9 * tens + max(0, rest - dropped) // (nominal * 60 - dropped))
        return divmod(frames, nominal)

    def frames(self, timecode: str) -> int:
        """Count the frames up to a timecode, which must exist at this rate."""
        number = timecode_number(timecode)
        frames = self.frame_numbered(*number)
        if self.number_of(frames) != number or (";" in _compact(timecode) and not self.drop_frame):
            raise InputError("There is no timecode %(value)s at %(rate)s fps.", value=timecode, rate=str(self))
        return frames

    def timecode(self, frames: int) -> str:
        """The timecode of a frame, which starts again at 24 hours."""
        seconds, frame = self.number_of(frames)
        mark = ";" if self.drop_frame else ":"
        return f"{seconds // 3600 % 24:02}:{seconds // 60 % 60:02}:{seconds % 60:02}{mark}{frame:02}"

    def __str__(self) -> str:
        count = " DF" if self.drop_frame else " NDF" if self.of(float(self.fps), True).drop_frame else ""
        return f"{float(self.fps):.5g}{count}"


def timecode_number(timecode: str) -> tuple[int, int]:
    """The seconds and frames that a timecode reads, whatever its rate."""
    match = SMPTE.fullmatch(_compact(timecode))
    if not match or int(match[2]) > 59 or int(match[3]) > 59:
        raise InputError('"%(value)s" is not a timecode, such as 10:00:00:00.', value=timecode[:40])
    return (int(match[1]) * 60 + int(match[2])) * 60 + int(match[3]), int(match[5])


def rate_of(time: str, rate: FrameRate | None) -> FrameRate | None:
    """The rate at which a time is counted, or None if it is no timecode. A semicolon says drop frame."""
    value = _compact(time)
    if not SMPTE.fullmatch(value):
        return None
    if ";" in value and not (rate and rate.drop_frame):
        return FrameRate.of(59.94 if rate and rate.nominal == 60 else 29.97, True)
    return rate or FrameRate.of(30)


def _compact(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text).lower().split())


def clock_seconds(text: str) -> float | None:
    """Read `1:02:03.5` or `02:03,500`."""
    match = _CLOCK.fullmatch(text)
    if not match:
        return None
    hours, minutes, seconds, fraction = match.groups()
    if int(seconds) > 59 or (hours and int(minutes) > 59):
        return None
    whole = int(hours or 0) * 3600 + int(minutes) * 60 + int(seconds)
    return float(f"{whole}.{fraction or 0}")


def subtitle_seconds(time: str, file: str, line: int, carry: str = "1000") -> float:
    """Shifting a file can take a time below zero, and rounding up can leave `carry` as its fraction."""
    whole, carried = re.subn(f"[.,]{carry}$", "", time.removeprefix("-"))
    if (seconds := clock_seconds(whole)) is None:
        raise InputError('"%(value)s" is not a time, such as 00:01:23.500.', value=time[:40], file=file, line=line)
    return 0.0 if time.startswith("-") else limits.check_time(seconds + carried, time, file, line)


def parse_time(text: str, rate: FrameRate | None = None) -> float:
    """Read seconds, a clock time, `1分30秒` or a timecode.

    With no `rate`, a timecode is taken at its face value and 30 frames a second, or as 29.97 DF if it has a semicolon.
    """
    value = _compact(text)
    if number := _NUMBER.fullmatch(value):
        seconds: float | None = float(number[0].replace(",", "."))
    elif counted := rate_of(value, rate):
        seconds = round(float(counted.frames(value) / counted.fps), 3)
    elif (half := _HALF_DAY.fullmatch(value)) and (half[1] or half[4]):
        afternoon = half[1] == "午後" or half[4] == "pm"
        seconds = clock_seconds(f"{int(half[2]) % 12 + 12 * afternoon}{half[3]}")
    elif value and (units := _UNITS.fullmatch(value)):
        seconds = int(units[1] or 0) * 3600 + int(units[2] or 0) * 60 + float(units[3] or 0)
    else:
        seconds = clock_seconds(value)
    if seconds is None:
        raise InputError('"%(value)s" is not a time, such as 83.5, 0:01:23.5 or 00:01:23:15.', value=text[:40])
    return limits.check_time(seconds, text)


def clock(seconds: float) -> str:
    """`01:02:03.500`."""
    whole, thousandths = divmod(round(seconds * 1000), 1000)
    return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}.{thousandths:03}"
