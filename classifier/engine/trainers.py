"""Fitting each part. A trainer reads the segments once, and then fits quickly to any subset, as folds need."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from annotator.text.messages import InputError
from annotator.text.progress import SILENT, Progress, Stage
from classifier.engine.boosting import Ensemble, WeakLearners, adaboost, gibbsboost, to_levels
from classifier.engine.categories import Category
from classifier.engine.embedding import EmbeddingPart, embed
from classifier.engine.options import Options
from classifier.engine.parts import LinearPart, Part, SubtreePart, Vocabulary, weigh
from classifier.engine.similarity import Matcher
from classifier.engine.subtrees import count_subtrees, draw_subtrees, every_subtree
from classifier.engine.trees import Tree

# AdaBoost holds every subtree, and a byte for each subtree and segment.
MOST_SUBTREES = 6_000_000
MOST_CELLS = 2_000_000_000
# Inverse strength of the penalty on each linear part, chosen by cross-validation.
_FREEDOM = {"wording": 10.0, "context": 10.0, "setting": 10.0, "embedding": 6.0}


class Fitted(NamedTuple):
    scores: NDArray[np.float64]  # Of every segment, trained on or not.
    part: Callable[[], Part]


class Trainer(Protocol):
    def fit(self, chosen: NDArray[np.intp], progress: Progress = SILENT) -> Fitted: ...


class SubtreeTrainer:
    """A fit sees only the subtrees that came from its own positives, and sets their thresholds afresh."""

    ensemble: Ensemble  # Of the latest fit.

    def __init__(
        self, trees: Sequence[Tree], labels: NDArray[np.bool_], options: Options, progress: Progress = SILENT
    ) -> None:
        self.labels, self.options = labels, options
        self.rng = np.random.default_rng(options.seed)
        positives = {index: tree for index, tree in enumerate(trees) if labels[index]}
        self.possible = count_subtrees(list(positives.values()), options.nodes)
        listing = Stage(progress, 0, 0.5)
        if options.preset != "adaboost":
            self.pool = draw_subtrees(
                positives, options.nodes, options.penalties, options.pool, self.rng, listing, options.equal_shares
            )
        elif self.possible > (most := min(MOST_SUBTREES, MOST_CELLS // len(trees))):
            raise InputError(
                "AdaBoost would need all %(count)s subtrees, and can hold %(most)s. Use fewer nodes or segments, or "
                "the preset paper.",
                count=f"{self.possible:,}",
                most=f"{most:,}",
            )
        else:
            self.pool = every_subtree(positives, options.nodes, options.penalties, listing)
        self.draws, self.origins = np.array(self.pool.draws, np.intp), np.array(self.pool.origins, np.intp)
        self.levels = np.empty((len(self.pool), len(trees)), dtype=np.uint8)
        done = 0
        for batch in Matcher(self.pool, options.shift_penalty).in_batches(trees):
            self.levels[:, done : done + batch.shape[1]] = to_levels(batch)
            done += batch.shape[1]
            progress.step(len(trees) + done, 2 * len(trees))

    def fit(self, chosen: NDArray[np.intp], progress: Progress = SILENT) -> Fitted:
        rows, draws = np.unique(self.draws[np.isin(self.origins, chosen)], return_inverse=True)
        labels = self.labels[chosen]
        learners = WeakLearners.fit(self.levels, rows, chosen, labels, self.options.threshold_floor)
        if self.options.preset == "adaboost":
            ensemble = adaboost(learners, labels, self.options, progress)
        else:
            ensemble = gibbsboost(learners, draws, labels, self.options, self.rng, progress)
        self.ensemble = ensemble
        used = np.flatnonzero(ensemble.weights)
        used = used[np.argsort(-np.abs(ensemble.weights[used]), kind="stable")]
        rows, thresholds, weights = rows[used], learners.thresholds[used], ensemble.weights[used]

        matches = self.levels[rows] >= thresholds[:, None]

        def part() -> SubtreePart:
            subtrees, priors = [self.pool[row] for row in rows], np.array([self.pool.priors[row] for row in rows])
            counts, rates = ensemble.counts[used], matches[:, chosen].mean(axis=1)
            return SubtreePart(subtrees, thresholds, weights, priors, counts, rates, self.options.shift_penalty)

        return Fitted(2 * weights @ matches - weights.sum(), part)


def _regression(kind: str) -> LogisticRegression:
    return LogisticRegression(
        C=_FREEDOM[kind], solver="liblinear", dual=True, class_weight="balanced", max_iter=1000, random_state=0
    )


class LinearTrainer:
    def __init__(self, kind: str, trees: Sequence[Tree], labels: NDArray[np.bool_], category: Category) -> None:
        self.vocabulary, self.labels = Vocabulary(kind, category), labels
        self.counts = self.vocabulary.count(trees, grow=True)

    def fit(self, chosen: NDArray[np.intp], progress: Progress = SILENT) -> Fitted:
        kind = self.vocabulary.kind
        segments_with = np.bincount(self.counts[chosen].indices, minlength=self.counts.shape[1])
        kept = np.flatnonzero(segments_with >= (2 if kind == "wording" else 1))
        rarity = np.log((1 + len(chosen)) / (1 + segments_with[kept])) + 1
        table = weigh(self.counts[:, kept], rarity)
        regression = _regression(kind).fit(table[chosen], self.labels[chosen])

        def part() -> LinearPart:
            names = self.vocabulary.names
            vocabulary = Vocabulary(kind, self.vocabulary.category, [names[column] for column in kept])
            return LinearPart(vocabulary, rarity, regression.coef_[0], float(regression.intercept_[0]))

        return Fitted(regression.decision_function(table), part)


class EmbeddingTrainer:
    def __init__(self, trees: Sequence[Tree], labels: NDArray[np.bool_], model: str, progress: Progress) -> None:
        self.model, self.labels, self.vectors = model, labels, embed(trees, model, progress)

    def fit(self, chosen: NDArray[np.intp], progress: Progress = SILENT) -> Fitted:
        # These vectors lie close together, so they are centred and spread out before the penalty applies.
        centre = self.vectors[chosen].mean(axis=0)
        scale = np.sqrt(self.vectors[chosen].var(axis=0).sum()).clip(1e-9)
        regression = _regression("embedding").fit((self.vectors[chosen] - centre) / scale, self.labels[chosen])
        coefficients = regression.coef_[0] / scale
        part = EmbeddingPart(self.model, coefficients, float(regression.intercept_[0] - centre @ coefficients))
        return Fitted(self.vectors @ coefficients + part.intercept, lambda: part)
