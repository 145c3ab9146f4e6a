"""What a file paints on the screen, once its markup is read."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from annotator.text.readings import Readings


class Run(NamedTuple):
    """Text in one size. A size of 0 is ruby by the file's own account."""

    text: str
    size: float = 1.0


@dataclass(slots=True)
class Event:
    start: float
    end: float  # infinite where the file leaves it open
    runs: list[Run]
    raw: str
    line: int | None
    speaker: str = ""
    colour: str = ""
    position: tuple[float, float] | None = None  # y, x
    clears: bool = False  # it only wipes the screen
    style: str = ""
    readings: Readings = ()  # from ruby markup

    @property
    def text(self) -> str:
        return self.runs[0].text if len(self.runs) == 1 else "".join(run.text for run in self.runs)


_RUBY = re.compile(
    r"(?:<ruby[^<>]{0,99}>|</r[tp]>)(?:<rb>)?([^<>]{1,40})(?:</rb>)?(?:<rp>[^<>]?</rp>)?<rt[^<>]{0,99}>([^<>]{1,80})",
    re.IGNORECASE,
)


def ruby_readings(raw: str) -> Readings:
    """The words of HTML's or WebVTT's `<ruby>`, with their readings."""
    return tuple((word.strip(), kana.strip()) for word, kana in _RUBY.findall(raw))
