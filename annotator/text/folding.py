"""Spellings that a reader takes for the same word."""

import re
import unicodedata
from itertools import islice, product

import jaconv
import joyokanji

from annotator.text.japanese import KANJI

# Variation selectors, and marks that only steer the layout.
INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u2060\ufe00-\ufe0f\ufeff\U000e0100-\U000e01ef]")
MOST_VARIANTS = 32

# Kana that join the kanji of a name, as in 関ヶ原, 江の島 and 四ツ谷. The first of each stands for the rest.
_JOINERS = {kana: alike for alike in ("ヶケがガヵカか", "ノの之", "ツッつ") for kana in alike}
_JOINER = re.compile(rf"(?:(?<={KANJI.pattern})|(?<=\d))[{''.join(_JOINERS)}](?={KANJI.pattern})")
_LOANS = {
    "ヴァ": "バ",
    "ヴィ": "ビ",
    "ヴェ": "ベ",
    "ヴォ": "ボ",
    "ヴュ": "ビュ",
    "ヴ": "ブ",
    "ツィ": "チ",
    "ティ": "チ",
    "ディ": "ジ",
    "ヂ": "ジ",
    "ヅ": "ズ",
    "ヰ": "イ",
    "ヱ": "エ",
    "ァ": "ア",
    "ィ": "イ",
    "ェ": "エ",
    "ォ": "オ",
}
_LOAN = re.compile("|".join(_LOANS))
_LOAN_ENDINGS = (
    (re.compile("(?<=[ァ-ー]{3})ー$"), ""),  # コンピューター
    (re.compile("(?<=[ァ-ー]{2}[イキシチニヒミリギジビピ])[ヤャ]$"), "ア"),  # ギリシャ
)
# From Kunrei and word-processor spellings to Hepburn's, and then without the length of vowels.
_ROMAJI = [
    (re.compile(pattern), replacement)
    for pattern, replacement in {
        "[-' ]": "",
        "m(?=[bmp])": "n",
        "sy|s(?=i)": "sh",
        "ty|t(?=i)": "ch",
        "[zdj]y|[zd](?=i)": "j",
        "tch": "cch",
        "tu": "tsu",
        "du": "zu",
        "(?<![sc])hu": "fu",
        "wo": "o",
        r"o(?:[ou]+|h(?![aiueoy]))": "o",
        "uu+": "u",
    }.items()
]


def fold(text: str) -> str:
    """Without differences of width, variation selectors, and the old forms of everyday kanji: 廣﨑 is 広崎."""
    if text.isascii():
        return text
    return str(joyokanji.convert(unicodedata.normalize("NFKC", INVISIBLE.sub("", text)), variants=True))


def fold_kana(word: str) -> str:
    """One word's kana as one spelling of it has them: ヴェネツィア is ベネチア, and 関が原 is 関ヶ原."""
    word = _LOAN.sub(lambda found: _LOANS[found[0]], _JOINER.sub(lambda found: _JOINERS[found[0]][0], word))
    for ending, replacement in _LOAN_ENDINGS:
        word = ending.sub(replacement, word)
    return word


def without_accents(word: str) -> str:
    """Not for kana, whose voicing marks are accents to Unicode."""
    letters = unicodedata.normalize("NFD", word)
    return unicodedata.normalize("NFC", "".join(one for one in letters if not unicodedata.combining(one)))


def sound(text: str) -> str:
    """What kana and romaji have in common: とうきょう, Tōkyō and toukyou are all "tokyo". Lines stay apart."""
    # jaconv takes a pass over the whole text for each っ.
    text = jaconv.kana2alphabet(jaconv.kata2hira(text).replace("っ", "\0")).lower()
    text = re.sub("\0+([a-z]?)", r"\1\1", text)
    text = re.sub("[^\0-\x7f]+", lambda found: without_accents(found[0]), text)
    for pattern, replacement in _ROMAJI:
        text = pattern.sub(replacement, text)
    return text


def _is_everyday(kanji: str) -> bool:
    """Whether it is in the first level of JIS X 0208."""
    return b"\x88\x9f" <= kanji.encode("shift_jis", "ignore") <= b"\x98\x72"


def _kanji_like(kanji: str, alone: bool) -> list[str]:
    from ja_itaiji import Itaiji  # it reads its table as it is imported

    family = [fold(one) for one in Itaiji.get_family(kanji) if one.encode("shift_jis_2004", "ignore")]
    # The table also links some kanji that only look alike, such as 峰 and 封. Within a word that does no harm.
    return [one for one in family if not (alone and _is_everyday(kanji) and _is_everyday(one))]


def variants(word: str) -> list[str]:
    """Other ways to write a folded word, those with the fewest changes first: 檮原 for 梼原, 江ノ島 for 江の島."""
    joiners = {found.start() for found in _JOINER.finditer(word)}
    choices = []
    for at, letter in enumerate(word):
        if at in joiners:
            choices.append(list(dict.fromkeys(letter + _JOINERS[letter])))
        else:
            like = _kanji_like(letter, len(word) == 1) if KANJI.match(letter) else []
            choices.append(list(dict.fromkeys([letter, *like])))
    singly = (word[:at] + other + word[at + 1 :] for at, letters in enumerate(choices) for other in letters[1:])
    together = map("".join, islice(product(*choices), 1, MOST_VARIANTS)) if len(word) <= 4 else ()
    return list(dict.fromkeys([*singly, *together]))[:MOST_VARIANTS]
