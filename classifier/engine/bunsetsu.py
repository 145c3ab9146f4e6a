"""Grouping words into bunsetsu: one content word or compound, and the function words that follow it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from classifier.engine.words import PUNCTUATION, Word, WordClass

# Phrases that act as one function word although they hold a verb or a noun.
_COMPOUND_FUNCTION = re.compile(
    "と[い言]う|といった|として|とともに|について|において|における|によって|による(?!と)|にとって"
    "|に[対関]して|に[対関]する|かも[し知]れ|こと(?:[がもは](?:でき|出来|あ[るりれっ])|にな[るりっ])|[ばは]な[らり](?=な|ま|ぬ)"
)
_COMPOUND_STARTS = frozenset(("と", "に", "か", "こと", "ば", "は"))
LIST_CONJUNCTIONS = frozenset(("および", "及び", "または", "又は", "あるいは", "もしくは", "ならびに", "かつ"))
_EXISTENCE = frozenset(("ある", "ない", "ござる", "無い"))
_LIGHT_VERBS = frozenset(("する", "できる", "出来る", "いたす", "いただく", "くださる", "下さる"))
_FUNCTION_KINDS = (WordClass.PARTICLE, WordClass.AUXILIARY)
_NOMINAL_KINDS = (WordClass.NOUN, WordClass.SUFFIX, WordClass.ADJECTIVAL_NOUN)


@dataclass(slots=True)
class Bunsetsu:
    start: int
    end: int
    head: Word  # The last word of the content, which is the head of a Japanese compound.
    head_start: int
    functions: tuple[Word, ...]
    pause: bool  # A comma follows, or the space that captions write for one.
    parent: int = -1


def make_bunsetsu(words: Sequence[Word], starts: Sequence[int], pause: bool) -> Bunsetsu:
    head = -1
    functions: list[Word] = []
    for index, word in enumerate(words):
        if word.kind in PUNCTUATION:
            continue
        light = word.base in _LIGHT_VERBS or (word.kind is WordClass.SUFFIX and word.form)
        if head >= 0 and (
            functions or light or word.kind in _FUNCTION_KINDS or word.text in LIST_CONJUNCTIONS or word.text == "こと"
        ):
            functions.append(word)
        else:
            head = index
    last = words[-1]
    pause = pause or last.kind is WordClass.COMMA
    return Bunsetsu(starts[0], starts[-1] + len(last.text), words[head], starts[head], tuple(functions), pause)


def chunk(text: str, words: Sequence[Word], starts: Sequence[int]) -> list[Bunsetsu]:
    found = []
    first, glued_until, has_content = 0, 0, False
    for index, word in enumerate(words):
        start = starts[index]
        may_begin = word.text in _COMPOUND_STARTS and (word.text != "こと" or words[index - 1].form)
        if may_begin and (compound := _COMPOUND_FUNCTION.match(text, start)):
            glued_until = compound.end()
        if has_content and start >= glued_until:
            spaced = start > starts[index - 1] + len(words[index - 1].text)
            if _begins_bunsetsu(words, index, spaced):
                found.append(make_bunsetsu(words[first:index], starts[first:index], spaced))
                first, has_content = index, False
        has_content = has_content or word.kind not in PUNCTUATION
    if words:
        found.append(make_bunsetsu(words[first:], starts[first:], False))
    return found


def _begins_bunsetsu(words: Sequence[Word], index: int, spaced: bool) -> bool:
    word, before = words[index], words[index - 1]
    kind = word.kind
    if kind in _FUNCTION_KINDS or kind is WordClass.COMMA or kind is WordClass.SYMBOL:
        return False
    if before.kind is WordClass.PREFIX or before.kind is WordClass.OPENING or word.text in LIST_CONJUNCTIONS:
        return False
    if before.kind is WordClass.COMMA:
        return not (before.text == "," and word.text.isdigit() and words[index - 2].text.isdigit())
    if spaced:
        return not (word.text.isascii() and before.text.isascii())
    if kind is WordClass.SUFFIX:
        return False
    if kind is WordClass.VERB or kind is WordClass.ADJECTIVE:
        return not _is_helper(word, before, words[index - 2])
    if kind is WordClass.OPENING:
        return not (word.text == "(" and before.kind in _NOMINAL_KINDS)
    if kind in _NOMINAL_KINDS or kind is WordClass.PREFIX:
        if before.kind is WordClass.SYMBOL:
            return before.tag == "補助記号-句点" and before.text != "."
        adverbial = before.tag.endswith("副詞可能") and before.kind is WordClass.NOUN and len(before.text) > 1
        alone = index == 1 or words[index - 2].kind not in _NOMINAL_KINDS
        return before.kind not in _NOMINAL_KINDS or (adverbial and alone and kind is not WordClass.ADJECTIVAL_NOUN)
    return True


def _is_helper(word: Word, before: Word, earlier: Word) -> bool:
    """Whether a verb or adjective only completes what it follows, as in 位置する, 残っている and 町である."""
    if before.kind in _NOMINAL_KINDS or before.kind is WordClass.ADVERB:
        return word.base in _LIGHT_VERBS and before.text not in ("どう", "そう", "こう")
    if before.kind is WordClass.VERB:
        return before.form == "連用形" and word.tag.endswith("非自立可能")
    if before.tag == "助詞-接続助詞":
        return before.text in ("て", "で", "つつ") and word.tag.endswith("非自立可能")
    if word.base in _EXISTENCE:
        copula = before.text == "で" or (before.text in ("は", "も") and earlier.text == "で")
        return copula or before.form == "連用形"
    return False
