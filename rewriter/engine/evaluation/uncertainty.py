"""How sure a mean over captions is. Captions of one video are alike, so whole videos are resampled and flipped.

SciPy's statistics are imported where they are used, which spares a web process half a second on starting.
"""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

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
    from scipy import stats

    low, high = stats.bootstrap(
        (sums, sizes),
        lambda drawn, counts, axis: drawn.sum(axis) / counts.sum(axis),
        paired=True,
        method="percentile",
        **_resampling(len(sums), seed),
    ).confidence_interval
    return Estimate(mean, float(low), float(high))


def compare(
    first: Sequence[float], second: Sequence[float], videos: Sequence[Hashable] | None = None, seed: int = 0
) -> Comparison:
    """First minus second on the same captions, and a two-sided paired permutation test, exact for few videos."""
    from scipy import stats

    differences = np.subtract(first, second).tolist()
    sums, _ = _by_video(differences, videos)
    sums, p_value = sums[np.abs(sums) > 1e-12], 1.0
    if len(sums) > 1:
        p_value = stats.permutation_test(
            (sums,),
            lambda flipped, axis: np.abs(flipped.sum(axis)).round(9),
            permutation_type="samples",
            alternative="greater",
            **_resampling(len(sums), seed),
        ).pvalue
    return Comparison(estimate(differences, videos, seed), float(p_value))


def correlations(first: Sequence[float], second: Sequence[float]) -> dict[str, float | None]:
    """Pearson's and Spearman's coefficients, which do not exist while either side is constant."""
    from scipy import stats

    one, other = np.round(first, 9), np.round(second, 9)
    if len(one) < 3 or np.ptp(one) == 0 or np.ptp(other) == 0:
        return {"pearson": None, "spearman": None}
    return {"pearson": float(stats.pearsonr(one, other)[0]), "spearman": float(stats.spearmanr(one, other)[0])}


def _by_video(values: Sequence[float], videos: Sequence[Hashable] | None) -> tuple[np.ndarray, np.ndarray]:
    numbers: dict[Hashable, int] = {}
    groups = [numbers.setdefault(video, len(numbers)) for video in videos or range(len(values))]
    return np.bincount(groups, weights=values), np.bincount(groups)


def _resampling(videos: int, seed: int) -> dict[str, Any]:
    batch = max(1, BLOCK // videos)
    return {"n_resamples": RESAMPLES, "batch": batch, "vectorized": True, "rng": np.random.default_rng(seed)}
