"""Text as the words that the index holds: Japanese in its dictionary form, English as stems. Needs no Django."""

import re
import threading
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import Stemmer

from annotator.text.japanese import JAPANESE, new_tagger

# Consecutive words. A query's term has several when the tagger can read it in more than one way.
Phrase = tuple[str, ...]

WORD = re.compile(r"[^\W\d_]+|\d+")
LONGEST_WORD = 60
READINGS_TRIED, READINGS_KEPT = 16, 4

_per_thread = threading.local()


class _Cache(dict[str, str]):
    """Twice as quick as `lru_cache`, which an import of millions of words notices."""

    def __init__(self, compute: Callable[[str], str]) -> None:
        self.compute = compute

    def __missing__(self, key: str) -> str:
        if len(self) > 200_000:
            self.clear()
        value = self[key] = self.compute(key)
        return value


def _tagger() -> Any:
    """Prints a line for each word: as it is written, a tab, and its dictionary form if it has one."""
    if not hasattr(_per_thread, "tagger"):
        _per_thread.tagger = new_tagger('-O "" -F "%m\t%f[10]\n" -U "%m\n" -E "\n"')
    return _per_thread.tagger


def _stem(word: str) -> str:
    if not word.isascii() and not JAPANESE.search(word):
        letters = unicodedata.normalize("NFD", word)
        word = unicodedata.normalize("NFC", "".join(one for one in letters if not unicodedata.combining(one)))
    return Stemmer.Stemmer("english", 0).stemWord(word[:LONGEST_WORD])


def _words_of(piece: str) -> str:
    """Each word of a tagger's line or of a run of letters, with a space after it."""
    written, _, dictionary_form = piece.partition("\t")
    words = WORD.findall(unicodedata.normalize("NFKC", dictionary_form or written).casefold())
    return "".join(f"{_stem(word)} " for word in words)


_words = _Cache(_words_of)


def _pieces(text: str) -> list[str]:
    return _tagger().parse(text).split("\n") if not text.isascii() and JAPANESE.search(text) else text.split()


def tokenise(texts: Iterable[str]) -> list[str]:
    """Each text's words, with a space on each side of every one, so that a phrase is a substring."""
    look_up = _words.__getitem__
    return [" " + "".join(map(look_up, _pieces(unicodedata.normalize("NFKC", text)))) for text in texts]


def readings(term: str) -> list[Phrase]:
    """The phrases that a term may be indexed as. Alone, 歩き is a noun; in a sentence it is more often 歩く."""
    term = unicodedata.normalize("NFKC", term)
    analyses = [_pieces(term)]
    if JAPANESE.search(term):
        analyses += [analysis.split("\n") for analysis in _tagger().nbest(term, READINGS_TRIED).split("\n\n")]
    phrases = dict.fromkeys(tuple("".join(_words[piece] for piece in pieces).split()) for pieces in analyses)
    return [phrase for phrase in phrases if phrase][:READINGS_KEPT]


def _located_words(text: str) -> Iterator[tuple[str, int, int]]:
    position = 0
    for piece in _pieces(text) if JAPANESE.search(text) else [text.replace("\t", " ")]:
        written, _, dictionary_form = piece.partition("\t")
        start = max(text.find(written, position), position)
        position = start + len(written)
        if dictionary_form:
            yield from ((word, start, position) for word in _words[piece].split())
        else:
            for run in WORD.finditer(written):
                for word in _words[run[0]].split():
                    yield word, start + run.start(), start + run.end()


def highlights(text: str, phrases: Iterable[Phrase]) -> list[tuple[int, int]]:
    """Where the phrases stand in the text, as code-point ranges in order and without overlaps."""
    located = list(_located_words(text))
    words = tuple(word for word, _, _ in located)
    found = sorted(
        (located[first][1], located[first + len(phrase) - 1][2])
        for phrase in phrases
        for first, word in enumerate(words)
        if word == phrase[0] and words[first : first + len(phrase)] == phrase
    )
    merged: list[tuple[int, int]] = []
    for start, end in found:
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged
