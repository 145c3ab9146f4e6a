"""Which language a run of captions is in."""

import re
from collections.abc import Sequence

import pycld2

from annotator.text.japanese import JAPANESE, KANA

CUES_READ = 300


def language_of(texts: Sequence[str]) -> str:
    """A BCP 47 tag. Text that is too short to tell is Japanese or English, by its script."""
    sample = [text for text in texts[:: len(texts) // CUES_READ + 1] if text]
    # A language lesson or a programme of songs may be mostly in another language, and is Japanese all the same.
    if 4 * sum(1 for text in sample if KANA.search(text)) > len(sample):
        return "ja"
    letters = " ".join(re.findall(r"[^\W\d_]+", " ".join(sample)))
    reliable, _, languages = pycld2.detect(letters, isPlainText=True)
    return str(languages[0][1]) if reliable else "ja" if JAPANESE.search(letters) else "en"
