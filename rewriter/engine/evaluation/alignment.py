"""Links between a caption's reference sentences and a rewriter's, and AE (equations 1 to 3 of the paper)."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np


class Link(NamedTuple):
    """Positions of two sentences that say the same thing. A person's link has the score 1."""

    reference: int
    candidate: int
    score: float = 1.0


@dataclass(frozen=True)
class Alignment:
    """One caption's verdict: how many sentences each side has, and which of them found no partner.

    An aligner judges the two sides with different thresholds, so a link can clear a candidate of being surplus
    while its reference still counts as missed.
    """

    references: int
    candidates: int
    links: tuple[Link, ...]
    missed: tuple[int, ...]
    surplus: tuple[int, ...]

    @classmethod
    def from_links(cls, references: int, candidates: int, links: Iterable[Iterable[int]]) -> "Alignment":
        """A manual alignment, from (reference, candidate) positions: whatever has no link is missed or surplus."""
        pairs = sorted({(reference, candidate) for reference, candidate in links})
        return cls(
            references,
            candidates,
            tuple(Link(*pair) for pair in pairs),
            _others(references, {reference for reference, _ in pairs}),
            _others(candidates, {candidate for _, candidate in pairs}),
        )

    @classmethod
    def from_scores(
        cls, for_missed: np.ndarray, for_surplus: np.ndarray, thresholds: tuple[float, float], one_to_one: bool = False
    ) -> "Alignment":
        """An automatic alignment, from two (references, candidates) matrices and the threshold of each."""
        references, candidates = for_missed.shape
        found = partners(for_missed, thresholds[0], one_to_one)
        wanted = partners(for_surplus.T, thresholds[1], one_to_one)
        scores = {(row, column): for_surplus[row, column] for column, row in wanted.items()}
        scores |= {(row, column): for_missed[row, column] for row, column in found.items()}
        links = tuple(Link(*pair, round(float(score), 4)) for pair, score in sorted(scores.items()))
        return cls(references, candidates, links, _others(references, found), _others(candidates, wanted))

    @property
    def under_generation(self) -> float:
        """R_ug, the share of references missed; 0 when the reference is None."""
        return len(self.missed) / self.references if self.references else 0.0

    @property
    def over_generation(self) -> float:
        """R_og, the share of candidates that are surplus; 0 when the rewrite is None."""
        return len(self.surplus) / self.candidates if self.candidates else 0.0

    @property
    def ae(self) -> float:
        """Two empty sides score 1 and one empty side scores 0."""
        return (1 - self.under_generation) * (1 - self.over_generation)

    def as_json(self) -> dict[str, Any]:
        return {
            "references": self.references,
            "candidates": self.candidates,
            "links": [list(link) for link in self.links],
            "missed": list(self.missed),
            "surplus": list(self.surplus),
        }

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Alignment":
        links = tuple(Link(*link) for link in stored["links"])
        return cls(stored["references"], stored["candidates"], links, tuple(stored["missed"]), tuple(stored["surplus"]))


def partners(scores: np.ndarray, threshold: float, one_to_one: bool = False) -> dict[int, int]:
    """For each row that reaches the threshold, its best column. One to one, as many rows as possible get their own."""
    reaches = scores >= threshold
    if not reaches.any():
        return {}
    if one_to_one:
        from scipy.optimize import linear_sum_assignment

        # One more pair must outweigh any gain in score.
        chosen = zip(*linear_sum_assignment(reaches * (scores + 2 * len(scores)), maximize=True), strict=True)
        return {int(row): int(column) for row, column in chosen if reaches[row, column]}
    return {row: int(column) for row, column in enumerate(scores.argmax(axis=1)) if reaches[row, column]}


def _others(count: int, kept: Iterable[int]) -> tuple[int, ...]:
    return tuple(sorted(set(range(count)).difference(kept)))
