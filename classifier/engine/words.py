"""Words as UniDic tags them."""

import re
import unicodedata
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache

from annotator.text.japanese import tagged

# MeCab stops at a NUL and cannot be given a lone surrogate. Private-use characters, which is what a broadcaster's own
# glyphs decode to, would be taken for the labels of `trees`.
_UNREADABLE = re.compile("[\x00-\x1f\u3000\ud800-\udfff\ue000-\uf8ff]")


class WordClass(Enum):
    """The word classes that the parser's rules tell apart."""

    NOUN = auto()
    VERB = auto()
    ADJECTIVE = auto()
    ADJECTIVAL_NOUN = auto()
    ADVERB = auto()
    DETERMINER = auto()
    CONJUNCTION = auto()
    PREFIX = auto()
    SUFFIX = auto()
    PARTICLE = auto()
    AUXILIARY = auto()
    COMMA = auto()
    OPENING = auto()
    SYMBOL = auto()


_KINDS = {
    "動詞": WordClass.VERB,
    "形容詞": WordClass.ADJECTIVE,
    "形状詞": WordClass.ADJECTIVAL_NOUN,
    "副詞": WordClass.ADVERB,
    "連体詞": WordClass.DETERMINER,
    "接続詞": WordClass.CONJUNCTION,
    "感動詞": WordClass.CONJUNCTION,
    "接頭辞": WordClass.PREFIX,
    "接尾辞": WordClass.SUFFIX,
    "助詞": WordClass.PARTICLE,
    "助動詞": WordClass.AUXILIARY,
    "補助記号": WordClass.SYMBOL,
    "空白": WordClass.SYMBOL,
}
PUNCTUATION = (WordClass.COMMA, WordClass.OPENING, WordClass.SYMBOL)


@dataclass(frozen=True, slots=True, eq=False)
class Word:
    """The tagger's uses of one word share one of these, so it is a quick key for what is known about that word."""

    text: str
    base: str  # The dictionary form, as this text spells it.
    kind: WordClass
    tag: str  # UniDic's part of speech, such as 名詞-固有名詞-地名-一般.
    form: str  # The inflected form, such as 連体形; empty where the word does not inflect.
    listed: bool  # The dictionary has it.


def normalise(text: str) -> str:
    """Text at normal width, as captions are after cleaning, so that both look alike to a model."""
    return unicodedata.normalize("NFKC", _UNREADABLE.sub(" ", text)).strip()


def as_written(term: str, text: str) -> str:
    """A term that was found in the normalised text, as the text itself spells it."""
    if term not in text:
        for start in range(len(text)):
            for end in range(start + 1, min(start + 2 * len(term), len(text)) + 1):
                if normalise(text[start:end]) == term:
                    return text[start:end].strip()
    return term


def make_word(text: str, base: str, tag: str, form: str, listed: bool) -> Word:
    kind = _KINDS.get(tag.partition("-")[0], WordClass.NOUN)
    if text in ("、", ",", "，"):
        kind = WordClass.COMMA
    elif tag == "補助記号-括弧開":
        kind = WordClass.OPENING
    elif tag == "形状詞-助動詞語幹":
        kind = WordClass.AUXILIARY
    return Word(text, base, kind, tag, form, listed)


@lru_cache(maxsize=200_000)
def _word(line: str) -> Word:
    text, _, features = line.partition("\t")
    fields = features.split(",")
    form = fields[5].partition("-")[0].strip("*")
    listed = len(fields) > 10
    tag = "-".join(field for field in fields[:4] if field != "*")
    return make_word(text, fields[10] if form and listed else text, tag, form, listed or text.isascii())


def split_words(text: str) -> tuple[list[Word], list[int]]:
    """The words of a text, and the offset at which each starts."""
    text = _UNREADABLE.sub(" ", text)
    words = list(map(_word, tagged(text)))
    starts, position = [], 0
    for word in words:
        position = text.index(word.text, position)
        starts.append(position)
        position += len(word.text)
    return words, starts
