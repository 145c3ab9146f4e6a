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


def tidy(sentences: Sequence[str]) -> list[str]:
    """One line each and no empty ones. The word None, typed as a sentence, means what the key for it does."""
    kept = [" ".join(sentence.split()) for sentence in sentences if sentence.strip()]
    if len(kept) > MOST_SENTENCES or any(len(sentence) > LONGEST_SENTENCE for sentence in kept):
        raise InputError(
            "A description may have %(count)s sentences of %(length)s characters each.",
            count=MOST_SENTENCES,
            length=LONGEST_SENTENCE,
        )
    return [] if [sentence.casefold().rstrip(".") for sentence in kept] == ["none"] else kept


def change_from(draft: Sequence[str], sentences: Sequence[str]) -> float:
    """The share of words that differ, from 0 for a draft taken as it is. The end of a sentence counts as a word."""
    before, after = ([word for line in lines for word in (*line.split(), "\n")] for lines in (draft, sentences))
    return 1 - SequenceMatcher(None, before, after).ratio()


def check_links(links: Links, cue: Cue, count: int) -> None:
    spans = [span for sentence in links for span in sentence]
    if len(links) != count or any(len(span) != 2 or not 0 <= span[0] < span[1] <= len(cue.text) for span in spans):
        raise InputError("Links need a list for each sentence, of [start, end] ranges within the caption.")


def draft_for(cue: Cue) -> list[str] | None:
    """The current rewriter's sentences, if it has any and they may be shown."""
    return None if hints_hidden(cue.track) else description_app().draft(cue)
