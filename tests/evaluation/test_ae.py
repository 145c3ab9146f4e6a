import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rewriter.engine.evaluation import Alignment, make_measure, summarise
from rewriter.engine.evaluation.rouge import rouge_l

sentences = st.lists(st.sampled_from(["A", "a", "man", "man's", "runs,", "piñata", "2", "the", "-"]), max_size=9).map(
    " ".join
)


def test_ae_multiplies_what_was_found_by_what_was_wanted():
    alignment = Alignment.from_links(3, 4, [(0, 0), (2, 1), (2, 3)])
    assert (alignment.missed, alignment.surplus) == ((1,), (2,))
    assert (alignment.under_generation, alignment.over_generation) == (pytest.approx(1 / 3), 1 / 4)
    assert alignment.ae == pytest.approx(1 / 2)


@pytest.mark.parametrize(
    ("references", "candidates", "expected"),
    [([], [], (1, 0, 0)), (["He naps."], [], (0, 1, 0)), ([], ["He naps."], (0, 0, 1))],
)
def test_empty_sides(references, candidates, expected):
    assert tuple(summarise([make_measure("rouge").align(references, candidates)]).values()) == expected


def test_rouge_l_by_hand():
    # "a cook ... the leek" is common: precision 4/5 and recall 4/6.
    assert rouge_l("A cook slowly trims the leek.", "A cook washes the leek.") == pytest.approx(8 / 11)


@given(sentences, sentences)
def test_rouge_l_agrees_with_the_rouge_score_package(reference, candidate):
    from rouge_score.rouge_scorer import RougeScorer

    expected = RougeScorer(["rougeL"]).score(reference, candidate)["rougeL"].fmeasure
    assert rouge_l(reference, candidate) == pytest.approx(expected)


def test_a_score_equal_to_the_threshold_reaches_it():
    assert make_measure("rouge").align(["He naps."], ["He sings."]).ae == 1


def test_only_one_to_one_punishes_a_repeated_sentence():
    sides = ["A cook trims a leek."], ["A cook trims a leek."] * 2
    assert make_measure("rouge").align(*sides).ae == 1
    assert make_measure("rouge", one_to_one=True).align(*sides).ae == 0.5


def test_one_to_one_gives_up_a_best_score_for_one_more_pair():
    scores = np.array([[1.0, 0.5], [0.5, 0.4]])
    alignment = Alignment.from_scores(scores, scores, (0.5, 0.5), one_to_one=True)
    assert [link[:2] for link in alignment.links] == [(0, 1), (1, 0)]


def test_each_side_has_its_own_scores_and_threshold():
    alignment = Alignment.from_scores(np.array([[0.9]]), np.array([[0.6]]), (0.99, 0.5))
    assert (alignment.missed, alignment.surplus) == ((0,), ())


@given(st.lists(sentences, max_size=4), st.lists(sentences, max_size=4))
def test_ae_is_bounded_symmetric_and_survives_storage(references, candidates):
    loose, strict = make_measure("rouge"), make_measure("rouge", one_to_one=True)
    alignment = loose.align(references, candidates)
    assert 0 <= strict.align(references, candidates).ae <= alignment.ae <= 1
    assert alignment.ae == loose.align(candidates, references).ae
    assert strict.align(references, references[::-1]).ae == 1
    assert Alignment.from_json(alignment.as_json()) == alignment


def test_one_text_is_not_taken_for_a_list_of_sentences():
    with pytest.raises(TypeError, match="not one text"):
        make_measure("rouge").align("He naps.", ["He naps."])
