"""What a classifier knows before anyone has marked anything.

The text files are scripts in the manner of broadcast narration, drama and chat. A language model wrote and marked
them for Togaki: the history is real, and the people of today are characters. A line is one sentence.

    # a title                 begins a programme
    < text                    narration
    (name) text               a speaker
    [place] {person}          an introduction. -1 or +2 before the closing bracket adds sentences before or after
    [?place]                  an unsure one
    漢字(かな)                 a reading
    an empty line             a pause
"""

import re
from functools import cache
from importlib.resources import files

from classifier.engine.marked import Marked, PassageLabel
from classifier.engine.transcript import Utterance

SCRIPTS = ("history.txt", "lives.txt", "factual.txt", "drama.txt")
_BRACKETS = {"place": "[]", "person": "{}"}
CATEGORIES = tuple(_BRACKETS)
_VOICE = re.compile(r"(?P<narration>< )|\((?P<speaker>[^()]+)\) ")
_READING = re.compile(r"(?<=[一-鿿々ヶ])\(([ぁ-ゖー ]+)\)")
_MARKUP = re.compile(r"[\[{]\??|(?:-\d)?(?:\+\d)?[\]}]")
_LETTERS_A_SECOND = 5
_PAUSE = 3.0


@cache
def programmes(category: str) -> list[Marked]:
    """Nothing for a category that the scripts do not mark."""
    if category not in CATEGORIES:
        return []
    scripts = "".join(files(__package__).joinpath(name).read_text("utf-8") for name in SCRIPTS)
    return [_programme(script, category) for script in re.split(r"^# ", scripts, flags=re.MULTILINE)[1:]]


def _programme(script: str, category: str) -> Marked:
    title, *rows = script.splitlines()
    opening, closing = map(re.escape, _BRACKETS[category])
    mark = re.compile(rf"{opening}(\??)(.+?)(?:さん|先生)?(?:-(\d))?(?:\+(\d))?{closing}")
    lines: list[Utterance] = []
    verdicts, time = [], 0.0
    for row in rows:
        if not row:
            time += _PAUSE
            continue
        voice = _VOICE.match(row)
        row = row[voice.end() :] if voice else row
        readings = re.findall(r"([一-鿿々ヶ]+)\(([ぁ-ゖー ]+)\)", row)
        row = _READING.sub("", row)
        for unsure, key, before, after in mark.findall(row):
            first, last = len(lines) - int(before or 0), len(lines) + int(after or 0)
            verdicts.append(PassageLabel(first, last, key, None if unsure else True, f"sample:{title}"))
        text = _MARKUP.sub("", row)
        start, time = time, time + 1 + len(text) / _LETTERS_A_SECOND
        speaker, narration = (voice["speaker"] or "", bool(voice["narration"])) if voice else ("", False)
        lines.append(Utterance(text, start, time, speaker, narration, readings))
    return Marked(f"sample {title}", lines, verdicts)
