import numpy as np
import pytest

from classifier.engine.boosting import WeakLearners, adaboost, gibbsboost
from classifier.engine.options import Options

LABELS = np.array([True, True, True, False, False, False])


def learners_of(levels, labels=LABELS, floor=0):
    levels = np.array(levels, dtype=np.uint8)
    learners = WeakLearners.fit(levels, np.arange(len(levels)), np.arange(len(labels)), labels, floor)
    return learners, np.where(levels >= learners.thresholds[:, None], 1, -1)


def noisy(seed=0):
    rng = np.random.default_rng(seed)
    labels = np.arange(60) < 30
    return *learners_of(rng.integers(0, 100, (200, 60)) + 8 * labels, labels), labels


def test_the_threshold_has_the_least_error_or_for_a_subtree_against_the_most():
    learners, _ = learners_of([[120, 80, 60, 40, 40, 0], [120, 120, 30, 60, 30, 30], [0, 0, 10, 90, 90, 50]])
    assert learners.thresholds.tolist() == [60, 120, 50]
    assert np.unpackbits(learners.mistakes, axis=1).sum(axis=1).tolist() == [0, 1, 6]


def test_no_threshold_is_at_or_below_the_floor():
    assert learners_of([[120, 80, 60, 40, 40, 0]], floor=0.5)[0].thresholds.tolist() == [80]


def test_two_steps_of_adaboost_by_hand():
    """The first learner errs on a sixth. That segment then weighs a half, and the second errs on two tenths."""
    learners, _ = learners_of([[1, 1, 0, 0, 0, 0], [1, 0, 1, 1, 0, 0]])
    weights = adaboost(learners, LABELS, Options(steps=2)).weights
    assert weights[0] / weights[1] == pytest.approx(np.log(5) / np.log(4))


def test_the_folded_weights_are_the_one_particles_own():
    learners, votes, labels = noisy()
    ensemble = gibbsboost(learners, np.arange(200), labels, Options(particles=1, steps=40), np.random.default_rng(0))
    assert np.exp(-np.where(labels, 1, -1) * (ensemble.weights @ votes)).sum() == pytest.approx(
        ensemble.energy[-1], rel=1e-4
    )


@pytest.mark.parametrize(("beta", "sizes"), [(7, (1, 1.5)), (0, (20, 100))])
def test_each_step_adds_one_learner_to_the_mean_particle_at_any_temperature(beta, sizes):
    learners, _, labels = noisy()
    options = Options(particles=100, steps=60, beta=beta, step_size=0.1 if beta else 0.001)
    ensemble = gibbsboost(learners, np.arange(200), labels, options, np.random.default_rng(0))
    assert ensemble.counts.sum() == pytest.approx(60)
    assert sizes[0] <= np.median(ensemble.effective_sample_size) <= sizes[1]


def test_both_methods_combine_weak_learners_into_a_strong_one():
    learners, votes, labels = noisy()
    options = Options(particles=100, steps=200)
    assert ((votes > 0) == labels).mean(axis=1).max() < 0.8
    sampled = gibbsboost(learners, np.arange(200), labels, options, np.random.default_rng(0))
    for ensemble in (sampled, adaboost(learners, labels, options)):
        assert ((ensemble.weights @ votes > 0) == labels).all()
        assert ensemble.energy[-1] < ensemble.energy[0] / 4


def test_importance_weights_by_hand():
    """Two particles draw one learner, which is wrong on one segment of six. The proposal's mean is ln(5) / 2 = 0.8047.

    With noises of 0 and 1, alpha is 0.8047 and 1.8047, and the energy 5 exp(-alpha) + exp(alpha) is 4.4721 and 6.9009.
    At the first step log w = -2 beta energy - alpha^2 / 2 + noise^2 / 2, which is -1.2182 and -2.5087.
    """

    class Scripted:
        weights = []

        def integers(self, low, high, size):
            return np.zeros(size, dtype=int)

        def standard_normal(self, size):
            return np.array([0.0, 1.0])

        def multinomial(self, count, weights):
            self.weights.append(weights)
            return np.array([1, 1])

    learners, votes = learners_of([[9, 9, 0, 0, 0, 0]])
    options = Options(particles=2, steps=2, beta=0.1, alpha_deviation=1, step_size=1)
    gibbsboost(learners, np.array([0]), LABELS, options, rng := Scripted())
    assert rng.weights[0] == pytest.approx([0.7842, 0.2158], abs=1e-4)

    # The second step, from the definitions: the earlier temperature and energy divide out.
    right, first, noise = votes[0] * np.where(LABELS, 1, -1), np.array([0.8047, 1.8047]), np.array([0, 1])
    second = -first + 2**0.5 * np.log(5) / 2 + noise
    energies = [np.exp(-np.outer(total, right)).sum(axis=1) for total in (first, (first + second) / 2**0.5)]
    weights = np.exp(0.1 * (2 * energies[0] - 3 * energies[1]) - second**2 / 2 + noise**2 / 2)
    assert rng.weights[1] == pytest.approx(weights / weights.sum(), abs=1e-3)
