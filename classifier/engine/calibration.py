"""From the parts' scores to a probability, and from probabilities to a threshold."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit


class Calibration(NamedTuple):
    weights: NDArray[np.float64]
    intercept: float

    def log_odds(self, scores: NDArray[np.float64]) -> NDArray[np.float64]:
        return scores @ self.weights + self.intercept


def calibrate(scores: NDArray[np.float64], labels: NDArray[np.bool_], mass: NDArray | None = None) -> Calibration:
    """Platt scaling over several scores, shape (segments, parts), with no part allowed to count backwards.

    `mass` is how much each segment counts. The penalty pulls towards equal shares, since a few dozen segments cannot
    tell which part is the better.
    """
    from scipy.optimize import minimize  # which every process would take a third of a second to load

    mass = np.ones(len(labels)) if mass is None else mass
    scales = scores.std(axis=0).clip(1e-6)
    table = np.column_stack([scores / scales, np.ones(len(scores))])
    positives, negatives = mass[labels].sum(), mass[~labels].sum()
    targets = np.where(labels, (positives + 1) / (positives + 2), 1 / (negatives + 2))

    def loss(values: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        log_odds, spread = table @ values, np.append(values[:-1] - values[:-1].mean(), 0)
        total = mass @ (np.logaddexp(0, log_odds) - targets * log_odds) + spread @ spread
        return total, table.T @ (mass * (expit(log_odds) - targets)) + 2 * spread

    bounds = [(0.05, None)] * len(scales) + [(None, None)]
    values = minimize(loss, np.append(np.ones(len(scales)), 0), jac=True, bounds=bounds, method="L-BFGS-B").x
    return Calibration(values[:-1] / scales, float(values[-1]))


def best_threshold(probabilities: NDArray[np.float64], mass: NDArray[np.float64]) -> float:
    """The score from which to accept for the best expected F1.

    For calibrated scores that is half of the best F1 itself (Lipton, Elkan and Naryanaswamy, 2014).
    """
    order = np.argsort(-probabilities)
    hits = np.cumsum((mass * probabilities)[order])
    return float((hits / (np.cumsum(mass[order]) + hits[-1])).max())
