import random
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotator.text.messages import InputError
from rewriter.engine.interface import Example, Options
from rewriter.engine.splits import development_indices
from rewriter.engine.tags import Tagger
from rewriter.engine.variations import Variations


@given(st.lists(st.integers(1, 60), min_size=2, max_size=30).filter(lambda sizes: sum(sizes) >= 20), st.integers(0, 9))
def test_a_split_never_parts_a_video(sizes, seed):
    examples = [Example("He runs.", [], f"v{video}") for video, size in enumerate(sizes) for _ in range(size)]
    held_out = set(development_indices(examples, seed))
    rest = {example.video for index, example in enumerate(examples) if index not in held_out}
    assert 0 < len(held_out) <= len(examples) / 2
    assert not rest & {examples[index].video for index in held_out}


def test_too_few_examples_say_how_many_more(examples):
    with pytest.raises(InputError, match="Describe 8 more"):
        development_indices(examples[:12], 0)
    with pytest.raises(InputError, match="two videos"):
        development_indices([Example("He runs.", [], "only")] * 30, 0)


def test_tags(examples):
    none, true, wrong = (Tagger.for_examples(examples, Options(tags=tags)) for tags in ("none", "true", "random"))
    assert none.tag("He runs.", "Action 1") == ""
    assert true.tag("He runs.", " ACTION  1") == "action 1"
    assert true.tag("He runs.", "Never seen") == ""
    assert {wrong.tag(example.caption, "Action 1") for example in examples} == {"action 0", "action 2"}


@pytest.mark.parametrize("tags", ["true", "random"])
def test_tags_without_labels_are_refused(tags):
    with pytest.raises(InputError, match="action labels"):
        Tagger.for_examples([Example("He runs.", [])], Options(tags=tags))


@pytest.mark.parametrize(
    "wrong", [{"preset": "rules"}, {"tags": "yes"}, {"epochs": 0}, {"seed": -1}, {"beam_size": 99}]
)
def test_options_out_of_range_are_refused(wrong):
    with pytest.raises(InputError, match=f"{next(iter(wrong))} must be"):
        Options(**wrong)


def test_a_graft_gives_one_subject_the_later_actions_of_another_of_its_number():
    baker = Example("A baker bows and waves.", ["A baker bows.", "A baker waves."])
    singer = Example("She sings while holding a cup.", ["She sings.", "She is holding a cup."])
    crowd = Example("They cheer and clap.", ["They cheer.", "They clap."])
    variations = Variations([baker, singer, crowd])
    grafts = [variations.grafted(baker, random.Random(seed)) for seed in range(20)]
    assert {(graft.caption, *graft.sentences) for graft in grafts} == {
        ("A baker bows and waves.", "A baker bows.", "A baker waves."),
        ("A baker bows while holding a cup.", "A baker bows.", "A baker is holding a cup."),
    }


def test_the_interface_imports_no_heavy_library():
    code = "import sys, rewriter.cli; sys.exit(bool({'torch', 'transformers', 'ctranslate2'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], cwd=Path(__file__).parents[2]).returncode == 0
