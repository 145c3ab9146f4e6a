"""Who says each line of a programme, and whether it is narration. Captions mark only the changes."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from annotator.text.marks import UNNAMED, Line

# How many lines a pair of narration brackets may span.
LONGEST_NARRATION = 40
# In seconds. After a longer silence, a line with no label is not known to be the narrator's. One who has
# trailed off is given longer.
LONGEST_WAIT = 6.0

_NARRATOR = re.compile(
    r"(?:^|[・: ])(?:語り手?|ナレ(?:ーター?|ーション)?|NA?|(?i:narrat(?:or|ion)))(?:$|[・: ])"
    r"|[^ -~]N$"  # after a name, as scripts write it
)
_ABOUT_A_NAME = re.compile(r"(?<=.)(?:の(?:心の)?声|[・:](?:回想|心の声|電話)|(?<=[^ -~])N)$")
_NOT_A_NAME = re.compile(r"回想|心の声|現在|[ァ-ヺー一-鿿]+語")
_TALK = re.compile(r"(?:[!?]|[よねわぞさ]|な[あぁ]|じゃん|っす|けど)$|^(?:はい|うん|いや|[あえおへわ][っあえぇー~])")


class Voice(NamedTuple):
    speaker: str = ""
    narration: bool = False


class Spoken(NamedTuple):
    """`pause` is the silence before the line, or None if the line above is of the same cue."""

    line: Line
    pause: float | None
    after_an_end: bool


def voices(spoken: Sequence[Spoken]) -> list[Voice]:
    bracketed = _in_narration_brackets(spoken)
    found = []
    voice, interrupted = Voice(), None
    previous = Line("")
    for (line, pause, after_an_end), narrated in zip(spoken, bracketed, strict=True):
        waited = (pause or 0) > LONGEST_WAIT * (3 if previous.words.endswith("…") else 1)
        goes_on = previous.continues or (pause is None and not after_an_end)
        if line.label:
            name = "" if line.label == UNNAMED or _NOT_A_NAME.fullmatch(line.label) else line.label
            new = Voice(_ABOUT_A_NAME.sub("", name), bool(_NARRATOR.search(name)))
            if previous.continues and new != voice:
                interrupted = voice
            elif new == interrupted:
                interrupted = None
            voice = new
        elif goes_on or (narrated and not line.opens) or (pause is None and line.continues and not line.apart):
            pass
        elif interrupted and not waited:
            voice, interrupted = interrupted, None
        elif not voice.narration or waited or line.apart or _TALK.search(line.words):
            voice, interrupted = Voice(), None
        found.append(Voice(voice.speaker, True) if narrated else voice)
        previous = line
    return found


def _in_narration_brackets(spoken: Sequence[Spoken]) -> list[bool]:
    """A bracket whose partner is missing reaches only as far as its sentence is marked to go on."""
    inside = [False] * len(spoken)

    def joined(at: int) -> bool:
        return 0 < at < len(spoken) and (spoken[at].pause is None or spoken[at - 1].line.continues)

    opened = None
    for at, (line, _, _) in enumerate(spoken):
        if line.opens_narration:
            opened = last = at
            while not spoken[last].line.closes and joined(last + 1) and not spoken[last + 1].line.opens:
                last += 1
            inside[at : last + 1] = [True] * (last + 1 - at)
        if line.closes_narration:
            first = at
            if opened is not None and at - opened <= LONGEST_NARRATION:
                first = opened
            while first != opened and joined(first) and not spoken[first - 1].line.closes:
                first -= 1
            for between in range(first, at + 1):
                inside[between] = between in (first, at) or not spoken[between].line.label
            opened = None
    return inside
