"""Weak learners, the GibbsBoost sampler (figure 1) and the AdaBoost baseline. Arrays in, arrays out."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from annotator.text.progress import SILENT, Progress
from classifier.engine.options import Options

# Similarities are kept as whole numbers up to this, which halves, thirds, quarters and fifths divide.
LEVELS = 120
# Rounding from here keeps exact halves clear of floating-point noise.
_JUST_UNDER_A_HALF = 0.4871
_EPSILON = 1e-6


def to_levels(similarities: NDArray[np.float32]) -> NDArray[np.uint8]:
    return (similarities * LEVELS + _JUST_UNDER_A_HALF).astype(np.uint8)


@dataclass
class WeakLearners:
    """For each subtree, a threshold in levels, and a packed bit for each segment that it then gets wrong."""

    thresholds: NDArray[np.uint8]
    mistakes: NDArray[np.uint8]

    @classmethod
    def fit(
        cls, levels: NDArray[np.uint8], rows: NDArray, columns: NDArray, labels: NDArray, floor: float
    ) -> "WeakLearners":
        """Fit to part of `levels`, shape (subtrees, segments); `labels` are those of `columns`.

        Of the thresholds above `floor`, each takes the one with the least training error, each class weighing the same.
        A subtree that is more use against than for takes the one with the most error, and gets a negative weight later.
        """
        thresholds = np.empty(len(rows), dtype=np.uint8)
        mistakes = np.empty((len(rows), (len(columns) + 7) // 8), dtype=np.uint8)
        choices = LEVELS - int(floor * LEVELS)
        size = max(1, 200_000 // max(len(columns), choices))
        balance = np.tile(np.where(labels, (~labels).sum(), -labels.sum()).astype(float), size)
        for first in range(0, len(rows), size):
            block = levels[rows[first : first + size]].take(columns, axis=1)
            # Bin k of a row holds the segments at level LEVELS - k, and its last bin all that no threshold admits.
            bins = np.minimum(LEVELS - block, choices) + (np.arange(len(block)) * (choices + 1))[:, None]
            lead = np.bincount(bins.ravel(), balance[: bins.size], len(block) * (choices + 1)).reshape(len(block), -1)
            chosen = (LEVELS - np.abs(lead[:, :-1].cumsum(axis=1)).argmax(axis=1)).astype(np.uint8)
            thresholds[first : first + size] = chosen
            mistakes[first : first + size] = np.packbits((block >= chosen[:, None]) != labels, axis=1)
        return cls(thresholds, mistakes)


@dataclass
class Ensemble:
    """A weight for each weak learner, how often each was taken, and the course of the training by step."""

    weights: NDArray[np.float64]
    counts: NDArray[np.float64]
    energy: list[float]
    effective_sample_size: list[float]


def _class_weights(labels: NDArray[np.bool_]) -> NDArray[np.float32]:
    """All ones when the classes are the same size, as they are in the paper."""
    return (len(labels) / 2 / np.where(labels, labels.sum(), (~labels).sum())).astype(np.float32)


def gibbsboost(
    learners: WeakLearners,
    draws: NDArray,
    labels: NDArray[np.bool_],
    options: Options,
    rng: np.random.Generator,
    progress: Progress = SILENT,
) -> Ensemble:
    """Sequential Monte Carlo over sequences of weak learners. `draws` is a sample of learners from the prior.

    With L(z) = exp(-z), a new learner multiplies each segment's loss by one of two numbers, so a particle's energy
    follows from the loss on the segments that the learner gets wrong. Particles that resampling has made identical
    share one row of `margins`.
    """
    particles, deviation = options.particles, options.alpha_deviation
    class_weights = _class_weights(labels)
    margins = np.zeros((1, len(labels)), dtype=np.float32)  # y F(x) for each distinct particle.
    energies = np.zeros(1)
    rows = np.zeros(particles, dtype=np.intp)
    history, energy_curve, sample_sizes = [], [], []
    everyone = np.arange(particles)
    for step in range(1, options.steps + 1):
        progress.step(step, options.steps)
        root = step**0.5
        picks = draws[rng.integers(0, len(draws), particles)]
        wrong = np.unpackbits(learners.mistakes.take(picks, axis=0), axis=1, count=len(labels)).astype(np.float32)
        losses = np.exp(np.minimum(margins / -root, 40)) * class_weights
        total = losses.sum(axis=1, dtype=float)[rows] + 1e-300
        error = ((wrong @ losses.T)[everyone, rows] / total).clip(_EPSILON, 1 - _EPSILON)

        noise = rng.standard_normal(particles)
        alphas = options.step_size * root * 0.5 * np.log((1 - error) / error) + deviation * noise
        factor = np.exp(alphas / root)
        energy = total * ((1 - error) / factor + error * factor)
        log_weights = options.beta * (step * energies[rows] - (step + 1) * energy)
        log_weights += 0.5 * noise**2 - 0.5 * (alphas / deviation) ** 2  # log prior(alpha) - log Q(alpha)
        weights = np.exp(np.maximum(log_weights - log_weights.max(), -100))  # Underflow is slow.
        weights /= weights.sum()

        copies = rng.multinomial(particles, weights)
        survivors = copies.nonzero()[0]
        history.append((rows[survivors], picks[survivors], alphas[survivors]))
        change = alphas[survivors, None].astype(np.float32) * (1 - 2 * wrong[survivors])
        margins, energies = margins[rows[survivors]] + change, energy[survivors]
        rows = everyone[: len(survivors)].repeat(copies[survivors])
        energy_curve.append(float(weights @ energy))
        sample_sizes.append(float(1 / (weights @ weights)))

    # Equation 5: the mean over particles, folded into one weight for each learner by tracing each line of descent.
    folded, counts = np.zeros((2, len(learners.thresholds)))
    shares = np.bincount(rows) / particles
    for ancestors, picks, alphas in reversed(history):
        # The last particles of a step may have left no descendants.
        picks, alphas, ancestors = picks[: len(shares)], alphas[: len(shares)], ancestors[: len(shares)]
        np.add.at(folded, picks, shares * alphas)
        np.add.at(counts, picks, shares)
        shares = np.bincount(ancestors, weights=shares).astype(float)
    return Ensemble(folded / options.steps**0.5, counts, energy_curve, sample_sizes)


def adaboost(
    learners: WeakLearners, labels: NDArray[np.bool_], options: Options, progress: Progress = SILENT
) -> Ensemble:
    """At each step, the learner whose weighted error is furthest from a half, among all of them.

    Learners that make the same mistakes are searched once, and errors are summed eight segments at a time from tables.
    """
    packed = np.ascontiguousarray(learners.mistakes)
    _, distinct = np.unique(packed.view(f"V{packed.shape[1]}").ravel(), return_index=True)
    distinct.sort()  # Subtrees were listed smallest first, and the first wins a tie.
    columns = np.ascontiguousarray(packed[distinct].T)
    bits = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1).astype(np.float32)
    losses = _class_weights(labels).astype(float)
    weights, counts = np.zeros((2, len(packed)))
    energy_curve, energy = [], float(len(labels))
    for step in range(1, options.steps + 1):
        progress.step(step, options.steps)
        losses /= losses.sum()
        tables = np.pad(losses, (0, -len(losses) % 8)).astype(np.float32).reshape(-1, 8) @ bits.T
        errors = np.full(len(distinct), -0.5, dtype=np.float32)
        for table, column in zip(tables, columns, strict=True):
            errors += table.take(column, mode="wrap")
        best = distinct[np.abs(errors).argmax()]
        wrong = np.unpackbits(packed[best], count=len(labels))
        error = np.clip(losses @ wrong, _EPSILON, 1 - _EPSILON)
        alpha = 0.5 * np.log((1 - error) / error)
        weights[best] += alpha
        counts[best] += 1
        losses *= np.exp(alpha * (2.0 * wrong - 1))
        energy *= losses.sum()
        energy_curve.append(float(energy))
    return Ensemble(weights / np.abs(weights).sum().clip(_EPSILON) * 10, counts, energy_curve, [])
