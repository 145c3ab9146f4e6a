"""Captions as they come: empty, not English, or far longer than anything that a rewriter learnt from."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from annotator.text.messages import Message
from rewriter.engine.interface import Rewrite, WordSource

MAX_CHARACTERS = 10_000
MAX_PART = 300

# A short or capitalised word before a full stop may be an abbreviation, as in "Mr. Smith" and "St. Louis".
_SENTENCE_END = re.compile(r"(?:(?<=[a-z]{4})|(?<=\b[a-z]{3})|(?<=\b(?:it|up|on|in|go)))[.!?]+[\"”']?\s+(?=[A-Z])")
_CUTS = [
    re.compile(cut) for cut in (r"[.!?;]\s+", r"(?<! and)\s+(?=(?:and )?then\s)", r"\s+(?=and\s)", r",\s+", r"\s+")
]

_ENGLISH = re.compile(
    r"the|an?|and|is|are|was|were|of|to|with|on|at|by|for|from|into|his|her|their|s?he|they|it|we|while"
)
# Common in French, Spanish, Portuguese, Italian, German or Dutch, and no words of English.
_FOREIGN = re.compile(
    r"le|la|les|un|une|des|du|et|est|dans|sur|avec|il|elle|ils|sont|el|los|las|una|y|en|con|por|del|se|su|está|de|um|uma"
    r"|em|com|na|da|os|uno|di|che|è|nel|sul|gli|der|das|ein|eine[nmr]?|und|ist|mit|auf|dem|im|sie|zu|een|het|op|zijn"
)


class Part(NamedTuple):
    """A stretch of one caption, which starts at `offset`."""

    index_in_batch: int
    offset: int
    text: str
    action: str


def refusal(caption: str) -> Message | None:
    """Why no rewriter should be given this caption, if there is a reason."""
    if len(caption) > MAX_CHARACTERS:
        return Message("The caption has over %(limit)s characters, so it was not rewritten.", {"limit": MAX_CHARACTERS})
    letters = [character for character in caption if character.isalpha()]
    if not letters:
        return Message("The caption has no words.")
    latin = sum(letter.isascii() or "LATIN" in unicodedata.name(letter, "") for letter in letters)
    # A capital inside a sentence marks a name, such as Le Mans.
    words = re.findall(r"\w+", caption.lower() if caption.isupper() else caption[0].lower() + caption[1:])
    foreign, english = (sum(bool(language.fullmatch(word)) for word in words) for language in (_FOREIGN, _ENGLISH))
    if latin < len(letters) / 2 or foreign >= 2 + english:
        return Message("The caption does not look like English, so it was not rewritten.")
    return None


def rewrite_safely(
    captions: Sequence[str],
    rewrite_parts: Callable[[list[Part]], Sequence[Rewrite]],
    actions: Sequence[str] | None = None,
) -> list[Rewrite]:
    """Pass on only short stretches of English, one sentence each, and put each caption's rewrites together again."""
    rewrites = []
    parts = []
    for index, caption in enumerate(captions):
        if reason := refusal(caption):
            rewrites.append(Rewrite([], 0.0, notes=[reason]))
            continue
        spans = list(_sentences(caption))
        pieces = [piece for span in spans for piece in _pieces(caption, *span)]
        action = actions[index] if actions else ""
        parts += [Part(index, start, caption[start:end], action) for start, end in pieces if caption[start:end].strip()]
        cut = Message("The caption is very long, so it was rewritten in %(count)s parts.", {"count": len(pieces)})
        rewrites.append(Rewrite([], 1.0, notes=[cut] if len(pieces) > len(spans) else []))
    for part, rewrite in zip(parts, rewrite_parts(parts) if parts else (), strict=True):
        rewrites[part.index_in_batch] = _extended(rewrites[part.index_in_batch], rewrite, part.offset)
    return rewrites


def longest_rewrite(source_tokens: int) -> int:
    """Where a search gives up. Repeating a long subject can make a rewrite over twice as long as its caption."""
    return 3 * source_tokens + 10


def with_full_stop(sentence: str) -> str:
    return sentence if re.search(r"[.!?][\"”]?$", sentence) else sentence + "."


def unfinished() -> Message:
    """The note for a rewrite that a search had to stop."""
    return Message("The model did not finish this rewrite, so its end may be missing or repeated.")


def _sentences(caption: str) -> Iterator[tuple[int, int]]:
    ends = [match.end() for match in _SENTENCE_END.finditer(caption)]
    return zip([0, *ends], [*ends, len(caption)], strict=True)


def _pieces(caption: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Cut at the strongest break that leaves a piece of a useful length."""
    while len(caption[start:end].rstrip()) > MAX_PART:
        limit = start + MAX_PART
        breaks = ([match.end() for match in cut.finditer(caption, start + MAX_PART // 4, limit)] for cut in _CUTS)
        stop = next((found[-1] for found in breaks if found), limit)
        yield start, stop
        start = stop
    yield start, end


def _extended(whole: Rewrite, part: Rewrite, offset: int) -> Rewrite:
    def moved(source: WordSource) -> WordSource:
        span = source.caption_span and (source.caption_span[0] + offset, source.caption_span[1] + offset)
        return replace(source, sentence=source.sentence + len(whole.sentences), caption_span=span)

    return Rewrite(
        whole.sentences + part.sentences,
        whole.confidence * part.confidence,
        None if part.sources is None else [*(whole.sources or ()), *map(moved, part.sources)],
        whole.notes + [note for note in part.notes if note not in whole.notes],
    )
