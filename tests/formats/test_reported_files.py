"""Small files in the shapes that real captions and other programs have, each with its right result."""

import json
from pathlib import Path

import pytest

from annotator.formats import Cue, clean_again, read_cues
from annotator.formats.reading import read_file
from annotator.text.sentences import join_cues

FOLDER = Path(__file__).parent / "reported"
EXPECTED = json.loads((FOLDER / "expected.json").read_text())


def cues_of(name):
    return read_cues(name, (FOLDER / name).read_bytes())


@pytest.mark.parametrize("name", EXPECTED)
def test_each_file_gives_its_cues_and_sentences(name):
    cues = cues_of(name)
    assert [{"start": cue.start, "end": cue.end, "text": cue.text} for cue in cues] == EXPECTED[name]["cues"]
    if "sentences" in EXPECTED[name]:
        assert [sentence.text for sentence in join_cues(cues)] == EXPECTED[name]["sentences"]


@pytest.mark.parametrize("name", EXPECTED)
def test_cleaning_again_changes_nothing(name):
    cues = cues_of(name)
    assert clean_again(name, [Cue(cue.start, cue.end, cue.text, cue.raw, cue.speaker) for cue in cues]) == cues


@pytest.mark.parametrize(("name", "translation"), [("two_languages.srt", "bell"), ("two_languages.ass", "寺庙")])
def test_a_translation_stays_in_the_raw_text_with_a_note(name, translation):
    document = read_file(name, (FOLDER / name).read_bytes())
    assert translation in document.programmes[""][-1].raw
    assert ["two languages" in str(note) for note in document.notes] == [True]
