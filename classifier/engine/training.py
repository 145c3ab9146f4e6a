"""Fitting a classifier: its parts, then the weights that add their out-of-fold scores into a probability."""

import warnings
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

from annotator.text.progress import SILENT, Progress, Stage
from classifier.engine.calibration import best_threshold, calibrate
from classifier.engine.categories import CATEGORIES, Category
from classifier.engine.extents import Extents
from classifier.engine.lessons import Lessons
from classifier.engine.metrics import Confusion, Retrieval
from classifier.engine.model import Classifier, Report
from classifier.engine.options import Options
from classifier.engine.trainers import EmbeddingTrainer, LinearTrainer, SubtreeTrainer, Trainer
from classifier.engine.trees import Example, check_enough

Fold = tuple[NDArray[np.intp], NDArray[np.intp]]
LEARNING_CURVE_SHARES = (0.125, 0.25, 0.5, 0.75)
# With fewer series than this, folds keep only programmes whole.
FEWEST_SERIES = 3


def split(
    examples: Sequence[Example], count: int, seed: int, series: dict[str | None, str] | None = None
) -> tuple[list[Fold], bool]:
    """Folds, and whether they keep each programme whole, as they do unless that leaves a fold's rest with one class.

    `series` gives the series of programmes, which are then kept whole too.
    """
    labels = np.array([example.label for example in examples], dtype=bool)
    count = min(count, labels.sum(), (~labels).sum())
    series = series if series and len(set(series.values())) >= FEWEST_SERIES else {}
    names = [
        f"series {series[one.programme]}"
        if one.programme in series
        else f"programme {one.programme}"
        if one.programme
        else str(index)
        for index, one in enumerate(examples)
    ]
    groups = np.unique(names, return_inverse=True)[1]
    if groups.max() > 0:
        with warnings.catch_warnings(action="ignore"):
            splitter = StratifiedGroupKFold(min(count, groups.max() + 1), shuffle=True, random_state=seed)
            folds = [fold for fold in splitter.split(labels, labels, groups) if len(fold[1])]
        if all(2 <= labels[rest].sum() <= len(rest) - 2 for rest, _ in folds):
            return folds, True
    return list(StratifiedKFold(count, shuffle=True, random_state=seed).split(labels, labels)), False


def make_trainers(lessons: Lessons, category: Category, options: Options, progress: Progress) -> dict[str, Trainer]:
    trees, labels = [row.tree for row in lessons.rows], lessons.labels
    first = 0.1 if options.embedding else 1
    trainers: dict[str, Trainer] = {"subtrees": SubtreeTrainer(trees, labels, options, Stage(progress, 0, first))}
    for kind in options.linear_parts(lessons.are_mentions):
        trainers[kind] = LinearTrainer(kind, trees, labels, category)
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


def held_out_log_odds(scores: NDArray, lessons: Lessons, folds: Sequence[Fold]) -> NDArray[np.float64]:
    """Log odds from a calibration that has not seen the segment either."""
    log_odds = np.zeros(len(scores))
    for rest, held in folds:
        log_odds[held] = calibrate(scores[rest], lessons.labels[rest], lessons.mass[rest]).log_odds(scores[held])
    return log_odds


def fit(
    examples: Sequence[Example],
    category: Category = CATEGORIES["place"],
    options: Options | None = None,
    progress: Progress = SILENT,
    *,
    learning_curve: bool = False,
) -> Classifier:
    """Fit to labelled segments. The classifier's `report` tells how it went."""
    options = options or Options()
    progress.log("Parsing %(count)s segments.", count=len(examples))
    lessons = Lessons.of_segments(examples, category, options.parser)
    return learn(lessons, category, options, progress, learning_curve=learning_curve)


def fit_starter(category: Category) -> Classifier:
    """The classifier that needs no labels. Fitting takes a few seconds, so no fitted copy ships to grow stale."""
    return learn(Lessons.of_programmes([], category), category, Options())


def learn(
    lessons: Lessons, category: Category, options: Options, progress: Progress = SILENT, *, learning_curve: bool = False
) -> Classifier:
    check_enough(lessons.examples)
    labels, own = lessons.labels, lessons.mask("is_own")
    learning_curve = learning_curve and 0 < labels[own].sum() < own.sum()
    bar = Stage(progress, 0, 0.6 if learning_curve else 1)
    trainers = make_trainers(lessons, category, options, Stage(bar, 0.05, 0.45))
    sampler = trainers["subtrees"]
    assert isinstance(sampler, SubtreeTrainer)
    progress.log("Took %(count)s distinct subtrees from the positive segments.", count=len(sampler.pool))
    folds, whole_programmes = split(lessons.examples, options.folds, options.seed, lessons.series)
    if not whole_programmes:
        progress.log("There are too few programmes to keep each in one fold, so the scores may be too hopeful.")
    scores = out_of_fold(trainers, folds, Stage(bar, 0.45, 0.9))
    calibration = calibrate(scores, labels, lessons.mass)
    held_out = held_out_log_odds(scores, lessons, folds)
    everything = np.arange(len(labels))
    parts = {name: trainer.fit(everything, Stage(bar, 0.9, 1)).part() for name, trainer in trainers.items()}

    ensemble, curve = sampler.ensemble, []
    if learning_curve:
        progress.log("Training on fewer segments, for the learning curve.")
        curve = _learning_curve(trainers, lessons, folds, held_out, options.seed, Stage(progress, 0.6, 1))
    report = Report(
        len(folds),
        whole_programmes,
        sampler.possible,
        len(sampler.pool),
        ensemble.energy,
        ensemble.effective_sample_size,
        curve,
        len({row.example.programme for row in lessons.rows if row.is_own and row.is_whole}),
    )
    # A part's score is centred on the training data, so that an explanation shows what is unusual about a segment.
    centres = scores.mean(axis=0)
    without_embedding = calibrate(scores[:, :-1], labels, lessons.mass) if options.embedding else calibration
    return Classifier(
        category=category,
        options=options,
        parts=parts,
        weights=calibration.weights,
        weights_without_embedding=without_embedding.weights,
        centres=centres,
        intercept=float(calibration.log_odds(centres)),
        labels=labels,
        held_out=held_out,
        mass=lessons.mass,
        own=own,
        candidates=lessons.mask("is_candidate"),
        knows_share=bool(lessons.mask("is_whole").any()),
        extents=Extents.fit(lessons.steps) if lessons.are_mentions else None,
        known_keys=sorted({row.tree.key for row in lessons.rows if row.is_own and row.example.label}),
        report=report,
    )


def _learning_curve(
    trainers: dict[str, Trainer],
    lessons: Lessons,
    folds: Sequence[Fold],
    held_out: NDArray[np.float64],
    seed: int,
    progress: Stage,
) -> list[tuple[int, float]]:
    """How well each fold does on only a share of each class of its own segments, and all of the starter's.

    Where there are finished programmes, a point is (positives, a scan's F1), and otherwise (segments, accuracy).
    """
    labels, own, rng = lessons.labels, lessons.mask("is_own"), np.random.default_rng(seed)
    scanned = own & lessons.mask("is_whole")

    def point(some: Sequence[Fold], log_odds: NDArray[np.float64]) -> tuple[int, float]:
        probabilities = expit(log_odds)
        said = lessons.mask("is_candidate") & (probabilities >= best_threshold(probabilities, lessons.mass))
        scan = Retrieval.of(said[scanned], labels[scanned])
        size = round(np.mean([(own & labels if scan.marked else own)[rest].sum() for rest, _ in some]))
        even = log_odds[own] - logit(np.average(labels, weights=lessons.mass))
        return size, scan.f1 if scan.marked else Confusion.of(even >= 0, labels[own]).accuracy or 0.0

    shuffled = [(rng.permutation(rest), held) for rest, held in folds]
    shares, fewest = (LEARNING_CURVE_SHARES, 2) if own.all() else ((0, *LEARNING_CURVE_SHARES[1:]), 0)
    curve = []
    for number, share in enumerate(shares):
        smaller = []
        for rest, held in shuffled:
            classes = rest[(own & labels)[rest]], rest[(own & ~labels)[rest]]
            kept = [one[: max(fewest, int(len(one) * share))] for one in classes]
            smaller.append((np.concatenate([*kept, rest[~own[rest]]]), held))
        scores = out_of_fold(trainers, smaller, progress.piece(number, len(shares)))
        curve.append(point(smaller, held_out_log_odds(scores, lessons, folds)))
    return list(dict([*curve, point(folds, held_out)]).items())
