import json
import shutil

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from annotator.text.messages import InputError
from rewriter.engine import models
from rewriter.engine.interface import DEPARTURES, Example
from rewriter.engine.pointer.decoders import make_network
from rewriter.engine.pointer.network import Shape, pad
from rewriter.engine.pointer.search import search
from rewriter.engine.pointer.serving import spell
from rewriter.engine.pointer.vocabulary import END, Vocabulary


@pytest.fixture(scope="module")
def folder(fit_pointer, examples):
    return fit_pointer(examples, epochs=12)[0]


@pytest.fixture(scope="module")
def rewriter(folder):
    return models.load(folder)


def test_it_learns_to_split_and_to_say_none(rewriter, unseen):
    rewrites = rewriter.rewrite([example.caption for example in unseen])
    assert sum(rewrite.sentences == example.sentences for rewrite, example in zip(rewrites, unseen, strict=True)) >= 36


def test_an_unknown_word_is_copied_and_attention_says_from_where(rewriter):
    caption = "A woman lifts the Zamboni and opens the door."
    (rewrite,) = rewriter.rewrite([caption])
    assert rewrite.sentences == ["A woman lifts the Zamboni.", "A woman opens the door."]
    for source in rewrite.sources:
        assert rewrite.sentences[source.sentence][slice(*source.span)] == caption[slice(*source.caption_span)]
        assert source.weight > 0.9
    assert rewrite.sources[-2].caption_span[0] == caption.index("the door")


def test_confidence_is_lower_for_a_caption_unlike_any_that_it_learnt(rewriter):
    usual, strange = rewriter.rewrite(["He then lifts the cup.", "Having waved, and and shown, cup he is the lifts."])
    assert 0 <= strange.confidence < usual.confidence <= 1


@settings(max_examples=15)
@given(st.lists(st.text(max_size=30), max_size=4))
def test_no_text_fails_a_batch(rewriter, captions):
    assert len(rewriter.rewrite(captions)) == len(captions)


def test_a_wider_beam_finds_nothing_less_likely(rewriter):
    captions = ["Rope the and is she shown.", "The cup and he paints then the girl.", "He and she is shown the kite."]
    batch = [rewriter.vocabulary.encode(Example(caption, ())) for caption in captions]

    def likelihoods(beam_size):
        targets = search(rewriter.network, batch, beam_size)
        probabilities = rewriter.network.force(batch, pad(targets, rewriter.network.device))[0]
        return torch.stack([row[: len(target)].prod() for row, target in zip(probabilities, targets, strict=True)])

    assert (likelihoods(8) >= likelihoods(1) - 1e-6).all()


@pytest.mark.parametrize("depth", [False, True])
@pytest.mark.parametrize("coverage", [False, True])
def test_probabilities_sum_to_one_however_they_are_batched_or_stepped(examples, coverage, depth):
    vocabulary = Vocabulary.build(examples, [])
    network = make_network(Shape(len(vocabulary.words), vocabulary.writable, coverage, 8, 16, depth=depth)).eval()
    if coverage and depth:
        torch.nn.init.constant_(network.coverage_weight, -2)
    short = vocabulary.encode(Example("He bows and he waves.", ["He bows.", "He waves."]))
    longer = vocabulary.encode(Example("A very tall man in a hat then opens the door.", ["A man opens the door."]))
    previous = torch.tensor([[END, *short.target[:-1]]])

    whole, _ = network.decode(previous, *network.encode([short]))
    assert torch.allclose(whole.generated.sum(-1) + whole.copy_attention.sum(-1), torch.tensor(1.0))
    assert bool(whole.overlap.sum() > 0) == coverage

    memory, state = network.encode([short, longer])
    for step in range(previous.size(1)):
        one, state = network.decode(previous[:, step, None].repeat(2, 1), memory, state)
        assert torch.allclose(one.copy_attention[0, 0, : len(short.source)], whole.copy_attention[0, step], atol=1e-5)


@pytest.mark.parametrize(
    ("caption", "sentences"),
    [
        ("Then the DJ's friend, 3.5 m away, yells “go/stop”.", ["The DJ's friend, 3.5 m away, yells “go/stop”."]),
        ("A man juggled and bowed.", ["A man juggles.", "A man bows."]),
        ("Two cooks sing while stirring.", ["Two cooks sing.", "Two cooks are stirring."]),
        ("A logo spins.", []),
    ],
)
def test_a_target_is_spelt_as_it_was_written(caption, sentences):
    lessons = [Example("They danced and walked, waving.", ["He dances.", "He walks.", "They are waving."])] * 2
    vocabulary = Vocabulary.build(lessons, [])
    item = vocabulary.encode(Example(caption, sentences))
    position, steps = -1, []
    for index in item.target:
        places = [place for place, copied in enumerate(item.copy_ids) if copied == index]
        position = next((place for place in places if place > position), places[0] if places else position)
        steps.append((index, position, 1.0))
    assert spell(steps, item, vocabulary)[0] == sentences


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("rewriter.json", lambda text: text[:50], "damaged"),
        ("rewriter.json", lambda text: text.replace('"format": 1', '"format": 99'), "newer Togaki"),
        ("rewriter.json", lambda text: text.replace('"hidden": 48', '"hidden": 4800000'), "damaged"),
        ("rewriter.json", lambda text: json.dumps([1]), "damaged"),
        ("weights.safetensors", lambda text: text[:500], "damaged"),
    ],
)
def test_a_damaged_folder_gets_a_message(folder, tmp_path, name, damage, message):
    copy = shutil.copytree(folder, tmp_path / "copy")
    (copy / name).write_text(damage((copy / name).read_text("latin-1")), "latin-1")
    with pytest.raises(InputError, match=message):
        models.load(copy)


def test_the_published_model_has_no_departure_and_learns(fit_pointer, examples):
    folder, summary = fit_pointer(examples, epochs=20, without=DEPARTURES)
    loaded = models.load(folder)
    parts = {name.partition(".")[0] for name in loaded.network.state_dict()}
    assert {"energy", "source_keys"} <= parts and not parts & {"writer", "endings", "encoder_norm"}
    assert loaded.vocabulary.writable == len(loaded.vocabulary.words) and loaded.network.reader.input_size == 32
    assert summary["development_ae"] > 0.6
