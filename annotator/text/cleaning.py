"""From what captions show to what was said, by whom, and how its words are read."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple, Protocol

from annotator.text.grammar import ends_at_line_break, ends_politely, quotes_what_went_before
from annotator.text.japanese import JAPANESE, separator
from annotator.text.marks import UNNAMED, Line, read_lines
from annotator.text.readings import Readings, without_readings
from annotator.text.voices import Spoken, voices

_UNKNOWN_GLYPHS = re.compile(
    r"\[外:[0-9A-Fa-f]+\]|\{gaiji [^{}]{0,20}\}|&(?:lrm|rlm);|[〓\ufffd\ue000-\uf8ff\U000f0000-\U0010ffff]"
    r"|[\x00-\x08\x0e-\x1f\x7f\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]"
)
_WIDE_OR_NARROW = re.compile("[\uff01-\uffee\u2329\u232a]+")
_FULL_STOP = re.compile(r"""。|[^.]\.["”)]?(?:\s|$)""")
_KATAKANA = re.compile("[ァ-ヺー][ァ-ヺ]")
_SIGN = re.compile("〝[^〞〟]*[〞〟]?")
_MEETING_LABEL = re.compile(r"([^\W\d][^\n:.,!?、。]{0,40}): (?=\S)")


class Shown(Protocol):
    """A cue free of its format's markup. `speaker` is what the format itself says."""

    @property
    def start(self) -> float: ...
    @property
    def end(self) -> float: ...
    @property
    def text(self) -> str: ...
    @property
    def speaker(self) -> str: ...


class Turn(NamedTuple):
    """Where in a cue's text another utterance starts, and whose it is."""

    offset: int
    speaker: str
    narration: bool


class Cleaned(NamedTuple):
    """The fields are those of a `Cue`."""

    text: str = ""
    speaker: str = ""
    continues: bool = False
    narration: bool = False
    readings: Readings = ()
    closed: bool = False
    turns: tuple[Turn, ...] = ()


def normal_width(text: str) -> str:
    """Widen half-width kana and narrow full-width letters. NFKC throughout would also spoil `…`, `①` and `½`."""
    return _WIDE_OR_NARROW.sub(lambda run: unicodedata.normalize("NFKC", run[0]), text)


def is_punctuated(texts: Sequence[str]) -> bool:
    return sum(1 for text in texts if _FULL_STOP.search(text)) * 8 > len(texts)


def clean(cues: Sequence[Shown]) -> list[Cleaned]:
    """Clean a programme's cues, which are in reading order."""
    texts = [unicodedata.normalize("NFC", normal_width(_UNKNOWN_GLYPHS.sub("", cue.text))).strip() for cue in cues]
    in_japanese = sum(1 for text in texts if JAPANESE.search(text)) * 4 > len(texts)
    labelled = _every_cue_is_labelled(texts)
    read: list[tuple[list[Line], Readings]] = []
    for cue, text in zip(cues, texts, strict=True):
        speaker = cue.speaker
        if labelled and (label := _MEETING_LABEL.match(text)):
            speaker, text = label[1], text[label.end() :]
        japanese = in_japanese or bool(JAPANESE.search(text))
        text, readings = without_readings(text) if "(" in text else (text, ())
        lines = read_lines(text, japanese)
        if lines and speaker and lines[0].label in ("", UNNAMED):
            lines[0].label = speaker
        read.append((lines, readings))

    punctuated = is_punctuated(["\n".join(line.words for line in lines) for lines, _ in read if lines])
    # Translated subtitles name no speakers, and keep one kind of quotation mark for what is written in the picture.
    signs = sum(bool(line.label) for lines, _ in read for line in lines) * 50 < len(read) - 50
    spoken, silent_since = [], 0.0
    for cue, (lines, _) in zip(cues, read, strict=True):
        for above, line in zip([None, *lines], lines, strict=False):
            ended = above is not None and _ends_above(above, line, punctuated, signs)
            spoken.append(Spoken(line, None if above else cue.start - silent_since, ended))
            silent_since = cue.end
    said = iter(zip(spoken, voices(spoken), strict=True))

    cleaned = []
    for lines, readings in read:
        if not lines:
            cleaned.append(Cleaned())
            continue
        _, first = next(said)
        text, turns, speaker = lines[0].words, [], first.speaker
        for above in lines[:-1]:
            (line, _, ended), voice = next(said)
            if not ended:
                # Only live captions, which are punctuated, break a line inside a word.
                two_names = not punctuated and _KATAKANA.fullmatch(text[-1] + line.words[0])
                text += " " if two_names else separator(text, line.words)
            else:
                another = line.label or line.apart or above.closes
                text += "\n" if another else "" if text[-1] in "。!?" and not separator(text, line.words) else " "
                turns.append(Turn(len(text), *voice))
            text += line.words
        last = lines[-1]
        closed = bool(last.closes) or (last.sung and in_japanese)
        speaker = speaker or (UNNAMED if lines[0].label else "")
        cleaned.append(Cleaned(text, speaker, last.continues, first.narration, readings, closed, tuple(turns)))
    return cleaned


def _every_cue_is_labelled(texts: Sequence[str]) -> bool:
    """Meeting software starts each cue with `Name: `. In any other file, that may be text."""
    names = Counter(label[1] for text in texts if ": " in text and (label := _MEETING_LABEL.match(text)))
    return names.total() > 0.6 * len(texts) and names.total() > len(names)


def _ends_above(above: Line, line: Line, punctuated: bool, signs: bool) -> bool:
    """Whether a line starts another utterance than the line above it."""
    if line.label:
        return not (above.continues and line.label == above.label)
    if signs and not punctuated and _SIGN.fullmatch(line.words):
        return True
    if above.continues and (above.words[-1] != "。" or not line.apart):
        return False
    if line.apart or above.closes:
        return True
    if not JAPANESE.search(above.words):
        return False
    if above.words[-1] in "。!?":
        return above.words.count("「") <= above.words.count("」") and not quotes_what_went_before(line.words)
    if punctuated and not ends_politely(above.words):
        return False
    return not (punctuated and line.words[0] in "、。") and ends_at_line_break(above.words, line.words)
