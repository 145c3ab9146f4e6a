"""Finding the terms in a sentence that a segment could be about."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from classifier.engine.categories import Category
from classifier.engine.parsing import Parse
from classifier.engine.words import Kind, Word

_KATAKANA_NAME = re.compile("[ァ-ヺ][ァ-ヺー・=]{2,}")
_NAMING = re.compile("[」』]?と(?:いう|言う|呼ぶ|呼ばれる|よばれる) ?")
_COMPOUND_KINDS = (Kind.NOUN, Kind.SUFFIX, Kind.PREFIX)
_JOINERS = ("・", "=", "ヶ", "ケ")


class KeyTerm(NamedTuple):
    """A term at code-point offsets. `source` is list, dictionary, suffix, apposition or katakana."""

    text: str
    start: int
    end: int
    source: str


class KeyFinder:
    """`known` adds terms, such as the keys of earlier marks, to the category's own list."""

    def __init__(self, category: Category, known: Iterable[str] = ()) -> None:
        self.category = category
        self._tags = tuple(category.dictionary_tags)
        self._suffixes = tuple(category.suffixes)
        self._terms = {term for term in (*category.terms, *known) if term}
        self._lengths: dict[str, set[int]] = {}
        for term in self._terms:
            self._lengths.setdefault(term[0], set()).add(len(term))

    def find(self, sentence: Parse) -> list[KeyTerm]:
        """Terms in reading order. Where two overlap, the longer is kept."""
        found = list(self._listed(sentence))
        for first, last in _compounds(sentence):
            found.extend(self._in_compound(sentence, first, last))
        kept: list[KeyTerm] = []
        for term in sorted(found, key=lambda term: term.start - term.end):
            if all(term.end <= other.start or other.end <= term.start for other in kept):
                kept.append(term)
        return sorted(kept, key=lambda term: term.start)

    def _listed(self, sentence: Parse) -> Iterator[KeyTerm]:
        text = sentence.text
        for start in sentence.starts:
            for length in self._lengths.get(text[start], ()):
                end = start + length
                if text[start:end] in self._terms and end <= len(text) and _word_ends_at(sentence, end):
                    yield KeyTerm(text[start:end], start, end, "list")

    def _in_compound(self, sentence: Parse, first: int, last: int) -> Iterator[KeyTerm]:
        words, starts, text = sentence.words, sentence.starts, sentence.text

        def term(begin: int, finish: int, source: str) -> KeyTerm:
            start, end = starts[begin], starts[finish] + len(words[finish].text)
            return KeyTerm(text[start:end], start, end, source)

        # In 港町オンフルール the name begins after the paraphrase.
        begin = first
        while begin < last and (words[begin].text in self.category.paraphrases or words[begin].text in _JOINERS):
            begin += 1
        whole = term(begin, last, "")
        named = [index for index in range(begin, last + 1) if words[index].tag.startswith(self._tags)]
        for index in named:
            run_start = index if index - 1 not in named and words[index - 1].text not in _JOINERS else named[0]
            yield term(run_start, index, "dictionary")
        proper = [index for index in range(begin, last + 1) if _may_be_name(words[index])]
        for index in range(begin + 1, last + 1):
            if words[index].text.endswith(self._suffixes) and proper and proper[0] < index:
                yield term(proper[0], index, "suffix")
        if (
            named
            or words[last].text in self.category.paraphrases
            or any("固有名詞-人名" in w.tag for w in words[begin : last + 1])
        ):
            return
        katakana = self.category.katakana and _KATAKANA_NAME.fullmatch(whole.text)
        if self._named_after(sentence, whole) or ((proper or katakana) and self._named_before(sentence, begin, whole)):
            yield whole._replace(source="apposition")
        elif katakana and (begin < last or words[last].tag == "名詞-固有名詞-一般" or not words[last].listed):
            yield whole._replace(source="katakana")

    def _named_after(self, sentence: Parse, term: KeyTerm) -> bool:
        """楢岡と呼ぶ村"""
        naming = _NAMING.match(sentence.text, term.end)
        return naming is not None and any(
            bunsetsu.start == naming.end() and bunsetsu.head.text in self.category.paraphrases
            for bunsetsu in sentence.bunsetsu
        )

    def _named_before(self, sentence: Parse, begin: int, term: KeyTerm) -> bool:
        """港町 オンフルール"""
        before = [word.text for word in sentence.words[max(0, begin - 2) : begin] if word.text not in "、・「"]
        return bool(before) and before[-1] in self.category.paraphrases


def _may_be_name(word: Word) -> bool:
    return "固有名詞" in word.tag or not word.listed or bool(_KATAKANA_NAME.fullmatch(word.text))


def _word_ends_at(sentence: Parse, end: int) -> bool:
    return any(start + len(word.text) == end for word, start in zip(sentence.words, sentence.starts, strict=True))


def _compounds(sentence: Parse) -> Iterator[tuple[int, int]]:
    """The first and last word of each unbroken run of nouns."""
    first, last, end = -1, -1, 0
    for index, (word, start) in enumerate(zip(sentence.words, sentence.starts, strict=True)):
        nominal = (word.kind in _COMPOUND_KINDS and word.tag != "名詞-数詞") or (first >= 0 and word.tag == "名詞-数詞")
        if first >= 0 and (start > end or not (nominal or word.text in _JOINERS)):
            yield first, last
            first = -1
        if nominal:
            first, last = (index if first < 0 else first), index
        end = start + len(word.text)
    if first >= 0:
        yield first, last
