"""Programmes with people's verdicts on them, which is what a classifier for television learns from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from classifier.engine.transcript import TimedSentence


class PassageLabel(NamedTuple):
    """On sentences `first` to `last`, inclusive. `label` is None where the marker was unsure."""

    first: int
    last: int
    key: str
    label: bool | None
    id: str = ""


@dataclass(frozen=True, eq=False)
class Marked:
    """In a `finished` programme, whatever has no verdict is negative. Folds keep a `series` together."""

    name: str
    sentences: Sequence[TimedSentence]
    verdicts: Sequence[PassageLabel]
    finished: bool = True
    series: str = ""
