"""Which language a run of captions is in."""

import re
from collections.abc import Sequence

import pycld2

from annotator.text.japanese import JAPANESE, KANA, tagger

CUES_READ, FEWEST_LETTERS = 300, 24


def language_of(texts: Sequence[str]) -> str:
    """A BCP 47 tag. Text that is too short to tell is Japanese or English, by its script."""
    sample = [text for text in texts[:: len(texts) // CUES_READ + 1] if text]
    # A language lesson or a programme of songs may be mostly in another language, and is Japanese all the same.
    if 4 * sum(1 for text in sample if KANA.search(text)) > len(sample):
        return "ja"
    letters = " ".join(re.findall(r"[^\W\d_]+", " ".join(sample)))
    reliable, _, languages = pycld2.detect(letters, isPlainText=True)
    return str(languages[0][1]) if reliable else "ja" if JAPANESE.search(letters) else "en"


def is_garbled(texts: Sequence[str]) -> bool:
    """Whether it looks like one encoding read as another: accents or kanji at random, which make no words."""
    sample = " ".join(texts[:: len(texts) // CUES_READ + 1])[:20_000]
    letters = len(re.findall(r"[^\W\d_]", sample))
    if letters < FEWEST_LETTERS or 20 * len(re.findall("[ぁ-ゖ]", sample)) > letters:
        return False
    if 2 * len(accented := re.findall("[\u00c0-\u00ff]", sample)) > letters:
        return 3 * len(set(accented)) < 2 * len(accented)  # A chart of characters has each once.
    unspaced = "".join(re.findall("[ァ-ー\u3400-\u9fff]", sample))
    if 2 * len(unspaced) < letters or 50 * len(re.findall("[的了是不我在有这這]", sample)) > letters:  # It is Chinese.
        return False
    in_words = sum(len(word.surface) for word in tagger()(sample) if len(word.surface) > 1 and not word.is_unk)
    return 4 * in_words < len(unspaced)
