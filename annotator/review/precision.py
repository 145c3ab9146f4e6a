"""The precision to expect from accepting everything above a score."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Count, Max, Q

from annotator.review.models import Verdict
from annotator.runs.models import Run
from annotator.text.shares import Share

ENOUGH = 30


@dataclass(frozen=True)
class Estimate:
    """`right` of the `sampled` were accepted unchanged, which is all that a batch can do.

    `others` were decided in an order that an editor chose, so they are reported and not estimated from.
    """

    min_score: float
    waiting: int
    sampled: int
    right: int
    precision: float | None
    low: float | None
    high: float | None
    others: int
    others_right: int

    @property
    def is_rough(self) -> bool:
        return self.sampled < ENOUGH


def estimates(run: Run, min_scores: Sequence[float]) -> list[Estimate]:
    """A decision counts when it was drawn at random from a range that holds all that the batch would accept."""
    counts = {f"above_{index}": Count("pk", filter=Q(score__gte=score)) for index, score in enumerate(min_scores)}
    waiting = run.waiting.filter(score__gte=min(min_scores)).aggregate(top=Max("score"), **counts)
    decided = list(run.decisions.filter(batch=None).order_by().values_list("score", "drawn_from", "verdict"))
    # Once the top of the queue has been worked off, the sample's best no longer stand for anything that waits.
    top = 1.0 if waiting["top"] is None else waiting["top"]

    def estimate(min_score: float, count: int) -> Estimate:
        sample: list[bool] = []
        others: list[bool] = []
        for score, drawn_from, verdict in decided:
            if score is not None and score >= min_score:
                is_fair = drawn_from is not None and drawn_from <= min_score and score <= top
                (sample if is_fair else others).append(verdict == Verdict.ACCEPT)
        right, total = sum(sample), len(sample)
        low, high = Share(right, total).interval if total else (None, None)
        precision = right / total if total else None
        return Estimate(min_score, count, total, right, precision, low, high, len(others), sum(others))

    return [estimate(score, waiting[name]) for score, name in zip(min_scores, counts, strict=True)]
