"""A table of words that can stand for each other, such as PPDB's lexical pairs."""

import csv
import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property
from itertools import chain, islice

from annotator.text.messages import InputError

MAX_PAIRS = 2_000_000
MAX_WORD_LENGTH = 100
PPDB = "|||"
SEPARATORS = (PPDB, "\t", ";", ",", " ")


class Paraphrases:
    """Pairs of single words, each valid both ways round and in any case. `skipped` counts the lines that held none."""

    def __init__(self, pairs: Iterable[tuple[str, str]], name: str = "", skipped: int = 0) -> None:
        self.name, self.skipped = name, skipped
        lowered = ((a.lower(), b.lower()) for a, b in pairs)
        self._lines = sorted({f"{a}\t{b}" if a < b else f"{b}\t{a}" for a, b in lowered if a != b})
        self._others: dict[str, list[str]] = defaultdict(list)
        for line in self._lines:
            first, second = line.split("\t")
            self._others[first].append(second)
            self._others[second].append(first)

    @classmethod
    def from_lines(cls, lines: Iterable[str], name: str) -> "Paraphrases":
        """Read two columns of words, or PPDB's own `[tag] ||| word ||| word ||| features` lines."""
        filled = (line for line in lines if line.strip(" \t\r\n,;"))
        head = list(islice(filled, 100))
        separator = next((s for s in SEPARATORS if 2 * sum(s in line for line in head) >= len(head)), "\t")
        pairs, skipped = [], 0
        for line in chain(head, filled):
            if pair := _pair(line, separator):
                pairs.append(pair)
            else:
                skipped += 1
            if len(pairs) > MAX_PAIRS:
                raise InputError("A paraphrase table can hold at most %(limit)s pairs.", limit=MAX_PAIRS, file=name)
        # PPDB's larger packs are mostly phrases. Any other such file is not a paraphrase table at all.
        if not pairs or (skipped > len(pairs) and separator != PPDB):
            raise InputError(
                "This is not a paraphrase table. Each line must hold two single words parted by a tab or a comma, "
                "or be in PPDB's format.",
                file=name,
            )
        return cls(pairs, name, skipped)

    @property
    def count(self) -> int:
        return len(self._lines)

    @cached_property
    def label(self) -> str:
        """The name and a digest of the pairs, which is the same however the file was saved."""
        return f"{self.name} sha256:{hashlib.sha256(self.as_text().encode()).hexdigest()[:12]}"

    def of(self, word: str) -> Collection[str]:
        return self._others.get(word, ())

    def as_text(self) -> str:
        return "\n".join(self._lines)


def _pair(line: str, separator: str) -> tuple[str, str] | None:
    cells = line.strip().lower().split(separator)
    if separator == PPDB:
        # PPDB 2.0 also lists opposites, and says so in its last field.
        cells = cells[1:3] if cells[-1].strip() != "exclusion" else []
    elif '"' in line and len(line) < csv.field_size_limit():
        cells = next(csv.reader([line.strip().lower()], delimiter=separator, skipinitialspace=True))
    words = [word for cell in cells if (word := cell.strip())]
    if len(words) < 2 or (separator == " " and len(words) > 2):
        return None
    return (words[0], words[1]) if _is_word(words[0]) and _is_word(words[1]) else None


def _is_word(text: str) -> bool:
    return len(text) <= MAX_WORD_LENGTH and " " not in text and text.isprintable()
