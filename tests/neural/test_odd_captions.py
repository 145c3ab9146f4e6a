import pytest
from hypothesis import given
from hypothesis import strategies as st

from rewriter.engine.captions import MAX_CHARACTERS, MAX_PART, refusal, rewrite_safely
from rewriter.engine.interface import Rewrite, WordSource


def echo(parts):
    return [Rewrite([part.text], 0.5, [WordSource(0, (0, 1), (0, 1))]) for part in parts]


@pytest.mark.parametrize(
    ("caption", "reason"),
    [
        ("", "no words"),
        (" \n… 123 🙂", "no words"),
        ("男性がギターを弾いている。", "not look like English"),
        ("Мужчина играет на гитаре.", "not look like English"),
        ("Un homme joue de la guitare dans la rue.", "not look like English"),
        ("Ein Mann spielt auf der Straße Gitarre.", "not look like English"),
        ("Una mujer corta el pan con un cuchillo.", "not look like English"),
        pytest.param("He runs. " * MAX_CHARACTERS, "over 10000 characters", id="huge"),
    ],
)
def test_an_odd_caption_gets_a_note_and_spares_its_neighbours(caption, reason):
    before, odd, after = rewrite_safely(["He runs.", caption, "She sits."], echo)
    assert (before.sentences, odd.sentences, after.sentences) == (["He runs."], [], ["She sits."])
    assert reason in str(odd.notes[0])
    assert odd.confidence == 0


@pytest.mark.parametrize(
    "caption",
    [
        "José hits a piñata.",
        "A chef writes 寿司 on the board.",
        "Cyclists ride Le Tour de France.",
        "Dancers perform a pas de deux en pointe.",
        "ＭＡＮ ＲＵＮＳ",
    ],
)
def test_english_with_foreign_words_is_rewritten(caption):
    assert refusal(caption) is None


def test_sentences_go_one_by_one_and_sources_point_into_the_whole_caption():
    (rewrite,) = rewrite_safely(["Mr. Sato waves. He sits down."], echo)
    assert rewrite.sentences == ["Mr. Sato waves. ", "He sits down."]
    assert [(source.sentence, source.caption_span) for source in rewrite.sources] == [(0, (0, 1)), (1, (16, 17))]
    assert (rewrite.confidence, rewrite.notes) == (0.25, [])


def test_a_run_on_caption_is_cut_between_clauses_and_says_so():
    (rewrite,) = rewrite_safely(["A man waves" + " and then he lifts a very heavy box" * 20], echo)
    assert all(sentence.startswith("and then") for sentence in rewrite.sentences[1:])
    assert "rewritten in 3 parts" in str(rewrite.notes[0])


@given(
    st.lists(st.sampled_from(["He waves. ", "and ", "then ", ", ", "x" * 170, " " * 170, "\n", "runs "]), max_size=40)
)
def test_no_word_of_a_long_caption_is_lost(words):
    caption = "A " + "".join(words)
    (rewrite,) = rewrite_safely([caption], echo)
    assert "".join("".join(rewrite.sentences).split()) == "".join(caption.split())
    assert all(len(part.rstrip()) <= MAX_PART for part in rewrite.sentences)
