"""Fitting, saving and scanning, without a database."""

import json
import re
import subprocess
import sys
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from scipy.special import expit, logit

from annotator.formats import Cue
from annotator.text.messages import InputError
from annotator.text.sentences import join_cues
from annotator.text.shares import Share
from classifier.engine import Classifier, Example, Options, fit, metrics, scan
from classifier.engine.calibration import calibrate
from classifier.engine.training import split

NEW = [
    Example(["彦根は琵琶湖の東にある城下町です。"], "彦根"),
    Example(["兄は来年、彦根の会社に移ります。"], "彦根"),
]


@pytest.fixture(scope="module")
def real(shared_data, read_examples):
    return fit(read_examples(shared_data / "ja" / "places_308.jsonl"), options=Options(steps=200, pool=8000))


@pytest.mark.parametrize("preset", ["best", "paper", "adaboost"])
def test_each_preset_learns_and_reloads_the_same(places, tmp_path, preset):
    options = Options(preset, particles=100, steps=60, pool=2000, folds=3)
    classifier = fit(places, options=options)
    scores = classifier.predict(NEW)
    assert scores[0] > 0.5 > scores[1]
    classifier.save(tmp_path)
    assert Classifier.load(tmp_path).predict(NEW) == scores


def test_the_seed_decides_the_model(places, quick):
    first, again, other = (fit(places[:40], options=Options(seed=seed, **quick)).predict(NEW) for seed in (1, 1, 2))
    assert first == again != other


def test_cross_validation_finds_nothing_in_shuffled_labels(places, quick):
    labels = np.random.default_rng(0).permutation([example.label for example in places])
    classifier = fit(
        [replace(one, label=bool(label)) for one, label in zip(places, labels, strict=True)], options=Options(**quick)
    )
    assert classifier.confusion.accuracy < 0.62


def test_folds_keep_a_programme_whole_unless_there_is_only_one(places):
    folds, whole = split(places, 5, 0)
    assert whole
    for rest, held in folds:
        assert not {places[index].programme for index in rest} & {places[index].programme for index in held}
    folds, whole = split([replace(one, programme="only") for one in places], 5, 0)
    assert (len(folds), whole) == (5, False)


def test_the_fewest_labels_train_even_among_many_negatives(places, quick):
    few = [one for one in places if one.label][:5] + [one for one in places if not one.label]
    scores = fit(few, options=Options(**quick), learning_curve=True).predict(NEW)
    assert 1 > scores[0] > scores[1] > 0


def test_calibration_recovers_known_log_odds():
    rng = np.random.default_rng(0)
    scores = rng.normal(size=(20_000, 2))
    calibration = calibrate(scores, rng.random(20_000) < expit(scores @ [2, 0.5] - 1))
    assert [*calibration.weights, calibration.intercept] == pytest.approx([2, 0.5, -1], abs=0.08)


def test_a_lower_share_of_positives_lowers_the_odds_by_bayes_rule(best):
    assert logit(best.predict(NEW, 0.2)) == pytest.approx(logit(best.predict(NEW)) + np.log(0.25))


def test_adaboost_refuses_more_subtrees_than_it_can_hold(places):
    with pytest.raises(InputError, match="AdaBoost would need all"):
        fit([replace(one, sentences=list(one.sentences) * 6) for one in places], options=Options("adaboost", nodes=6))


def test_the_embedding_option_joins_in_and_a_page_can_do_without_it(places, quick, tmp_path):
    from transformers import BertConfig, BertModel, BertTokenizer

    letters = sorted({letter for one in places for letter in "".join(one.sentences)})
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{letter}" for letter in letters)]
    BertTokenizer(vocab={token: number for number, token in enumerate(tokens)}, do_lower_case=False).save_pretrained(
        tmp_path
    )
    sizes = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 16}
    BertModel(BertConfig(vocab_size=len(tokens), **sizes)).bfloat16().save_pretrained(tmp_path)

    fit(places, options=Options(embedding=str(tmp_path), **quick)).save(tmp_path / "model")
    classifier = Classifier.load(tmp_path / "model")
    assert list(classifier.parts) == ["subtrees", "context", "wording", "embedding"]
    assert classifier.contributions(classifier.trees(NEW))[:, 3].all()
    assert classifier.predict(NEW[:1]) == pytest.approx(classifier.predict(NEW)[:1], abs=1e-5)
    assert classifier.light().predict(NEW) == pytest.approx(
        fit(places, options=Options(**quick)).predict(NEW), abs=0.02
    )
    with pytest.raises(InputError, match="could not be loaded"):
        fit(places, options=Options(embedding=str(tmp_path / "model"), **quick))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": 3}, "newer version"),
        ({"weights": [1]}, "damaged"),
        ({"parts": {"subtrees": {"subtrees": [[[0, []]]]}}}, "damaged"),
        ({"options": {"nodes": "3"}}, "damaged"),
        ({"report": None}, "damaged"),
        ({"mass": [0] * 128}, "damaged"),
        ({"extents": {"1 any=": "far"}}, "damaged"),
    ],
)
def test_a_damaged_folder_is_refused(best, tmp_path, change, cause):
    best.save(tmp_path)
    path = tmp_path / "classifier.json"
    path.write_text(json.dumps(json.loads(path.read_bytes()) | change))
    with pytest.raises(InputError, match=cause):
        Classifier.load(tmp_path)


def test_the_engine_needs_no_django():
    code = "import sys; from classifier.engine import fit, scan; print({'django', 'torch', 'spacy'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "set()\n"


def test_accuracy_on_real_segments(real):
    assert real.confusion.accuracy > 0.82


def test_a_scan_finds_the_passage_of_the_papers_table_1_and_not_the_lines_around_it(real, best, shared_data):
    paper = (shared_data.parent / "papers" / "gibbsboost.md").read_text("utf-8")
    lines = [
        (int(minute) * 60 + int(second), text)
        for minute, second, text in re.findall(r"^08:(\d\d):(\d\d)\t(.+)", paper, re.M)
    ]
    sentences = join_cues([Cue(start, start + 3, text) for start, text in lines])
    for classifier in (real, best):
        [found] = scan(classifier, sentences)
        assert found.key == lines[2][1].split()[-1]
        assert (sentences[found.first].start, sentences[found.last].start) == (lines[2][0], lines[3][0])


def test_a_scan_by_what_learnt_from_segments_has_no_overlaps_and_a_higher_threshold_only_removes(best, places):
    sentences = [
        Cue(index, index + 1, text) for index, text in enumerate(t for one in places[:40] for t in one.sentences)
    ]
    everything, some = scan(best, sentences, threshold=0), scan(best, sentences, threshold=0.6)
    assert all(one.last < other.first for one, other in pairwise(everything))
    assert [one.first for one in some] == [one.first for one in everything if one.score >= 0.6] != []


def test_a_scan_of_nothing_finds_nothing(best):
    assert scan(best, []) == scan(best, [Cue(0, 1, ""), Cue(1, 2, "♪"), Cue(2, 3, "Hello.")]) == []


def test_metrics_by_hand():
    assert Share(8, 10).interval == pytest.approx((0.4902, 0.9433), abs=1e-4)
    assert (Share(0, 0).interval, Share(30, 30).interval[1]) == ((0, 1), 1)
    assert metrics.sign_test(1, 5) == pytest.approx(14 / 64)
    assert metrics.sign_test(0, 0) == metrics.sign_test(3, 3) == 1
    confusion = metrics.Confusion.of(np.array([1, 0, 0, 0, 0, 1], bool), np.array([1, 1, 0, 0, 0, 0], bool))
    assert (confusion, confusion.accuracy) == (((1, 2), (3, 4)), 0.625)
    assert metrics.Confusion.of(np.ones(13, bool), np.ones(13, bool)).accuracy is None
    assert metrics.Retrieval(2, 4, 6).f1 == 0.4
    curve = metrics.precision_against_recall(np.array([0.9, 0.5, 0.5, 0.1]), np.array([True, False, True, False]))
    assert curve == [(0.5, 1), (1, 2 / 3), (1, 0.5)]


def test_a_released_folder_gives_the_probabilities_that_it_gave(tmp_path):
    released = Path(__file__).parent / "format_1"
    expected = json.loads((released / "predictions.json").read_bytes())
    examples = [Example(row["sentences"], row["key"]) for row in expected]
    classifier = Classifier.load(released)
    assert classifier.predict(examples) == pytest.approx([row["score"] for row in expected], abs=1e-9)
    classifier.save(tmp_path)
    assert Classifier.load(tmp_path).predict(examples) == classifier.predict(examples)
    assert [one.key for one in scan(classifier, [Cue(0, 4, "滋賀県彦根市は、湖の東にある城下町です。")])] == ["彦根市"]


def test_slips_in_a_notebook_are_refused_and_not_scored(best, places):
    with pytest.raises(TypeError, match="not one text"):
        Example("彦根は城下町です。", "彦根")
    with pytest.raises(TypeError, match="not 'negative'"):
        Example(["彦根は城下町です。"], "彦根", "negative")
    with pytest.raises(ValueError, match="needs a label"):
        fit([*places, *NEW])
    with pytest.raises(ValueError, match="less than 1"):
        scan(best, [], positive_share=20)
