import pytest

from annotator.text.progress import SILENT
from rewriter.engine import english
from rewriter.engine.interface import Example, Rewrite
from rewriter.engine.rules import RuleRewriter
from rewriter.engine.second_opinion import WithRules, choose_trust
from rewriter.engine.training import development_measure

pytestmark = pytest.mark.skipif(not english.is_available(), reason="the English pipeline is not installed")
CAPTION = "A man lifts the box and waves."
SPLIT = ["A man lifts the box.", "A man waves."]


class Repeater:
    """Gives each caption back whole."""

    def __init__(self, confidence):
        self.confidence = confidence

    def rewrite(self, captions, actions=None, progress=SILENT):
        return [Rewrite([caption], self.confidence) for caption in captions]


@pytest.mark.parametrize(
    ("confidence", "trust", "sentences"), [(0.9, 1.5, [CAPTION]), (0.3, 1.5, SPLIT), (0.9, 0.5, SPLIT)]
)
def test_the_more_confident_rewrite_is_taken(confidence, trust, sentences):
    [rewrite] = WithRules(Repeater(confidence), trust).rewrite([CAPTION])
    assert (rewrite.sentences, rewrite.by_rules) == (sentences, sentences == SPLIT)


def test_agreement_raises_the_confidence_and_a_dispute_lowers_it():
    captions = ["A man waves.", CAPTION]
    agreed, disputed = WithRules(Repeater(0.5), 1).rewrite(captions)
    first, second = (rewrite.confidence for rewrite in RuleRewriter().rewrite(captions))
    assert agreed.confidence == pytest.approx(1 - 0.5 * (1 - first))
    assert disputed.confidence == pytest.approx(second * second / (second + 0.5))


@pytest.mark.parametrize(
    ("pairs", "sentences", "trust"), [(500, SPLIT, 0.5), (50_000, SPLIT, 1.5), (500, [CAPTION], None)]
)
def test_trust_grows_with_the_pairs_and_a_project_that_never_splits_does_without_the_rules(pairs, sentences, trust):
    development = [Example(CAPTION, sentences)] * 5
    assert choose_trust(Repeater(0.3), pairs, development, development_measure(), SILENT) == trust
