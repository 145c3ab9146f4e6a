"""Fitting a classifier: its parts, then the weights that add their out-of-fold scores into a probability."""

import warnings
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

from annotator.text.messages import InputError
from annotator.text.progress import SILENT, Progress, Stage
from classifier.engine.categories import CATEGORIES, Category
from classifier.engine.model import Classifier, Report
from classifier.engine.options import Options
from classifier.engine.trainers import EmbeddingTrainer, LinearTrainer, SubtreeTrainer, Trainer
from classifier.engine.trees import Example, Tree, build_trees, check_enough

Fold = tuple[NDArray[np.intp], NDArray[np.intp]]
LEARNING_CURVE_SHARES = (0.125, 0.25, 0.5, 0.75)


class Calibration(NamedTuple):
    weights: NDArray[np.float64]
    intercept: float

    def log_odds(self, scores: NDArray[np.float64]) -> NDArray[np.float64]:
        return scores @ self.weights + self.intercept


def calibrate(scores: NDArray[np.float64], labels: NDArray[np.bool_]) -> Calibration:
    """Platt scaling over several scores, shape (segments, parts), with no part allowed to count backwards.

    The penalty pulls towards equal shares, since a few dozen segments cannot tell which part is the better.
    """
    scales = scores.std(axis=0).clip(1e-6)
    table = np.column_stack([scores / scales, np.ones(len(scores))])
    positives, negatives = labels.sum(), (~labels).sum()
    targets = np.where(labels, (positives + 1) / (positives + 2), 1 / (negatives + 2))

    def loss(values: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        log_odds, spread = table @ values, np.append(values[:-1] - values[:-1].mean(), 0)
        total = (np.logaddexp(0, log_odds) - targets * log_odds).sum() + spread @ spread
        return total, table.T @ (expit(log_odds) - targets) + 2 * spread

    bounds = [(0.05, None)] * len(scales) + [(None, None)]
    values = minimize(loss, np.append(np.ones(len(scales)), 0), jac=True, bounds=bounds, method="L-BFGS-B").x
    return Calibration(values[:-1] / scales, float(values[-1]))


def split(examples: Sequence[Example], count: int, seed: int) -> tuple[list[Fold], bool]:
    """Folds, and whether they keep each programme whole, as they do unless that leaves a fold's rest with one class."""
    labels = np.array([example.label for example in examples], dtype=bool)
    count = min(count, labels.sum(), (~labels).sum())
    names = [f"programme {e.programme}" if e.programme else str(index) for index, e in enumerate(examples)]
    groups = np.unique(names, return_inverse=True)[1]
    if groups.max() > 0:
        with warnings.catch_warnings(action="ignore"):
            splitter = StratifiedGroupKFold(min(count, groups.max() + 1), shuffle=True, random_state=seed)
            folds = [fold for fold in splitter.split(labels, labels, groups) if len(fold[1])]
        if all(2 <= labels[rest].sum() <= len(rest) - 2 for rest, _ in folds):
            return folds, True
    return list(StratifiedKFold(count, shuffle=True, random_state=seed).split(labels, labels)), False


def make_trainers(
    trees: Sequence[Tree], labels: NDArray[np.bool_], category: Category, options: Options, progress: Progress = SILENT
) -> dict[str, Trainer]:
    first = 0.1 if options.embedding else 1
    trainers: dict[str, Trainer] = {"subtrees": SubtreeTrainer(trees, labels, options, Stage(progress, 0, first))}
    if options.preset == "best":
        trainers |= {kind: LinearTrainer(kind, trees, labels, category) for kind in ("context", "wording")}
    if options.embedding:
        trainers["embedding"] = EmbeddingTrainer(trees, labels, options.embedding, Stage(progress, first, 1))
    return trainers


def out_of_fold(trainers: dict[str, Trainer], folds: Sequence[Fold], progress: Stage) -> NDArray[np.float64]:
    """Each part's score for each segment, from the fit that left it out. Shape (segments, parts)."""
    scores = np.zeros((sum(len(held) for _, held in folds), len(trainers)))
    for number, (rest, held) in enumerate(folds):
        for column, trainer in enumerate(trainers.values()):
            scores[held, column] = trainer.fit(rest, progress.piece(number, len(folds))).scores[held]
    return scores


def held_out_log_odds(scores: NDArray, labels: NDArray[np.bool_], folds: Sequence[Fold]) -> NDArray[np.float64]:
    """Log odds from a calibration that has not seen the segment either."""
    log_odds = np.zeros(len(labels))
    for rest, held in folds:
        log_odds[held] = calibrate(scores[rest], labels[rest]).log_odds(scores[held])
    return log_odds


def fit(
    examples: Sequence[Example],
    category: Category = CATEGORIES["place"],
    options: Options | None = None,
    progress: Progress = SILENT,
    *,
    learning_curve: bool = False,
) -> Classifier:
    """Fit to labelled examples. The classifier's `report` tells how it went."""
    options = options or Options()
    check_enough(examples)
    labels = np.array([example.label for example in examples], dtype=bool)
    progress.log("Parsing %(count)s segments.", count=len(examples))
    trees = build_trees(examples, category, options.parser)
    keyless = [example for example, tree in zip(examples, trees, strict=True) if example.label and not tree.has_key]
    if keyless:
        raise InputError('The key term "%(key)s" is not in its segment.', key=keyless[0].key)

    bar = Stage(progress, 0, 0.6 if learning_curve else 1)
    trainers = make_trainers(trees, labels, category, options, Stage(bar, 0.05, 0.45))
    sampler = trainers["subtrees"]
    assert isinstance(sampler, SubtreeTrainer)
    progress.log("Took %(count)s distinct subtrees from the positive segments.", count=len(sampler.pool))
    folds, whole_programmes = split(examples, options.folds, options.seed)
    if not whole_programmes:
        progress.log("There are too few programmes to keep each in one fold, so the scores may be too hopeful.")
    scores = out_of_fold(trainers, folds, Stage(bar, 0.45, 0.9))
    calibration = calibrate(scores, labels)
    held_out = held_out_log_odds(scores, labels, folds)
    everything = np.arange(len(labels))
    parts = {name: trainer.fit(everything, Stage(bar, 0.9, 1)).part() for name, trainer in trainers.items()}

    ensemble, curve = sampler.ensemble, []
    if learning_curve:
        progress.log("Training on fewer segments, for the learning curve.")
        curve = _learning_curve(trainers, labels, folds, options.seed, Stage(progress, 0.6, 1))
        curve.append((round(np.mean([len(rest) for rest, _ in folds])), float(((held_out >= 0) == labels).mean())))
    report = Report(
        len(folds),
        whole_programmes,
        sampler.possible,
        len(sampler.pool),
        ensemble.energy,
        ensemble.effective_sample_size,
        curve,
    )
    # A part's score is centred on the training data, so that an explanation shows what is unusual about a segment.
    centres = scores.mean(axis=0)
    return Classifier(
        category=category,
        options=options,
        parts=parts,
        weights=calibration.weights,
        weights_without_embedding=(calibrate(scores[:, :-1], labels) if options.embedding else calibration).weights,
        centres=centres,
        intercept=float(calibration.log_odds(centres)),
        labels=labels,
        held_out=held_out,
        known_keys=sorted({tree.key for tree, label in zip(trees, labels, strict=True) if label}),
        report=report,
    )


def _learning_curve(
    trainers: dict[str, Trainer], labels: NDArray[np.bool_], folds: Sequence[Fold], seed: int, progress: Stage
) -> list[tuple[int, float]]:
    """Held-out accuracy when each fold trains on only a share of each class."""
    rng = np.random.default_rng(seed)
    shuffled = [(rng.permutation(rest), held) for rest, held in folds]
    curve = {}
    for number, share in enumerate(LEARNING_CURVE_SHARES):
        smaller = []
        for rest, held in shuffled:
            classes = rest[labels[rest]], rest[~labels[rest]]
            smaller.append((np.concatenate([one[: max(2, int(len(one) * share))] for one in classes]), held))
        scores = out_of_fold(trainers, smaller, progress.piece(number, len(LEARNING_CURVE_SHARES)))
        size = round(np.mean([len(rest) for rest, _ in smaller]))
        curve[size] = float(((held_out_log_odds(scores, labels, folds) >= 0) == labels).mean())
    return list(curve.items())
