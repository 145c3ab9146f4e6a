"""The Japanese tagger, and what else depends on the script."""

import re
import threading
from typing import Any

# Kana, kanji, their punctuation and the full-width forms: the characters that are written without spaces.
JAPANESE = re.compile("[\u3000-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uffef\U00020000-\U0003134f]")

_per_thread = threading.local()


def tagger() -> Any:
    """This thread's `fugashi.Tagger`, with unidic-lite.

    A tagger's nodes point into memory that its next call overwrites, so copy what you need from them first. For the
    same reason threads cannot share one; the dictionary itself is mapped once.
    """
    if not hasattr(_per_thread, "tagger"):
        import fugashi
        import unidic_lite

        # Named outright, since fugashi prefers the full UniDic where it is installed, and that splits words otherwise.
        _per_thread.tagger = fugashi.Tagger(f'-r "{unidic_lite.DICDIR}/mecabrc" -d "{unidic_lite.DICDIR}"')
    return _per_thread.tagger


def separator(before: str, after: str) -> str:
    """What goes between two lines of one text: nothing next to Japanese, otherwise a space."""
    if not before or not after or JAPANESE.match(before[-1]) or JAPANESE.match(after[0]):
        return ""
    return " "
