"""Text as the words that the index holds: Japanese in its dictionary form, English as stems. Needs no Django.

A document is its words in order, with a space on each side of every one, so that a phrase is a substring. After them
come words with a sign in front, which say more about it.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import filterfalse
from string import ascii_lowercase
from typing import Any, NamedTuple

import Stemmer

from annotator.text.folding import INVISIBLE, fold, fold_kana, sound, without_accents
from annotator.text.japanese import JAPANESE, KANJI, tagger_printing

# Consecutive words. If the last ends in `OPEN`, it need only begin a word.
Phrase = tuple[str, ...]
OPEN = "*"

STRESSED = "+"  # the text is about this word: it is in the key term, or is repeated
IMPLIED = "~"  # not a word of the text, but a part of one, a reading, or a part of the speaker's name
SPEAKER = "@"
NAME = "#"  # the id of an entry's name, or of a place that this lies in
SIGNS = STRESSED + IMPLIED + SPEAKER + NAME

WORD = re.compile(r"[^\W\d_]+|\d+")
LONGEST_WORD = 60
ANALYSES_TRIED, ANALYSES_KEPT = 16, 6
# What a name may end in to say what it is. UniDic has some such names as one word: 永平寺, but 姫路 and 城.
FEATURES = "寺院宮社城山岳峠川湖島岬港橋駅園館滝湾"
DISTRICTS = "都道府県市区町村郡国"
_NOT_FEATURES = {"和歌山", "神奈川", "鹿児島"}
_COMPOUND = re.compile(rf"((?:{KANJI.pattern}|[ァ-ーの])+)([{FEATURES}])\t[^\t]*\t(普通名詞|固有名詞)\t(?!人名)")
_FEATURE = re.compile(f"[{FEATURES}]")
_HIRAGANA = list(map(chr, range(ord("ぁ"), ord("ゖ") + 1)))
# Words so short that most are particles, auxiliaries or prepositions.
GRAMMAR = frozenset(
    ["the", "and", *(a + b for letters in (_HIRAGANA, ascii_lowercase) for a in letters for b in ("", *letters))]
)
_CLUSTER = re.compile(rf"(?s).(?:[\u0300-\u036f\u3099\u309aﾞﾟ]|{INVISIBLE.pattern})*")


class _Cache(dict[str, str]):
    """Twice as quick as `lru_cache`, which an import of millions of words notices."""

    def __init__(self, compute: Callable[[str], str]) -> None:
        self.compute = compute

    def __missing__(self, key: str) -> str:
        if len(self) > 200_000:
            self.clear()
        value = self[key] = self.compute(key)
        return value


def _tagger() -> Any:
    """Prints a line for each word: as it is written and, if it is known, its dictionary form and two classes."""
    return tagger_printing("%m\t%f[10]\t%f[1]\t%f[2]", "%m")


def stem(word: str) -> str:
    if JAPANESE.search(word):
        return fold_kana(word[:LONGEST_WORD])
    return str(Stemmer.Stemmer("english", 0).stemWord(without_accents(word)[:LONGEST_WORD]))


def _words_of(piece: str) -> str:
    """Each word of a tagger's line or of a run of letters, with a space after it."""
    written, dictionary_form, *_ = (*piece.split("\t"), "")
    return "".join(f"{word} " for word in map(stem, WORD.findall(fold(dictionary_form or written).casefold())) if word)


def _parts_of(piece: str) -> str:
    """永平寺 is a 寺, and so is 山寺. Most names of two kanji are not what they end in: 広島, 宮城."""
    found = _COMPOUND.match(piece)
    if not found or found[1] + found[2] in _NOT_FEATURES:
        return ""
    if len(found[1]) > 1:
        return f"{IMPLIED}{stem(found[1])} {IMPLIED}{found[2]} "
    return f"{IMPLIED}{found[2]} " if found[3] == "普通名詞" or found[2] == "寺" else ""


def _pieces(folded: str) -> list[str]:
    return _tagger().parse(folded).split("\n") if not folded.isascii() and JAPANESE.search(folded) else folded.split()


def _joined(pieces: Iterable[str]) -> str:
    return "".join(map(_words.__getitem__, pieces))


def words_in(text: str) -> Phrase:
    return tuple(_joined(_pieces(fold(text))).split())


def substring(phrase: Phrase) -> str:
    """What a document that has the phrase holds."""
    return f" {' '.join(phrase)} ".removesuffix(f"{OPEN} ")


def signed(sign: str, words: Iterable[str]) -> str:
    return "".join(f"{sign}{word} " for word in words)


def speaker_word(name: str) -> str:
    """A whole name, whatever its spaces and case."""
    return SPEAKER + "".join(WORD.findall(fold(name).casefold()))[:LONGEST_WORD]


def reading_word(kana_or_romaji: str) -> str:
    return IMPLIED + "".join(WORD.findall(sound(kana_or_romaji)))[:LONGEST_WORD]


def _speaker_of(name: str) -> str:
    words = words_in(name)
    return f"{signed(IMPLIED, words if len(words) > 1 else ())}{speaker_word(name)} " if words else ""


_words, _parts, _speakers = _Cache(_words_of), _Cache(_parts_of), _Cache(_speaker_of)


class Tokens(NamedTuple):
    text: str
    length: int  # how many words the text has

    def plus(self, signed_words: str) -> "Tokens":
        return Tokens(self.text + signed_words, self.length)


def tokenise(text: str, speaker: str = "", readings: Sequence[Sequence[str]] = (), key: str = "") -> Tokens:
    """`readings` are pairs of a word and its kana. `key` is the key term of an entry or a suggestion."""
    pieces = _pieces(fold(text))
    body = _joined(pieces)
    words = body.split()
    if key:
        key_pieces = _pieces(fold(key))
        key_words, pieces = _joined(key_pieces), pieces + key_pieces
        parts = "".join(map(_parts.__getitem__, key_pieces)).replace(IMPLIED, STRESSED)
        body += signed(STRESSED, key_words.split()) + parts + ("" if f" {key_words}" in f" {body}" else key_words)
    elif len(set(telling := list(filterfalse(GRAMMAR.__contains__, words)))) < len(telling):
        body += signed(STRESSED, (word for word, times in Counter(telling).items() if times > 1))
    if key or _FEATURE.search(body):
        body += "".join(map(_parts.__getitem__, pieces))
    if readings:
        body += "".join(f"{reading_word(kana)} " for _, kana in readings)
    return Tokens(f" {body}{_speakers[speaker]}", len(words))


def analyses(term: str, most: int = ANALYSES_KEPT) -> list[Phrase]:
    """The phrases that a folded term may be indexed as. Alone, 歩き is a noun; in a sentence it is more often 歩く."""
    cuts = [_pieces(term)]
    if most > 1 and JAPANESE.search(term):
        cuts += [analysis.split("\n") for analysis in _tagger().nbest(term, ANALYSES_TRIED).split("\n\n")]
    phrases = dict.fromkeys(tuple(_joined(pieces).split()) for pieces in cuts)
    return [_opened(phrase) for phrase in phrases if phrase][:most]


def _opened(phrase: Phrase) -> Phrase:
    """In 東京都内 and 大阪城下, a name's last kanji is cut with what follows."""
    if len(phrase) > 1 and len(phrase[-1]) == 1 and phrase[-1] in DISTRICTS + FEATURES:
        return (*phrase[:-1], phrase[-1] + OPEN)
    return phrase


class _Located(NamedTuple):
    word: str
    start: int
    end: int
    parts: Sequence[str] = ()


def _located_words(folded: str) -> Iterator[_Located]:
    position = 0
    for piece in _pieces(folded):
        written = piece.partition("\t")[0]
        start = max(folded.find(written, position), position)
        position = start + len(written)
        if written != piece:
            yield from (_Located(word, start, position, _parts[piece].split()) for word in _words[piece].split())
        else:
            for run in WORD.finditer(written):
                yield from (_Located(word, start + run.start(), start + run.end()) for word in _words[run[0]].split())


def _occurrences(folded: str, phrases: Iterable[Phrase]) -> Iterator[tuple[int, int]]:
    located = list(_located_words(folded))
    words = tuple(one.word for one in located)
    present = {*words, *(part for one in located for part in one.parts)}
    for phrase in phrases:
        if phrase[0] not in present:
            continue
        for first, last in enumerate(located[len(phrase) - 1 :]):
            if words[first : first + len(phrase) - 1] != phrase[:-1]:
                continue
            if last.word == phrase[-1] or phrase[-1] in last.parts:
                yield located[first].start, last.end
            elif last.word[0] + OPEN == phrase[-1]:
                yield located[first].start, last.start + 1


def highlights(text: str, phrases: Iterable[Phrase]) -> list[tuple[int, int]]:
    """Where the phrases stand in the text, as code-point ranges in order and without overlaps."""
    if fold(text) == text:
        found = list(_occurrences(text, phrases))
    else:
        letters = [(letter, cluster) for cluster in _CLUSTER.finditer(text) for letter in fold(cluster[0])]
        folded = "".join(letter for letter, _ in letters)
        found = [(letters[start][1].start(), letters[end - 1][1].end()) for start, end in _occurrences(folded, phrases)]
    merged: list[tuple[int, int]] = []
    for start, end in sorted(found):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged
