"""The Japanese tagger, and what else depends on the script."""

import re
import threading
from functools import lru_cache
from typing import Any

# Kana, kanji, their punctuation and the full-width forms: the characters that are written without spaces.
JAPANESE = re.compile("[\u3000-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uffef\U00020000-\U0003134f]")
KANJI = re.compile("[\u3400-\u9fff\uf900-\ufaff々〆〇\U00020000-\U0003134f]")
KANA = re.compile("[ぁ-ゖァ-ヺｦ-ｯｱ-ﾝ]")

_TO_KATAKANA = {code: code + 0x60 for code in range(ord("ぁ"), ord("ゖ") + 1)}
_per_thread = threading.local()


def tagger() -> Any:
    """This thread's `fugashi.Tagger`, with unidic-lite.

    A tagger's nodes point into memory that its next call overwrites, so copy what you need from them first. For the
    same reason threads cannot share one; the dictionary itself is mapped once.
    """
    if not hasattr(_per_thread, "tagger"):
        _per_thread.tagger = new_tagger()
    return _per_thread.tagger


def tagger_printing(known: str, unknown: str) -> Any:
    """This thread's tagger whose `parse` prints a line for each word, in MeCab's formats. It is quicker than nodes."""
    taggers = vars(_per_thread).setdefault("printing", {})
    if (known, unknown) not in taggers:
        taggers[known, unknown] = new_tagger(f'-O "" -F "{known}\n" -U "{unknown}\n" -E "\n"')
    return taggers[known, unknown]


def new_tagger(options: str = "") -> Any:
    """A `fugashi.Tagger` with unidic-lite, and any more of MeCab's command-line options."""
    import fugashi
    import unidic_lite

    # Named outright, since fugashi prefers the full UniDic where it is installed, and that splits words otherwise.
    return fugashi.Tagger(f'-r "{unidic_lite.DICDIR}/mecabrc" -d "{unidic_lite.DICDIR}" {options}')


def separator(before: str, after: str) -> str:
    """What goes between two lines of one text: nothing next to Japanese, otherwise a space."""
    if not before or not after or JAPANESE.match(before[-1]) or JAPANESE.match(after[0]):
        return ""
    return " "


def as_katakana(text: str) -> str:
    return text.translate(_TO_KATAKANA)


def without_reading_lines(text: str) -> str:
    """Leave out each line of hiragana that only spells kanji words of the line below: it is their furigana."""
    lines = text.split("\n")
    return "\n".join(line for line, below in zip(lines, [*lines[1:], ""], strict=True) if not spells(line, below))


def spells(line: str, below: str) -> bool:
    """Whether a line is nothing but hiragana readings of kanji in another, by the dictionary."""
    if not below or not re.fullmatch(r"[ぁ-ゖー\s]{2,}", line) or line.isspace():
        return False
    readings = ""
    for word in tagger()(below):
        kanji = re.match("[\u3400-\u9fff々]+(.*)", word.surface)
        reading = (word.feature.kana or "") if kanji else " "
        readings += reading[: len(reading) - len(kanji[1])] + " " if kanji and kanji[1] else reading
    return all(ruby in readings for ruby in as_katakana(line).split())


@lru_cache(maxsize=8192)
def tagged(text: str) -> tuple[str, ...]:
    """A line for each word: as it is written, a tab, and its features. A scan's steps share a programme's."""
    lines = tagger_printing("%m\t%H", "%m\t%H").parse(text)
    return tuple(lines.split("\n")) if lines else ()
