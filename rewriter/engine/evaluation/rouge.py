"""ROUGE-L F1 between two sentences, tokenised as the `rouge-score` package does without its stemmer."""

import re
from collections.abc import Sequence

from annotator.text.progress import SILENT, Progress

TOKEN = re.compile(r"[a-z0-9]+")


def common_subsequence_length(first: Sequence[str], second: Sequence[str]) -> int:
    """The usual table, with each row packed into the bits of one integer (Crochemore and others, 2001)."""
    places: dict[str, int] = {}
    for position, word in enumerate(first):
        places[word] = places.get(word, 0) | 1 << position
    row = everything = (1 << len(first)) - 1
    for word in second:
        matches = row & places.get(word, 0)
        row = ((row + matches) | (row - matches)) & everything
    return len(first) - row.bit_count()


def rouge_l(reference: str, candidate: str) -> float:
    first, second = TOKEN.findall(reference.lower()), TOKEN.findall(candidate.lower())
    if not first or not second:
        return 0.0
    return 2 * common_subsequence_length(first, second) / (len(first) + len(second))


class Rouge:
    name = "rouge"

    @property
    def resources(self) -> dict[str, str | None]:
        return {}

    def similarities(self, pairs: Sequence[tuple[str, str]], progress: Progress = SILENT) -> list[float]:
        return [rouge_l(reference, candidate) for reference, candidate in pairs]
