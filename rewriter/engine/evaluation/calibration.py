"""How well each aligner finds the missed and surplus sentences that people found (section 3.3 of the paper)."""

import random
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .alignment import Alignment
from .measure import ALIGNERS
from .uncertainty import correlations

SIDES = ("missed", "surplus")
THRESHOLDS = np.arange(101) / 100
FOLDS = 5


@dataclass(frozen=True)
class Judged:
    """A manual alignment and each scorer's matrix for it. Rewrites of one `caption` always share a fold."""

    caption: Hashable
    manual: Alignment
    scores: Mapping[str, np.ndarray]


@dataclass(frozen=True)
class Sentences:
    """One side's sentences: each one's best score, whether people left it without a link, and its fold."""

    best: np.ndarray
    unlinked: np.ndarray
    folds: np.ndarray

    def detection(self, thresholds: float | np.ndarray) -> dict[str, float | None]:
        """Precision, recall and F1 of "below the threshold" as a sign of being unlinked."""
        flagged = self.best < thresholds
        right, found, wanted = int((flagged & self.unlinked).sum()), int(flagged.sum()), int(self.unlinked.sum())
        return {
            "precision": right / found if found else None,
            "recall": right / wanted if wanted else None,
            "f1": 2 * right / (found + wanted) if wanted else None,
        }

    def fit(self, default: float, without_fold: int = -1) -> float:
        """The threshold with the best F1; the middle one, where several tie."""
        kept = self.folds != without_fold
        rest = Sentences(self.best[kept], self.unlinked[kept], self.folds[kept])
        if rest.unlinked.all() or not rest.unlinked.any():
            return default
        curve = np.array([rest.detection(threshold)["f1"] for threshold in THRESHOLDS])
        tied = THRESHOLDS[curve == curve.max()]
        return float(tied[len(tied) // 2])


def analyse(judged: Sequence[Judged], seed: int = 0) -> list[dict[str, Any]]:
    """A JSON-ready report for each aligner whose scorers are at hand.

    Figures under "fitted" are cross-validated: a caption is always judged with thresholds fitted on other captions.
    The threshold reported there is fitted on all of them.
    """
    captions = list(dict.fromkeys(item.caption for item in judged))
    random.Random(seed).shuffle(captions)
    fold_of = {caption: position % FOLDS for position, caption in enumerate(captions)}
    folds = [fold_of[item.caption] for item in judged]
    return [
        _report(aligner, judged, folds)
        for aligner, recipe in ALIGNERS.items()
        if judged and set(recipe.scorers) <= judged[0].scores.keys()
    ]


def _report(aligner: str, judged: Sequence[Judged], folds: list[int]) -> dict[str, Any]:
    recipe = ALIGNERS[aligner]
    report: dict[str, Any] = {"aligner": aligner}
    by_fold = []
    for side, scorer, default in zip(SIDES, recipe.scorers, recipe.thresholds, strict=True):
        sentences = _sentences(judged, folds, side, scorer)
        by_fold.append(np.array([sentences.fit(default, fold) for fold in range(FOLDS)]))
        report[side] = {
            "sentences": len(sentences.best),
            "unlinked": int(sentences.unlinked.sum()),
            "default": {"threshold": default, **sentences.detection(default)},
            "fitted": {"threshold": sentences.fit(default), **sentences.detection(by_fold[-1][sentences.folds])},
            "curve": [{"threshold": float(threshold), **sentences.detection(threshold)} for threshold in THRESHOLDS],
        }
    settings = {
        "default": [recipe.thresholds] * len(judged),
        "fitted": [(by_fold[0][fold], by_fold[1][fold]) for fold in folds],
    }
    for name, thresholds in settings.items():
        automatic = [
            Alignment.from_scores(item.scores[recipe.scorers[0]], item.scores[recipe.scorers[1]], pair).ae
            for item, pair in zip(judged, thresholds, strict=True)
        ]
        report[name] = {"ae": float(np.mean(automatic)), **correlations([i.manual.ae for i in judged], automatic)}
    return report


def _sentences(judged: Sequence[Judged], folds: list[int], side: str, scorer: str) -> Sentences:
    rows = []
    for item, fold in zip(judged, folds, strict=True):
        # Opposite an empty side every aligner is right without trying, which would flatter them all.
        if (scores := item.scores[scorer]).size:
            best = scores.max(axis=1 if side == "missed" else 0)
            rows += [(score, position in getattr(item.manual, side), fold) for position, score in enumerate(best)]
    table = np.array(rows, dtype=float).reshape(-1, 3)
    return Sentences(table[:, 0], table[:, 1].astype(bool), table[:, 2].astype(int))
