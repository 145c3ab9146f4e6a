import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotator.text.messages import InputError
from rewriter.engine import english
from rewriter.engine.evaluation import Paraphrases, make_measure
from rewriter.engine.evaluation.sultan import Sultan, WordAligner
from rewriter.engine.evaluation.words import parse_sentences
from rewriter.evaluation import files

needs_parser = pytest.mark.skipif(not english.is_available(), reason="the English pipeline is not installed")
TABLE = Paraphrases([("couch", "sofa"), ("lad", "boy")], "small.tsv")


def stages(source, target, *names, table=None):
    parsed = parse_sentences([source, target])
    aligner = WordAligner(parsed[source], parsed[target], table)
    for name in names:
        getattr(aligner, f"link_{name}")()
    return aligner.links


@needs_parser
class TestStages:
    def test_a_sequence_needs_two_words_and_one_with_content(self):
        assert stages("He naps on the old sofa", "The old sofa is on the porch", "identical_sequences") == {
            (3, 0),
            (4, 1),
            (5, 2),
        }

    def test_a_surname_is_linked_to_the_whole_name(self):
        links = stages("They thanked Mary Johnson for lunch.", "We met Johnson there.", "named_entities")
        assert links == {(2, 2), (3, 2)}

    def test_an_acronym_is_linked_to_its_expansion(self):
        links = stages("She works for the UN.", "She joined the United Nations.", "named_entities")
        assert {(4, 3), (4, 4)} <= links

    def test_dependencies_tell_two_dogs_apart_across_a_passive(self):
        source, target = "a dog sleeps while a dog chases a cat", "cats are chased by dogs"
        assert stages(source, target, "content_by_dependencies") == {(5, 4), (6, 2), (8, 0)}

    def test_neighbours_tell_two_balls_apart(self):
        source, target = "red ball and then there was a green ball", "ball green or so it was"
        assert stages(source, target, "content_by_neighbours") == {(7, 1), (8, 0)}

    def test_a_stop_word_follows_its_noun(self):
        source, target = "the cook sharpens the long knife", "she dries the wet knife"
        assert stages(source, target, "content_by_neighbours", "stop_words") == {(3, 2), (5, 4)}


@needs_parser
class TestSimilarity:
    def test_the_share_of_content_words_by_hand(self):
        pair = [("A lad naps on a couch.", "A boy is napping on a green sofa.")]
        assert Sultan().similarities(pair) == [2 / 7]
        assert Sultan(TABLE).similarities(pair) == [6 / 7]

    def test_the_papers_mix_is_strict_on_missing_and_lenient_on_surplus(self):
        alignment = make_measure().align(
            ["A cook trims a leek.", "A cook is whistling."], ["A cook trims a carrot.", "A cook whistles."]
        )
        assert (alignment.missed, alignment.surplus, alignment.ae) == ((0,), (), 0.5)

    def test_a_score_names_its_resources(self):
        assert make_measure().describe()["resources"]["paraphrases"] is None
        assert make_measure(paraphrases=TABLE).describe()["resources"]["paraphrases"].startswith("small.tsv sha256:")

    def test_a_very_long_text_is_scored(self):
        assert Sultan().similarities([("lad naps " * 200, "lad hums " * 200)]) == [0.5]

    @given(
        st.lists(st.sampled_from(["the", "boy", "lad", "naps", "on", "Kyoto", ".", "走る", " "]), max_size=7), st.data()
    )
    def test_scores_are_shares(self, words, data):
        text, shuffled = " ".join(words), " ".join(data.draw(st.permutations(words)))
        same, other = Sultan(TABLE).similarities([(text, text), (text, shuffled)])
        assert same == bool(text.strip())
        assert 0 <= other <= 1


PPDB = "[NN] ||| couch ||| sofa ||| p=1.2 q=3 ||| 0-0 ||| Equivalence\n[NN] ||| boy ||| lad ||| p=2 ||| 0-0\n"


@pytest.mark.parametrize(
    "data",
    [
        b"couch\tsofa\r\nlad\tboy\r\n",
        "Couch\tSofa\n\nboy\tlad\nsofa\tcouch".encode("utf-16"),
        b'\xef\xbb\xbfMy own table\n,\n"couch","sofa"\nlad, boy,0.9\n',
        b"couch;sofa\rlad;boy\r",
        b",couch,,sofa\n,lad,,boy\n,bell\x07,,chime\n",
        b"couch sofa\nlad boy\n",
        (PPDB + "[JJ] ||| hot ||| cold ||| p=1 ||| 0-0 ||| Exclusion\n[X] ||| a lot ||| much ||| p=1\n").encode(),
        gzip.compress(PPDB.encode()),
    ],
)
def test_a_table_reads_alike_however_it_was_saved(data):
    assert files.read_paraphrases("small.tsv", data).label == TABLE.label


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "not a paraphrase table"),
        (b'{"id": "a", "sentences": []}\n', "not a paraphrase table"),
        (b"3.6\tA lad naps.\tA boy sleeps.\n", "not a paraphrase table"),
        (gzip.compress(PPDB.encode())[:-20], "damaged"),
        (gzip.compress(b"a" * 200_000), "at most 100 kB"),
    ],
)
def test_another_file_is_refused_by_name(data, cause):
    with pytest.raises(InputError, match=f"^wrong.txt: .*{cause}"):
        files.read_paraphrases("wrong.txt", data)


def test_a_table_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(files, "MAX_MEGABYTES", 0)
    with pytest.raises(InputError, match="at most 0 MB"):
        files.read_paraphrases("big.tsv", b"lad\tboy")


def test_a_table_made_in_a_notebook_ignores_case_too():
    assert Paraphrases([("Couch", "SOFA")]).of("sofa") == ["couch"]
