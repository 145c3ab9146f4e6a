"""What a file paints on the screen, once its markup is read."""

from dataclasses import dataclass
from typing import NamedTuple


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

    @property
    def text(self) -> str:
        return self.runs[0].text if len(self.runs) == 1 else "".join(run.text for run in self.runs)
