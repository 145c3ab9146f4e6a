import numpy as np
import pytest

from rewriter.engine.evaluation import Alignment
from rewriter.engine.evaluation.calibration import Judged, analyse
from rewriter.engine.evaluation.uncertainty import compare, correlations, estimate


def test_the_interval_of_a_share_is_the_textbook_one():
    # 0.5 ± 1.96 × sqrt(0.25 / 400)
    assert estimate([0, 1] * 200) == pytest.approx((0.5, 0.451, 0.549), abs=0.006)


def test_copies_within_a_video_do_not_narrow_the_interval():
    values = [0, 1] * 20
    videos = [video for video in range(40) for _ in range(5)]
    assert estimate(np.repeat(values, 5).tolist(), videos) == pytest.approx(estimate(values))


def test_one_video_gives_no_interval():
    assert estimate([0, 1], ["a", "a"]) == (0.5, None, None)


def test_the_paired_test_by_hand():
    # Of the 32 ways to flip five wins, two are as lopsided.
    assert compare([1, 1, 1, 1, 1, 0.5], [0, 0, 0, 0, 0, 0.5]).p_value == 2 / 32
    assert compare([1, 0.5], [1, 0.5]) == ((0, 0, 0), 1)
    # The sign test for 20 wins and 10 losses.
    assert compare([1] * 20 + [0] * 10, [0] * 20 + [1] * 10).p_value == pytest.approx(0.099, abs=0.02)


def test_correlations_by_hand():
    assert correlations([0, 1, 2], [0, 1, 5]) == pytest.approx({"pearson": 5 / 28**0.5, "spearman": 1})
    assert correlations([1, 1, 1], [0, 1, 5]) == {"pearson": None, "spearman": None}


def judged(*cases):
    return [
        Judged(number, Alignment.from_links(1, 1, [(0, 0)] if linked else []), {"rouge": np.array([[score]])})
        for number, (score, linked) in enumerate(cases)
    ]


def test_an_aligners_precision_and_recall_by_hand():
    cases = judged((0.2, False), (0.4, True), (0.6, False), (0.7, False), (0.9, True))
    nothing_written = Judged("none", Alignment.from_links(2, 0, []), {"rouge": np.zeros((2, 0))})
    (report,) = analyse([*cases, nothing_written])
    assert report["missed"]["default"] == {"threshold": 0.5, "precision": 1 / 2, "recall": 1 / 3, "f1": 2 / 5}
    assert report["missed"]["curve"][80] == {"threshold": 0.8, "precision": 3 / 4, "recall": 1, "f1": 6 / 7}
    assert report["default"]["ae"] == 3 / 6


def test_fitted_thresholds_find_the_gap():
    (report,) = analyse(judged(*[(0.7, False), (0.9, True)] * 10))
    assert report["surplus"]["fitted"] == {"threshold": 0.81, "precision": 1, "recall": 1, "f1": 1}
    assert (report["default"]["pearson"], report["fitted"]["pearson"]) == (None, pytest.approx(1))


def test_fitted_thresholds_are_judged_on_captions_that_they_did_not_see():
    # A threshold of 0.89 separates all of these, but only the first caption can teach that.
    (report,) = analyse(judged((0.88, False), *[(0.1, False), (0.9, True)] * 5))
    assert report["missed"]["fitted"]["recall"] == 5 / 6
