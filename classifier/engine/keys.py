"""Finding the terms in a sentence that a segment could be about."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from classifier.engine.categories import Category
from classifier.engine.parsing import Parse
from classifier.engine.words import Kind, Word

_KATAKANA_NAME = re.compile("[ァ-ヺ][ァ-ヺー・=]{2,}")
_KATAKANA_START = re.compile("[ァ-ヺ・]")
_NAMING = re.compile("[」』]?と(?:いう|言う|呼ぶ|呼ばれる|よばれる) ?")
_COMPOUND_KINDS = (Kind.NOUN, Kind.SUFFIX, Kind.PREFIX)
_JOINERS = frozenset(("・", "=", "ヶ", "ケ"))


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
        self._lone_tags = tuple(category.lone_tags)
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

    def ranked(self, sentence: Parse) -> list[str]:
        """The distinct terms, with those that the sentence is likeliest to be about first."""
        terms = sorted(self.find(sentence), key=lambda term: -prominence(sentence, term))
        return list(dict.fromkeys(term.text for term in terms))

    def _listed(self, sentence: Parse) -> Iterator[KeyTerm]:
        text = sentence.text
        for start in sentence.starts:
            for length in self._lengths.get(text[start], ()):
                end = start + length
                if text[start:end] in self._terms and _word_ends_at(sentence, end):
                    yield KeyTerm(text[start:end], start, end, "list")

    def _in_compound(self, sentence: Parse, first: int, last: int) -> Iterator[KeyTerm]:
        words, paraphrases = sentence.words, self.category.paraphrases
        # In 港町ナザレ the name begins after the paraphrase.
        while first < last and words[first].text in paraphrases:
            if len(words[first].text) == 1 and not _KATAKANA_START.match(words[first + 1].text):
                break
            first += 1 + (first + 1 < last and words[first + 1].text in _JOINERS)

        def term(begin: int, end: int, source: str) -> KeyTerm:
            start, stop = sentence.starts[begin], sentence.starts[end] + len(words[end].text)
            return KeyTerm(sentence.text[start:stop], start, stop, source)

        # Where the dictionary knows nothing of the category, as with dishes, any noun may begin a name.
        name_from, run_from, found = -1 if self._tags else first, -1, False
        for index in range(first, last + 1):
            word = words[index]
            if word.tag.startswith(self._tags):
                run_from, found = (index if run_from < 0 else run_from), True
                yield term(run_from, index, "dictionary")
            elif word.text not in _JOINERS:
                run_from = -1
            if (
                name_from >= 0
                and word.text.endswith(self._suffixes)
                and (index > name_from or word.text not in self.category.suffixes)
            ):
                found = True
                yield term(name_from, index, "suffix")
            if name_from < 0 and _may_be_name(word):
                name_from = index
        if found or words[last].tag == "代名詞" or (first == last and words[last].text in paraphrases):
            return
        whole = term(first, last, "apposition")
        if self._named_after(sentence, whole):
            yield whole
        elif name_from < 0:
            if words[last].text in self.category.suffixes and self._defined(sentence, whole):
                yield whole._replace(source="suffix")
        elif self._named_before(sentence, first) or self._defined(sentence, whole):
            yield whole
        elif first == last and words[last].tag.startswith(self._lone_tags):
            yield whole._replace(source="dictionary")
        elif self.category.katakana and _KATAKANA_NAME.fullmatch(whole.text):
            unknown = first < last or not words[last].listed or words[last].tag == "名詞-固有名詞-一般"
            if unknown and not any("人名" in word.tag or "地名" in word.tag for word in words[first : last + 1]):
                yield whole._replace(source="katakana")

    def _named_after(self, sentence: Parse, term: KeyTerm) -> bool:
        """伊根と呼ぶ村"""
        naming = _NAMING.match(sentence.text, term.end)
        return naming is not None and any(
            bunsetsu.start == naming.end() and self._is_kind(bunsetsu.head) for bunsetsu in sentence.bunsetsu
        )

    def _named_before(self, sentence: Parse, first: int) -> bool:
        """港町 ナザレ"""
        before = [word for word in sentence.words[max(0, first - 2) : first] if word.text not in "、・「"]
        return bool(before) and self._is_kind(before[-1])

    def _defined(self, sentence: Parse, term: KeyTerm) -> bool:
        """ナザレは古い港町です"""
        return sentence.text.startswith(("は", "」は"), term.end) and self._is_kind(sentence.bunsetsu[-1].head)

    def _is_kind(self, word: Word) -> bool:
        return word.text in self.category.paraphrases and word.tag != "代名詞" and word.text != "ところ"


def prominence(sentence: Parse, term: KeyTerm) -> int:
    """2 for the topic or a closing noun, 0 for a mere modifier, and 1 for the rest."""
    rest = sentence.text[term.end :].lstrip("」』 ")
    if not rest.strip("。") or rest.startswith(("は", "とは", "という", "です", "と呼")):
        return 2
    return 1 if rest.startswith(("が", "も", "に", "で", "を", "へ", "と")) else 0


def _may_be_name(word: Word) -> bool:
    return "固有名詞" in word.tag or not word.listed or bool(_KATAKANA_NAME.fullmatch(word.text))


def _word_ends_at(sentence: Parse, end: int) -> bool:
    return any(start + len(word.text) == end for word, start in zip(sentence.words, sentence.starts, strict=True))


def _compounds(sentence: Parse) -> Iterator[tuple[int, int]]:
    """The first and last word of each unbroken run of nouns."""
    first, last, end = -1, -1, 0
    for index, (word, start) in enumerate(zip(sentence.words, sentence.starts, strict=True)):
        nominal = word.kind in _COMPOUND_KINDS
        if first >= 0 and (start > end or not (nominal or word.text in _JOINERS)):
            yield first, last
            first = -1
        if nominal:
            first, last = (index if first < 0 else first), index
        end = start + len(word.text)
    if first >= 0:
        yield first, last
