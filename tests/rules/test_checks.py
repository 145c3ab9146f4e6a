import pytest
from hypothesis import given
from hypothesis import strategies as st

from rewriter.engine.checks import flag_rewrites, hints
from rewriter.engine.links import caption_spans, link_words

CAPTION = "A man lifted the box and smiles."


def flags(*sentences):
    return [(flag.kind, flag.sentence) for flag in flag_rewrites([CAPTION], [sentences])[0]]


def stretches(caption, *sentences):
    return [[caption[start:end] for start, end in spans] for spans in caption_spans(caption, sentences)]


@pytest.mark.parametrize(
    ("sentences", "expected"),
    [
        (["A man lifts the box.", "He is smiling."], []),
        (["A man lifts the piano."], [("new_word", 0)]),
        (["A man smiles.", "The box smiles.", "The box lifts a man."], [("not_human", 2)]),
        (["A man lifted the box."], [("wrong_tense", 0)]),
        (["A man smiles.", "The man is smiling."], [("repeated", 1)]),
        ([], []),
    ],
)
def test_flags(pipeline, sentences, expected):
    assert flags(*sentences) == expected


@pytest.mark.parametrize(
    ("caption", "sentences", "expected"),
    [
        ("A man waves but is not even smiling.", ["A man waves.", "A man is smiling."], [("negation", 1)]),
        ("A man waves but doesn’t smile.", ["A man waves.", "A man does not smile."], []),
        ("A man waves but doesn't smile.", ["A man does not wave."], [("negation", 0)]),
        ("A man leaves without waving.", ["A man leaves.", "A man is waving."], [("negation", 1)]),
        ("A man waves.", ["A man never waves."], [("negation", 0)]),
        ("A man locks the gate.", ["A man unlocks the gate."], [("new_word", 0)]),
        ("A man opens an umbrela.", ["A man opens an umbrella."], []),
        ("peel the pears", ["A person peels the pears."], []),
        ("The pears are peeled.", ["A person peels the pears."], [("new_word", 0)]),
    ],
)
def test_a_changed_meaning_is_flagged(pipeline, caption, sentences, expected):
    assert [(flag.kind, flag.sentence) for flag in flag_rewrites([caption], [sentences])[0]] == expected


def test_words_and_repeats_are_still_flagged_without_the_pipeline(monkeypatch):
    monkeypatch.setenv("TOGAKI_ENGLISH_PIPELINE", "no_such_pipeline")
    assert flags("A man sings.", "A man smiles.", "A man smiles.") == [("new_word", 0), ("repeated", 2)]


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("A woman begins to wash the cups and plates.", []),
        ("They put the lid on.", []),
        ("A woman washes a cup and dries it.", ["several_actions"]),
        ("The dog fetches a stick.", ["not_human"]),
        ("A woman was washing a cup.", ["wrong_tense"]),
        ("A woman has washed a cup.", ["wrong_tense"]),
        ("", []),
        ("A wom", []),
    ],
)
def test_hints(pipeline, sentence, expected):
    assert [hint.kind for hint in hints([sentence])] == expected


def test_a_repeated_word_links_to_the_right_place():
    caption = "A man cuts the rope and a boy ties the rope."
    assert caption_spans(caption, ["A man cuts the rope.", "A boy ties the rope."]) == [[(0, 19)], [(24, 43)]]


def test_links_survive_tense_case_and_typos():
    assert stretches("We saw him holding an umbrela.", "He is holding an umbrella.") == [["him holding an umbrela"]]
    assert stretches("She sat and ate.", "She sits.", "She eats.") == [["She sat"], ["She", "ate"]]


def test_spans_count_code_points():
    assert caption_spans("𠮷 🎉 A man bows.", ["A man bows."]) == [[(4, 14)]]


@given(st.text(max_size=60), st.lists(st.text(max_size=30), max_size=3))
def test_links_stay_inside_their_texts(caption, sentences):
    for source in link_words(caption, [*sentences, caption]):
        assert [*sentences, caption][source.sentence][slice(*source.span)]
        assert source.caption_span is None or caption[slice(*source.caption_span)]
