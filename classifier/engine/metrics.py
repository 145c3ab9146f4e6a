"""Scores of a classifier and of a scan."""

from collections.abc import Sequence
from math import sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import bdtr

Span = tuple[float, float]
# A found segment is a hit when it shares this much of its union with a marked one.
LEAST_OVERLAP = 0.3
_Z = 1.959964


class Share(NamedTuple):
    right: int
    total: int

    @property
    def value(self) -> float:
        return self.right / self.total if self.total else 0.0

    @property
    def wrong(self) -> int:
        return self.total - self.right

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's, at 95%."""
        if not self.total:
            return 0.0, 1.0
        spread = _Z * sqrt(self.right * (1 - self.value) + _Z**2 / 4)
        centre, total = self.right + _Z**2 / 2, self.total + _Z**2
        return max(0.0, (centre - spread) / total), min(1.0, (centre + spread) / total)


class Retrieval(NamedTuple):
    hits: int
    found: int
    marked: int

    @property
    def precision(self) -> float:
        return Share(self.hits, self.found).value

    @property
    def recall(self) -> float:
        return Share(self.hits, self.marked).value

    @property
    def f1(self) -> float:
        return Share(2 * self.hits, self.found + self.marked).value


def overlap(one: Span, other: Span) -> float:
    union = max(one[1], other[1]) - min(one[0], other[0])
    return max(0.0, min(one[1], other[1]) - max(one[0], other[0])) / union if union > 0 else 0.0


def count_hits(found: Sequence[Span], marked: Sequence[Span]) -> int:
    """Pair found with marked segments one to one, the best overlap first."""
    pairs = [(overlap(one, other), i, j) for i, one in enumerate(found) for j, other in enumerate(marked)]
    hits: dict[int, int] = {}
    for _, i, j in sorted((pair for pair in pairs if pair[0] >= LEAST_OVERLAP), reverse=True):
        if i not in hits and j not in hits.values():
            hits[i] = j
    return len(hits)


def precision_against_recall(scores: NDArray, labels: NDArray[np.bool_]) -> list[tuple[float, float]]:
    """(recall, precision) at each distinct threshold, from the highest down."""
    order = np.argsort(-scores)
    ends = np.flatnonzero(np.append(np.diff(scores[order]) != 0, True))
    hits = np.cumsum(labels[order])[ends]
    return list(zip((hits / labels.sum()).tolist(), (hits / (ends + 1)).tolist(), strict=True))


def reliability(probabilities: NDArray, labels: NDArray[np.bool_]) -> list[tuple[float, float]]:
    """(mean score, share of positives) in equal groups of twenty or more segments, ten groups at most."""
    groups = np.array_split(np.argsort(probabilities), int(np.clip(len(labels) // 20, 2, 10)))
    return [(float(probabilities[group].mean()), float(labels[group].mean())) for group in groups]


def sign_test(wins: int, losses: int) -> float:
    """McNemar's exact two-sided p for two classifiers that differ on `wins + losses` segments."""
    return min(1.0, 2 * float(bdtr(min(wins, losses), wins + losses, 0.5)))
