import pytest

from annotator.text.messages import InputError
from rewriter.engine import english
from rewriter.engine.evaluation import make_measure
from rewriter.engine.evaluation.embeddings import Encoder
from rewriter.engine.evaluation.grader import VECTOR_MODEL, Grader
from rewriter.engine.evaluation.retrieval import BertSearch


@pytest.fixture(autouse=True, scope="module")
def small_encoder():
    try:
        Encoder(VECTOR_MODEL)
    except InputError as error:
        pytest.skip(str(error))


def test_padding_changes_no_vector():
    alone = Encoder(VECTOR_MODEL).encode(["He naps."])[0]
    beside_longer = Encoder(VECTOR_MODEL).encode(["A cook trims a leek. " * 200, "He naps."])[1]
    assert beside_longer == pytest.approx(alone, abs=1e-5)


def test_bert_links_a_rewording_and_not_another_action():
    measure = make_measure("bert", bert_model=VECTOR_MODEL)
    alignment = measure.align(["A cook cuts a leek."], ["Two divers wave.", "A cook is cutting a leek."])
    assert (alignment.missed, alignment.surplus) == ((), (0,))
    assert measure.describe()["thresholds"] == {"missed": 0.85, "surplus": 0.8}


def test_bert_search_needs_no_shared_word_and_puts_none_last():
    ranks = BertSearch(VECTOR_MODEL).ranks(["chef cooks", "kid swims", "sky"], ["baker bakes", "child dives", ""])
    assert ranks == [1, 1, 3]


@pytest.mark.skipif(not english.is_available(), reason="the English pipeline is not installed")
def test_the_grader_orders_a_copy_a_rewording_and_another_action():
    others = ["A cook cuts a leek.", "A chef slices a leek.", "Two divers wave."]
    same, near, far = Grader().similarities([("A cook cuts a leek.", other) for other in others])
    assert same == pytest.approx(1)
    assert 0.9 > near > 0.4 > far >= 0


def test_a_folder_without_a_model_is_reported(tmp_path):
    with pytest.raises(InputError, match="could not be loaded"):
        Encoder(str(tmp_path))
