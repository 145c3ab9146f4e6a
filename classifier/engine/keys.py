"""Finding the terms in a sentence that a segment could be about: by their tags, their endings and their neighbours."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from classifier.engine.categories import Category
from classifier.engine.compounds import KANJI, LETTERS, Piece, Unit, compounds_in, pieces, text_of
from classifier.engine.parsing import Parse
from classifier.engine.words import Word, WordClass

LONGEST_NAME = 30
_NAMING = re.compile("[」』”〞]? ?と(?:いう|言う|呼ぶ|呼ばれる|よばれる) ?")
# Laughter, cries and scraps: katakana that no name is.
_NOISE = re.compile(r"^[ァィゥェォッャュョンー]|ッ$|(.{1,4})\1$|^[ア-オワギャ]*[ハヒフヘホッー]+$")
_DROPPED_ENDINGS = "市町村区跡"
_CLOSING = re.compile("。|$|は|です|でした")
_ADDRESS = re.compile(f"[{KANJI}]{{2}}[市区] ?$")
_COMMON_MODIFIERS = (
    "東西南北上下左右前後内外中横隣先次他別元昔今朝昼夜春夏秋冬表裏"
    "人神仮跡天和禅漁花緑木石水雪風光夢謎命心父母私僕俺君男女子家店庭王"
)
_KANJI_ONLY = re.compile(f"[{KANJI}]+")
# What follows a person's name in a compound without being the rest of it.
_AFTER_A_NAME = re.compile(
    "[家氏軍勢方派藩領城市町村区県寺邸宅達等側流線駅川山島屋組陣塾作宛]|一[族門家行派]|[親父母]子|兄弟|姉妹|夫婦|[政幕]府|"
    "政権|時代|自[身ら]|本人|[誕生]生|生誕|出身|家[臣中]|[以亡没死直].|暗殺|追討|討伐|率|神社"
)
_GIVEN_NAME = re.compile(f" [{KANJI}](?=さん|氏|[はがのともにをでへ、。 ]|$)")
_FAMILY_NAME = re.compile(f"(?<![{KANJI}ァ-ヺ\\d])(?![今後翌元故])[{KANJI}] $")


class KeyTerm(NamedTuple):
    """A term at code-point offsets.

    `source` is list, dictionary, suffix, title, linked, apposition or katakana.
    """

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
        self._terms = {term for term in (*category.terms, *known) if LETTERS.search(term)}
        self._is_common = _common_nouns(category)
        self._lengths: dict[str, set[int]] = {}
        for term in self._terms:
            self._lengths.setdefault(term[0], set()).add(len(term))

    def find(self, sentence: Parse) -> list[KeyTerm]:
        """Terms in reading order. Where two overlap, the longer is kept."""
        found = [
            term
            for compound in compounds_in(sentence)
            if len(compound) > 1 or self._may_be_name(sentence, compound.start)
            for piece in pieces(sentence, compound, self.category)
            for term in self._names(sentence, piece)
        ]
        if self.category.titles:
            found += [full for term in found for full in self._with_a_space(sentence.text, term)]
        found = [term for term in found if len(term.text) <= LONGEST_NAME] + list(self._listed(sentence))
        if len(found) < 2:
            return found
        kept: list[KeyTerm] = []
        for term in sorted(found, key=lambda term: term.start - term.end):
            if all(term.end <= other.start or other.end <= term.start for other in kept):
                kept.append(term)
        return sorted(kept, key=lambda term: term.start)

    def ranked(self, sentence: Parse) -> list[str]:
        """The distinct terms, with those that the sentence is likeliest to be about first."""
        terms = sorted(self.find(sentence), key=lambda term: -prominence(sentence, term))
        return list(dict.fromkeys(term.text for term in terms))

    def _may_be_name(self, sentence: Parse, index: int) -> bool:
        """A quick test of a noun that stands alone. A common one is a name only if linked, announced or named after."""
        word, start, text = sentence.words[index], sentence.starts[index], sentence.text
        end = start + len(word.text)
        return (
            not self._is_common(word)
            or (len(word.text) == 1 and text.startswith("の", end))
            or text.endswith((" ", "市", "区"), 0, start)
            or _NAMING.match(text, end) is not None
        )

    def _listed(self, sentence: Parse) -> Iterator[KeyTerm]:
        text = sentence.text
        for start in sentence.starts:
            for length in self._lengths.get(text[start], ()):
                end = start + length
                if text[start:end] in self._terms and _word_ends_at(sentence, end):
                    yield KeyTerm(text[start:end], start, end, "list")

    def _names(self, sentence: Parse, piece: Piece) -> Iterator[KeyTerm]:
        is_fragment = piece[0].kind is WordClass.SUFFIX and not _KANJI_ONLY.fullmatch(piece[0].text)
        if is_fragment or len(piece) > LONGEST_NAME or any(unit.text[0].isdigit() for unit in piece):
            return
        start = piece[0].start
        if end := self._linked_end(sentence, piece):
            yield KeyTerm(sentence.text[start:end], start, end, "linked")
        count, source = self._name_in(sentence, piece)
        if count:
            yield KeyTerm(text_of(piece[:count]), start, piece[count - 1].end, source)

    def _name_in(self, sentence: Parse, piece: Piece) -> tuple[int, str]:
        """How many of the piece's units make a name, if any, and what shows it."""
        category, whole = self.category, text_of(piece)
        for count in range(1, len(piece)):
            if piece[count].text in category.titles:
                is_trade = piece[count - 1].text == "屋" and not piece[0].is_odd  # 焼き鳥屋さん
                return (0 if is_trade or self._is_everyday(piece[:count]) else count), "title"
        known = max((count for count, unit in enumerate(piece, 1) if self._is_known(unit)), default=0)
        for count in range(len(piece), max(known, 1) - 1, -1):
            if text_of(piece[:count]).endswith(self._suffixes) and not self._is_everyday(piece[:count]):
                return count, "dictionary" if count == known == 1 else "suffix"
        if known:
            # The dictionary may know only the beginning of a person's name: 楫取/素/彦.
            while category.titles and known < len(piece) and _may_end_name(piece[:known], text_of(piece[known:])):
                known += 1
            return known, "dictionary"
        if whole in category.paraphrases or whole in category.suffixes:
            return 0, ""
        if len(piece) == 1 and len(piece[0].words) == 1 and piece[0].tagged(self._lone_tags):
            return 1, "dictionary"
        is_foreign = len(piece) == 1 and piece[0].is_katakana
        if self._is_announced(sentence, piece):
            return len(piece), "apposition"
        if len(whole) < 2 or (is_foreign and _NOISE.search(whole)):
            return 0, ""
        is_odd = any(unit.is_odd for unit in piece)
        if self._named_after(sentence, piece[-1].end):
            return len(piece), "apposition"
        if self._is_of_another_kind(piece):
            return 0, ""
        # オン/フルール is two everyday words to the dictionary, and only 港町 before it shows a name.
        may_follow_kind = is_odd or (is_foreign and len(piece[0].words) > 1)
        if (may_follow_kind and self._named_before(sentence, piece[0].start)) or (
            is_odd and self._defined(sentence, piece[-1].end)
        ):
            return len(piece), "apposition"
        return int(is_foreign and is_odd and category.katakana), "katakana"

    def _is_known(self, unit: Unit) -> bool:
        """サツマ/イモ is no place, and デビッド・/ハーツ is a person."""
        return unit.tagged(self._tags) and (unit.is_dotted or unit.words[-1].tag.startswith("名詞-固有名詞"))

    def _is_announced(self, sentence: Parse, piece: Piece) -> bool:
        """Any noun is a name where it stands as 稲 does in 「忠勝の娘 稲。」, or after an address or ここ."""
        text, before = text_of(piece), sentence.text[: piece[0].start]
        if len(text) > 4 or not _KANJI_ONLY.fullmatch(text) or piece[-1].tagged("名詞-普通名詞-副詞可能"):
            return False
        if before.endswith("ここ ") and "ここ" in self.category.paraphrases and not piece[0].tagged("名詞-数詞"):
            return len(text) > 1 and sentence.text.startswith(("は", "で", "に"), piece[-1].end)
        if not _CLOSING.match(sentence.text, piece[-1].end) or piece[-1].tagged("名詞-普通名詞-サ変"):
            return False
        if self.category.titles:
            return before.endswith(" ") and self._named_before(sentence, piece[0].start)
        return bool(_ADDRESS.search(before[-4:])) and before.rstrip()[-1] in self.category.divisions

    def _is_everyday(self, piece: Piece) -> bool:
        """Whether it is a common noun that merely ends like a name, as 小学校 and お母さん do."""
        text = text_of(piece)
        if text in self.category.paraphrases or text in self.category.suffixes:
            return True
        if any(unit.is_odd for unit in piece) or not self._tags:
            return False  # Where the dictionary knows nothing of the category, as with dishes, any noun may be a name.
        return len(piece) == 1 or (len(piece) == 2 and piece[0].text in ("お", "ご", "御", "小", "中", "各"))

    def _is_of_another_kind(self, piece: Piece) -> bool:
        words = [word for unit in piece for word in unit.words if word.kind is not WordClass.SUFFIX]
        return all(word.tag.startswith(("名詞-固有名詞-人名", "名詞-固有名詞-地名")) for word in words)

    def _linked_end(self, sentence: Parse, piece: Piece) -> int:
        """Where a name such as 鞆の浦 or 源頼朝の墓 ends, if this piece begins one."""
        start, text = piece[-1].end + 1, text_of(piece)
        if sentence.text[start - 1 : start] != "の":
            return 0
        # One kanji before の makes a name only if it is too rare to be meant as a word, as 漁 is in 漁の島.
        is_short = bool(_KANJI_ONLY.fullmatch(text)) and len(text) == 1 and text not in _COMMON_MODIFIERS
        if not (is_short or any(unit.is_odd for unit in piece[-2:])) or text in self.category.paraphrases:
            return 0
        endings = (ending for ending in self.category.linked if sentence.text.startswith(ending, start))
        end = start + max(map(len, endings), default=0)
        return end if end > start and _word_ends_at(sentence, end) else 0

    def _with_a_space(self, text: str, term: KeyTerm) -> Iterator[KeyTerm]:
        """Captions put a space in a person's name where either half is a single kanji: 勝 海舟, 大山 巌."""
        if len(term.text) > 3 or not _KANJI_ONLY.fullmatch(term.text):
            return
        if given := _GIVEN_NAME.match(text, term.end):
            yield term._replace(text=text[term.start : given.end()], end=given.end())
        family = _FAMILY_NAME.search(text, max(0, term.start - 2), term.start)
        if family and family[0][0] not in self.category.paraphrases:
            yield term._replace(text=text[family.start() : term.end], start=family.start())

    def _named_after(self, sentence: Parse, end: int) -> bool:
        """伊根と呼ぶ村"""
        naming = _NAMING.match(sentence.text, end)
        return naming is not None and any(
            bunsetsu.start == naming.end() and self._is_kind(bunsetsu.head) for bunsetsu in sentence.bunsetsu
        )

    def _named_before(self, sentence: Parse, start: int) -> bool:
        """港町 ナザレ"""
        before = sentence.text[max(0, start - 12) : start].rstrip(" 、・「")
        return any(self._is_kind_text(before[-size:]) for size in range(1, len(before) + 1))

    def _defined(self, sentence: Parse, end: int) -> bool:
        """ナザレは古い港町です"""
        return sentence.text.startswith(("は", "」は"), end) and self._is_kind(sentence.bunsetsu[-1].head)

    def _is_kind(self, word: Word) -> bool:
        return self._is_kind_text(word.text)

    def _is_kind_text(self, text: str) -> bool:
        return text in self.category.paraphrases and text not in ("ここ", "そこ", "こちら", "ところ", "彼", "彼女")


@lru_cache(maxsize=16)
def _common_nouns(category: Category) -> Callable[[Word], bool]:
    """Tells the everyday words that would be no name as a sentence by themselves."""
    finder = cache(lambda: KeyFinder(category))

    @lru_cache(maxsize=100_000)
    def is_common(word: Word) -> bool:
        unit = Unit(word.text, 0, len(word.text), (word,))
        return not unit.is_odd and not any(finder()._names(Parse(word.text, [word], [0]), [unit]))

    return is_common


def _may_end_name(name: Piece, rest: str) -> bool:
    is_open = name[-1].tagged("名詞-固有名詞-人名-姓") or len(rest) == 1 or len(name[-1].text) == 1
    return is_open and len(rest) < 4 and bool(_KANJI_ONLY.fullmatch(rest)) and not _AFTER_A_NAME.match(rest)


def spelling_in(text: str, key: str) -> re.Match[str] | None:
    """The first use of a key in a text, which may space or dot it otherwise: 勝 海舟 for 勝海舟."""
    letters = re.sub("[ ・=]", "", key)
    return re.search("[ ・=]{0,2}".join(map(re.escape, letters)), text) if letters else None


def same_name(one: str, other: str, category: Category) -> bool:
    """A town may go with or without its prefecture or its 市, and a person by a part of their name."""
    names = [re.sub("[ ・=]", "", name) for name in (one, other)]
    bare = (name[:-1] if len(name) > 2 and name[-1] in _DROPPED_ENDINGS else name for name in names)
    short, long = sorted(names if category.titles else bare, key=len)
    is_part = short in long if category.titles else long.endswith(short) and short not in category.suffixes
    return short == long or (len(short) > 1 and is_part)


def prominence(sentence: Parse, term: KeyTerm) -> int:
    """2 for the topic or a closing noun, 0 for a mere modifier, and 1 for the rest."""
    rest = sentence.text[term.end :].lstrip("」』 ")
    if not rest.strip("。") or rest.startswith(("は", "とは", "という", "です", "と呼")):
        return 2
    return 1 if rest.startswith(("が", "も", "に", "で", "を", "へ", "と")) else 0


def _word_ends_at(sentence: Parse, end: int) -> bool:
    return any(start + len(word.text) == end for word, start in zip(sentence.words, sentence.starts, strict=True))
