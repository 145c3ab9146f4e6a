"""What a description must be, and its draft."""

from collections.abc import Sequence
from difflib import SequenceMatcher

from annotator.corpus.models import Cue
from annotator.labelling.queues import hints_hidden
from annotator.runs.interface import description_app
from annotator.text.messages import InputError

MOST_SENTENCES = 50
LONGEST_SENTENCE = 1000

Links = list[list[list[int]]]


def is_sentence(line: str) -> bool:
    return bool(line.strip()) and line.strip().casefold().rstrip(".") != "none"


def tidy(sentences: Sequence[str]) -> list[str]:
    """One line each and no empty ones. The word None is no sentence: alone, it means what the key for it does."""
    kept = [" ".join(sentence.split()) for sentence in sentences if is_sentence(sentence)]
    if len(kept) > MOST_SENTENCES or any(len(sentence) > LONGEST_SENTENCE for sentence in kept):
        raise InputError(
            "A description may have %(count)s sentences of %(length)s characters each.",
            count=MOST_SENTENCES,
            length=LONGEST_SENTENCE,
        )
    return kept


def change_from(draft: Sequence[str], sentences: Sequence[str]) -> float:
    """The share of words that differ, from 0 for a draft taken as it is. The end of a sentence counts as a word."""
    before, after = ([word for line in lines for word in (*line.split(), "\n")] for lines in (draft, sentences))
    return 1 - SequenceMatcher(None, before, after).ratio()


def checked_links(links: Sequence[list[list[int]] | None] | None, cue: Cue, lines: Sequence[str]) -> Links | None:
    """The links of those lines that are sentences. Where one has None, the proposed links stand in."""
    if links is None:
        return None
    if len(links) == len(lines):
        links = [spans for spans, line in zip(links, lines, strict=True) if is_sentence(line)]
    sentences, given = tidy(lines), [span for spans in links for span in spans or ()]
    if len(links) != len(sentences) or any(len(one) != 2 or not 0 <= one[0] < one[1] <= len(cue.text) for one in given):
        raise InputError("Links need a list for each sentence, of [start, end] ranges within the caption.")
    return [
        list(map(list, description_app().word_links(cue.text, sentence))) if spans is None else spans
        for spans, sentence in zip(links, sentences, strict=True)
    ]


def draft_for(cue: Cue) -> list[str] | None:
    """The current rewriter's sentences, if it has any and they may be shown."""
    return None if hints_hidden(cue.track) else description_app().draft(cue)
