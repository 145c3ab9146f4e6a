from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score

from annotator.teamwork.agreement import cohen_kappa, krippendorff_alpha, overlap
from annotator.teamwork.dashboard import labels_an_hour

VERDICTS = st.lists(st.tuples(st.integers(0, 2), st.integers(0, 2)), min_size=1, max_size=30)


@given(VERDICTS)
def test_kappa_is_scikit_learns(verdicts):
    if len({value for pair in verdicts for value in pair}) == 1:
        assert cohen_kappa(verdicts) is None
    else:
        assert cohen_kappa(verdicts) == pytest.approx(cohen_kappa_score(*zip(*verdicts, strict=True)))


def test_alpha_by_hand():
    # Seven pairable values, four a and three b. Observed disagreement is 2/7, and expected 24/42.
    assert krippendorff_alpha(["aa", "bb", "aab", "b"]) == pytest.approx(0.5)
    assert krippendorff_alpha(["aa", "bb"]) == 1
    assert krippendorff_alpha(["aa", "aa"]) is krippendorff_alpha([]) is None


def test_overlap_of_ranges():
    assert [overlap((0, 10), other) for other in [(0, 10), (5, 20), (10, 20)]] == [1, 0.25, 0]


def test_pace_leaves_breaks_out():
    times = [datetime(2026, 1, 1, tzinfo=UTC) + timedelta(seconds=second) for second in (0, 30, 60, 4000, 4030)]
    assert labels_an_hour(times) == pytest.approx(120)
    assert labels_an_hour(times[:1]) is None


def test_the_dashboard_and_agreement_of_a_descriptions_project(calls, pages, descriptions, cast, cues):
    ann, manager = calls(descriptions, cast.annotator), calls(descriptions, cast.manager)
    two = ["A woman opens the oven.", "She slices bread."]
    for cue, ours, theirs in zip(cues, (two, two, []), (two, two[:1], []), strict=False):
        ann.post("descriptions/", cue=cue.pk, sentences=ours, draft=two)
        manager.post("descriptions/", cue=cue.pk, sentences=theirs)
    figures, agreement = manager.get("dashboard/").data, manager.get("agreement/").data
    assert [figures[name] for name in ("done", "total", "disputes", "drafts_shown", "drafts_unchanged")] == [
        3,
        4,
        1,
        3,
        2,
    ]
    assert figures["balance"] == [{"category": None, "positive": 1, "negative": 1, "unsure": 0}]
    assert [person["labels"] for person in figures["people"]] == [3, 3]
    assert (agreement["same_wording"], agreement["ae"]) == pytest.approx((2 / 3, 2.5 / 3))
    assert ann.get("dashboard/").status_code == 403
    for page in ("team/", "team/agreement/", "team/disputes/", "team/notes/", "team/sharing/", "label/recent/"):
        assert pages(cast.manager).get(f"/projects/{descriptions.pk}/{page}").status_code == 200
