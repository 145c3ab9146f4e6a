"""A programme's sentences as the tagger's words."""

import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple, Protocol

from annotator.text.japanese import tagged

_FIELDS_IF_UNKNOWN = 6


class Line(Protocol):
    """A sentence, read from a file or stored. `readings` are words as written, each with its kana."""

    @property
    def text(self) -> str: ...
    @property
    def start(self) -> float | None: ...
    @property
    def narration(self) -> bool: ...
    @property
    def readings(self) -> Sequence[Sequence[str]]: ...


class Word(NamedTuple):
    """`tag` is UniDic's four levels, with commas between."""

    start: int
    end: int
    tag: str
    is_unknown: bool

    @property
    def is_place(self) -> bool:
        return ",地名" in self.tag

    @property
    def is_person(self) -> bool:
        return ",人名" in self.tag

    @property
    def is_proper(self) -> bool:
        return "固有名詞" in self.tag

    @property
    def is_noun(self) -> bool:
        return self.tag.startswith(("名詞", "接尾辞,名詞的"))


def normal(text: str) -> str:
    return unicodedata.normalize("NFKC", text).replace("\0", " ")


@lru_cache(maxsize=200_000)
def _read(line: str) -> tuple[str, str, bool]:
    written, _, features = line.partition("\t")
    fields = features.split(",")
    return written, ",".join(fields[:4]), len(fields) <= _FIELDS_IF_UNKNOWN


def words_of(text: str) -> list[Word]:
    words, end = [], 0
    for written, tag, is_unknown in map(_read, tagged(text)):
        start = text.index(written, end)
        words.append(Word(start, end := start + len(written), tag, is_unknown))
    return words
