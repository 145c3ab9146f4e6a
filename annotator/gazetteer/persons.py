"""A person's full name, where a passage gives a part of it and the programme the whole."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise

from annotator.gazetteer.subjects import Subject, plain
from annotator.gazetteer.words import Line, normal, words_of

_TITLE = re.compile("(?<=.) ?(?:さん|さま|様|くん|ちゃん|先生)$|(?<=..)[氏公]$")
_DOTTED = re.compile("[ァ-ヺー]{2,}(?:[・=][ァ-ヺー]+)+")
_KANJI = re.compile("[\u3400-\u9fff々]+")


def is_partial(name: str) -> bool:
    """A family name, a given name or a nickname: 山田 and 花子, but neither 山田花子 nor 空海."""
    if _DOTTED.fullmatch(name) or " " in name:
        return False
    words = words_of(name)
    if len(words) == 1 and words[0].tag.endswith("人名,一般") and _KANJI.fullmatch(name):
        return False
    return len(words) < 2 or len(name) < 3 or not (words[0].is_proper or len(name) > 3) or not _KANJI.search(name)


def _full_names(text: str) -> Iterator[tuple[str, list[str]]]:
    """Each with its parts."""
    for dotted in _DOTTED.findall(text):
        yield dotted, re.split("[・=]", dotted)
    words = words_of(text)
    for family, given in pairwise(words):
        if family.tag.endswith("人名,姓") and given.is_person and not given.tag.endswith("姓"):
            parts = [text[word.start : word.end] for word in (family, given)]
            yield "".join(parts), parts


class Cast:
    def __init__(self, lines: Sequence[Line]) -> None:
        self._lines = lines

    @cached_property
    def _texts(self) -> list[tuple[str, str]]:
        return [(text, plain(text)) for text in (normal(line.text) for line in self._lines)]

    def _with_part(self, part: str) -> set[str]:
        holding = (text for text, letters in self._texts if part in letters)
        return {name for text in holding for name, parts in _full_names(text) if part in map(plain, parts)}

    def person(self, key: str) -> Subject:
        name = _TITLE.sub("", key)
        if not is_partial(name):
            return Subject(name.replace(" ", "") if _KANJI.search(name) else name)
        # With two of the family in the programme, a family name is neither's.
        full = self._with_part(plain(name))
        return Subject(min(full)) if len(full) == 1 else Subject(name, ambiguous=True)
