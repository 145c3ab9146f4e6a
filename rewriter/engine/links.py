"""Link each word of a description to the caption word that it came from. Needs no parser."""

import heapq
import re
from collections import defaultdict
from collections.abc import Sequence
from difflib import get_close_matches
from functools import lru_cache

from rewriter.engine import english
from rewriter.engine.interface import WordSource
from rewriter.engine.rules import lexicon

WORD = re.compile(r"[^\W_]+")
# Rewriting adds these words, so they are linked only as part of a longer stretch.
ADDED = frozenset({"a", "an", "the", "is", "are", "am", "do", "does", "s", "t"})
# A word that a long caption repeats is looked for only nearby.
MAX_CANDIDATES = 8
JUMP, STEP, REUSE = 1.0, 0.01, 0.3


def link_words(caption: str, sentences: Sequence[str]) -> list[WordSource]:
    """One source for each word of each sentence. Words link across tense, number, pronoun case and a typo."""
    tokens = list(WORD.finditer(caption))
    places = defaultdict(list)
    for place, token in enumerate(tokens):
        for form in forms_of(token[0].lower()):
            places[form].append(place)

    sources = []
    used: set[int] = set()
    for number, sentence in enumerate(sentences):
        words = list(WORD.finditer(sentence))
        cursor = max(used, default=-1)
        path = _best_path([_candidates(word[0].lower(), places, cursor) for word in words], used, cursor)
        for position, word in enumerate(words):
            index = path.get(position)
            if index is not None and word[0].lower() in ADDED and not _has_neighbour(path, position):
                index = None
            sources.append(WordSource(number, word.span(), None if index is None else tokens[index].span()))
            used |= set() if index is None else {index}
    return sources


def caption_spans(caption: str, sentences: Sequence[str]) -> list[list[tuple[int, int]]]:
    """For each sentence, the stretches of the caption that it came from, with neighbouring words joined."""
    spans: list[list[tuple[int, int]]] = [[] for _ in sentences]
    linked = {
        (source.sentence, source.caption_span) for source in link_words(caption, sentences) if source.caption_span
    }
    for number, (start, end) in sorted(linked):
        if spans[number] and not WORD.search(caption, spans[number][-1][1], start):
            start = spans[number].pop()[0]
        spans[number].append((start, end))
    return spans


@lru_cache(maxsize=50_000)
def forms_of(word: str) -> frozenset[str]:
    lemmas = [lemma for found in english.dictionary().getAllLemmas(word).values() for lemma in found]
    stems = [] if lemmas or len(word) < 5 else [re.sub(r"(e?s|ed|ing|e)$", "", word)]
    return frozenset([word, lexicon.NOMINATIVE.get(word, word), *lemmas, *stems])


def _candidates(word: str, places: dict[str, list[int]], cursor: int) -> list[int]:
    forms = [form for form in forms_of(word) if form in places]
    if not forms and len(word) > 3:
        forms = get_close_matches(word, places, n=1, cutoff=0.8)
    found = sorted({index for form in forms for index in places[form]})
    return heapq.nsmallest(MAX_CANDIDATES, found, key=lambda index: abs(index - cursor))


def _best_path(candidates: Sequence[list[int]], used: set[int], cursor: int) -> dict[int, int]:
    """Choose among each word's candidates by Viterbi search, for few jumps and for words that are not yet linked."""
    paths: dict[int, tuple[float, dict[int, int]]] = {cursor: (0.0, {})}
    for position, indices in enumerate(candidates):
        extended = {}
        for index in indices:
            last = min(paths, key=lambda last: paths[last][0] + _move_cost(last, index))
            cost = paths[last][0] + _move_cost(last, index) + REUSE * (index in used)
            extended[index] = (cost, paths[last][1] | {position: index})
        paths = extended or paths
    return min(paths.values(), key=lambda path: path[0])[1]


def _move_cost(last: int, index: int) -> float:
    if index == last + 1:
        return 0.0
    return JUMP + STEP * abs(index - last) + (REUSE if index <= last else 0.0)


def _has_neighbour(path: dict[int, int], position: int) -> bool:
    return any(path.get(position + step) == path[position] + step for step in (-1, 1))
