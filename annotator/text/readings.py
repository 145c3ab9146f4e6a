"""Readings that a caption gives in brackets after a word, as in 安土(あづち)."""

import re
from difflib import SequenceMatcher

from annotator.text.japanese import KANJI, as_katakana, tagger

Readings = tuple[tuple[str, str], ...]  # words as written, each with its kana

_BRACKETED = re.compile(r"(?<=[^\W_])\(((?=[^)]*[ぁ-ゖァ-ヺ])[ぁ-ゖァ-ヺーゝゞ・=~〜 ]{1,40})\)")
_WORDS_BEFORE = re.compile(r"[\w・&.'-]+(?: [\w・&.'-]+)*$")
_AFTER_KANA = re.compile("[ァ-ヺ]ー?$|[ぁ-ゖ]{3}$")
_LONGEST_WORD = 20


def without_readings(text: str) -> tuple[str, Readings]:
    kept, readings, at = "", [], 0
    for bracketed in _BRACKETED.finditer(text):
        kept += text[at : bracketed.start()]
        at, kana = bracketed.end(), bracketed[1].strip()
        # Kana needs no reading, so after a word of it this is a remark.
        remark = _AFTER_KANA.search(kept[-3:]) and re.search("[ァ-ヺ]", kana)
        if remark:
            kept += bracketed[0]
        elif word := _word_read(kept[-_LONGEST_WORD:], kana):
            readings.append((word, kana))
    return kept + text[at:], tuple(readings)


def _word_read(before: str, kana: str) -> str:
    """Nothing marks where the word starts, so take the stretch that the dictionary reads most nearly so."""
    run = _WORDS_BEFORE.search(before)
    if not run:
        return ""
    sound = as_katakana(kana).replace(" ", "")
    word, spelled, scores = "", "", {}
    for surface, space, reading in reversed(
        [(each.surface, each.white_space, each.feature.kana or each.surface) for each in tagger()(run[0])]
    ):
        word, spelled = surface + word, reading + spelled
        if not re.match("[ぁ-ゖ・]", word) and (KANJI.search(word) or word[-1].isascii()):
            # Where the dictionary is no help, kana inside a word speak against it, and a kanji takes about two.
            unread = sum(letter not in sound for letter in as_katakana("".join(re.findall("[ぁ-ヺ]", word))))
            likeness = SequenceMatcher(None, spelled, sound).ratio()
            scores[word] = likeness + (likeness == 1) - 0.3 * unread - 0.12 * abs(2 * len(word) - len(sound))
        if space and " " not in kana:
            break
        word = space + word
    return max(scores, key=scores.__getitem__, default="")
