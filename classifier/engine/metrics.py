"""Scores of a classifier and of a scan."""

from collections.abc import Iterable
from math import hypot
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import bdtr

from annotator.text.shares import Share


class Retrieval(NamedTuple):
    hits: int
    found: int
    marked: int

    @classmethod
    def of(cls, said: NDArray[np.bool_], labels: NDArray[np.bool_]) -> "Retrieval":
        return cls(int((said & labels).sum()), int(said.sum()), int(labels.sum()))

    @classmethod
    def total(cls, several: Iterable["Retrieval"]) -> "Retrieval":
        return cls(*map(sum, zip((0, 0, 0), *several, strict=True)))

    @property
    def precision(self) -> Share:
        return Share(self.hits, self.found)

    @property
    def recall(self) -> Share:
        return Share(self.hits, self.marked)

    @property
    def f1(self) -> float:
        return Share(2 * self.hits, self.found + self.marked).value


class Confusion(NamedTuple):
    """How many of each class were called right."""

    positives: Share
    negatives: Share

    @classmethod
    def of(cls, said: NDArray[np.bool_], labels: NDArray[np.bool_]) -> "Confusion":
        return cls(*(Share(int((said == labels)[kind].sum()), int(kind.sum())) for kind in (labels, ~labels)))

    @property
    def accuracy(self) -> float | None:
        """What as many positives as negatives would give, as in the paper. One class alone says nothing."""
        return (
            (self.positives.value + self.negatives.value) / 2 if self.positives.total * self.negatives.total else None
        )

    @property
    def interval(self) -> tuple[float, float]:
        """At 95%, from the classes' own by Newcombe's squaring and adding."""
        centre = self.accuracy or 0.0
        low, high = (hypot(*(share.interval[side] - share.value for share in self)) / 2 for side in (0, 1))
        return centre - low, centre + high


def precision_against_recall(scores: NDArray, labels: NDArray[np.bool_]) -> list[tuple[float, float]]:
    """(recall, precision) at each distinct threshold, from the highest down."""
    order = np.argsort(-scores)
    ends = np.flatnonzero(np.append(np.diff(scores[order]) != 0, True))
    hits = np.cumsum(labels[order])[ends]
    return list(zip((hits / labels.sum()).tolist(), (hits / (ends + 1)).tolist(), strict=True))


def reliability(probabilities: NDArray, labels: NDArray[np.bool_]) -> list[tuple[float, float]]:
    """(mean score, share of positives) for each fifth of the scale that has five segments or more."""
    fifths = np.minimum(probabilities * 5, 4).astype(int)
    groups = [fifths == fifth for fifth in range(5) if (fifths == fifth).sum() >= 5]
    return [(float(probabilities[group].mean()), float(labels[group].mean())) for group in groups]


def sign_test(wins: int, losses: int) -> float:
    """McNemar's exact two-sided p for two classifiers that differ on `wins + losses` segments."""
    return min(1.0, 2 * float(bdtr(min(wins, losses), wins + losses, 0.5)))
