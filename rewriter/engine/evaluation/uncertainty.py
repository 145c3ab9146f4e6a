"""How sure a mean over captions is. Captions of one video are alike, so whole videos are resampled and flipped."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

RESAMPLES = 2000
# How many numbers a block of resamples may hold, which keeps memory flat.
BLOCK = 2_000_000


class Estimate(NamedTuple):
    """A mean and its 95% interval. One video gives no interval."""

    mean: float
    low: float | None
    high: float | None


class Comparison(NamedTuple):
    difference: Estimate
    p_value: float


def estimate(values: Sequence[float], videos: Sequence[Hashable] | None = None, seed: int = 0) -> Estimate:
    """The percentile bootstrap."""
    sums, sizes = _by_video(values, videos)
    mean = float(sums.sum() / sizes.sum())
    if len(sums) < 2:
        return Estimate(mean, None, None)
    generator = np.random.default_rng(seed)
    means = []
    for count in _blocks(len(sums)):
        drawn = generator.integers(len(sums), size=(count, len(sums)))
        means.append(sums[drawn].sum(axis=1) / sizes[drawn].sum(axis=1))
    low, high = np.quantile(np.concatenate(means), [0.025, 0.975])
    return Estimate(mean, float(low), float(high))


def compare(
    first: Sequence[float], second: Sequence[float], videos: Sequence[Hashable] | None = None, seed: int = 0
) -> Comparison:
    """First minus second on the same captions, and a two-sided paired permutation test, exact for few videos."""
    differences = np.subtract(first, second).tolist()
    sums, _ = _by_video(differences, videos)
    sums = sums[np.abs(sums) > 1e-12]
    observed = abs(sums.sum()) - 1e-9
    if 2 ** len(sums) <= RESAMPLES:
        signs = 1 - 2 * (np.arange(2 ** len(sums))[:, None] >> np.arange(len(sums)) & 1)
        p_value = np.mean(np.abs(signs @ sums) >= observed)
    else:
        generator = np.random.default_rng(seed)
        totals = [generator.choice([-1.0, 1.0], size=(count, len(sums))) @ sums for count in _blocks(len(sums))]
        p_value = (1 + np.sum(np.abs(np.concatenate(totals)) >= observed)) / (1 + RESAMPLES)
    return Comparison(estimate(differences, videos, seed), float(p_value))


def correlations(first: Sequence[float], second: Sequence[float]) -> dict[str, float | None]:
    """Pearson's and Spearman's coefficients, which do not exist while either side is constant."""
    from scipy import stats  # Half a second that the web process need not spend on starting.

    one, other = np.round(first, 9), np.round(second, 9)
    if len(one) < 3 or np.ptp(one) == 0 or np.ptp(other) == 0:
        return {"pearson": None, "spearman": None}
    return {"pearson": float(stats.pearsonr(one, other)[0]), "spearman": float(stats.spearmanr(one, other)[0])}


def _by_video(values: Sequence[float], videos: Sequence[Hashable] | None) -> tuple[np.ndarray, np.ndarray]:
    numbers: dict[Hashable, int] = {}
    groups = [numbers.setdefault(video, len(numbers)) for video in videos or range(len(values))]
    return np.bincount(groups, weights=values), np.bincount(groups)


def _blocks(width: int) -> list[int]:
    size = max(1, BLOCK // width)
    return [min(size, RESAMPLES - start) for start in range(0, RESAMPLES, size)]
