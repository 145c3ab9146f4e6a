"""Runs of nouns, cut into the pieces that could each be one name.

UniDic lacks most temples, halls and foreign towns, and cuts them into whatever words it has (最/誓/寺). So a run takes
in any kanji and katakana, whatever their tags, and a stretch of katakana is one unit.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from classifier.engine.categories import Category
from classifier.engine.parsing import Parse
from classifier.engine.words import Word, WordClass

KANJI = "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003134f々"
_COMPASS = re.compile("[東西南北]{1,2}|中央")
LETTERS = re.compile(r"\w+")
_NAME_SCRIPT = re.compile(f"[{KANJI}ァ-ヺー]+")
_KATAKANA = re.compile("[ァ-ヴ][ァ-ヴー]*")
_NOMINAL_KINDS = (WordClass.NOUN, WordClass.SUFFIX, WordClass.PREFIX)
_JOINERS = frozenset(("ヶ", "ケ", "ノ", "之"))
_DOTS = frozenset("・=")


class Unit(NamedTuple):
    """One word, or the words of one stretch of katakana."""

    text: str
    start: int
    end: int
    words: tuple[Word, ...]

    @property
    def kind(self) -> WordClass:
        return self.words[0].kind

    @property
    def is_katakana(self) -> bool:
        return len(self.text) > 1 and _KATAKANA.match(self.text) is not None

    @property
    def is_dotted(self) -> bool:
        return not _DOTS.isdisjoint(self.text)

    @property
    def is_odd(self) -> bool:
        """Whether it is no everyday word. The dictionary cuts a name that it lacks into scraps: ムイ/ネー."""
        words = self.words
        scraps = len(words) > 1 and (all(len(word.text) < 3 for word in words) or self.is_dotted)
        return scraps or any("固有名詞" in word.tag or not word.listed for word in words)

    def tagged(self, beginnings: str | tuple[str, ...]) -> bool:
        return any(word.tag.startswith(beginnings) for word in self.words)


Piece = list[Unit]


def text_of(piece: Piece) -> str:
    return "".join(unit.text for unit in piece)


def compounds_in(sentence: Parse) -> list[range]:
    """The stretches of words that may hold runs, whatever the category: nouns with at most a dot between them."""
    if sentence.compounds is None:
        found: list[range] = []
        words, end = sentence.words, -1
        for index, is_nominal in enumerate(map(_is_nominal_alone, words)):
            if is_nominal or (is_nominal is None and _is_nominal(words, index)):
                start = sentence.starts[index]
                goes_on = found and (start == end or sentence.text[end] in _DOTS)
                found.append(range(found.pop().start if goes_on else index, index + 1))
                end = start + len(words[index].text)
        sentence.compounds = found
    return sentence.compounds


def pieces(sentence: Parse, compound: range, category: Category) -> Iterator[Piece]:
    """A run may hold an address (長野県|上田市), or what a thing is and then its name (藩校|明倫館)."""
    for run in _runs(sentence, compound, category):
        first = 0
        for index in range(1, len(run)):
            if _begins_anew(run[first:index], run[index : index + 8], category):
                yield run[first:index]
                first = index
        yield run[first:]


def _runs(sentence: Parse, compound: range, category: Category) -> Iterator[Piece]:
    run: Piece = []
    for index in compound:
        if not _is_nominal(sentence.words, index):
            continue
        word, start = sentence.words[index], sentence.starts[index]
        unit = Unit(word.text, start, start + len(word.text), (word,))
        gap = sentence.text[run[-1].end : start] if run else ""
        if run and _is_one_word(run[-1], gap.strip() if gap[:1] in _DOTS else gap, unit, category):
            before = run.pop()
            unit = Unit(sentence.text[before.start : unit.end], before.start, unit.end, (*before.words, word))
        elif gap:
            yield from _trimmed(run)
            run = []
        run.append(unit)
    yield from _trimmed(run)


def _trimmed(run: Piece) -> Iterator[Piece]:
    kept = [index for index, unit in enumerate(run) if unit.text not in _JOINERS]
    if kept:
        yield run[kept[0] : kept[-1] + 1]


def _is_nominal(words: list[Word], index: int) -> bool:
    if (alone := _is_nominal_alone(words[index])) is not None:
        return alone
    return index + 1 < len(words) and bool(_NAME_SCRIPT.match(words[index + 1].text))


@lru_cache(maxsize=200_000)
def _is_nominal_alone(word: Word) -> bool | None:
    """None where it depends on the next word."""
    if word.tag == "代名詞" or not LETTERS.fullmatch(word.text):
        return False
    if word.kind in _NOMINAL_KINDS or word.text in _JOINERS:
        return not word.form
    # A kanji that is tagged as the stem of a verb or an adjective, with nothing to complete it, is part of a name.
    return None if word.kind is not WordClass.ADVERB and _NAME_SCRIPT.fullmatch(word.text) else False


def _is_one_word(before: Unit, gap: str, unit: Unit, category: Category) -> bool:
    if gap not in ("", *_DOTS) or not (_KATAKANA.fullmatch(before.words[-1].text) and _KATAKANA.fullmatch(unit.text)):
        return False
    is_country = before.words[-1].tag.endswith("地名-国") and len(before.text) > 2
    return not (before.text in category.paraphrases or (is_country and (gap or unit.is_odd)))


def _begins_anew(piece: Piece, rest: Piece, category: Category) -> bool:
    before, unit, so_far, left = piece[-1], rest[0], text_of(piece[-4:]), text_of(rest)
    if unit.text in _JOINERS or before.text in _JOINERS or unit.text in category.titles:
        return False
    if len(piece) > 1 and piece[-2].text.isdigit():
        return not unit.text.isdigit() and unit.kind is not WordClass.SUFFIX  # after the 年 of 16年
    if before.kind is WordClass.PREFIX or unit.kind is WordClass.SUFFIX or left in category.suffixes:
        return False
    if len(left) < 2 or left in category.paraphrases or _ends_in_kind(so_far + unit.text, len(unit.text), category):
        return False
    if len(piece) > 1 and (before.text in category.titles or before.text in category.divisions):
        return unit.text != "立"
    if before.text == "北海道" or before.words[-1].tag.endswith("地名-国"):
        return unit.is_odd
    if _ends_in_kind(so_far, 1, category) or (len(before.text) > 1 and before.tagged("名詞-普通名詞-副詞可能")):
        return True
    if so_far in category.paraphrases and unit.is_odd and (category.titles or len(unit.text) > 1):
        return True
    if before.is_odd or _COMPASS.fullmatch(before.text):
        # A place before a person says where they are from: 会津 山本覚馬.
        return bool(category.titles) and before.tagged("名詞-固有名詞-地名") and unit.tagged("名詞-固有名詞-人名-姓")
    is_phrase = len(before.text) > 1 or (before.kind is WordClass.SUFFIX and len(piece) > 1)
    if unit.is_katakana:
        return is_phrase
    return is_phrase and unit.tagged(tuple(category.dictionary_tags))


def _ends_in_kind(text: str, longer_than: int, category: Category) -> bool:
    """Whether the text ends in a paraphrase, such as 宿場町, of more than so many characters."""
    return any(text[-size:] in category.paraphrases for size in range(longer_than + 1, min(len(text), 10) + 1))
