"""Joining cues into sentences.

A file that uses sentence punctuation or continuation arrows is joined by them. In Japanese with neither, grammar
decides. Offsets count code points in a cue's cleaned text, and ends are exclusive.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple, Protocol

from annotator.text.cleaning import POLITE_BREAK, POLITE_ENDING
from annotator.text.japanese import JAPANESE, separator, tagger

# Without an arrow, nothing runs on across a longer silence, in seconds.
LONGEST_PAUSE = 10.0
# In code points. A stretch that nothing has ended by then ends with its cue.
LONGEST_SENTENCE = 600

_STOP = re.compile(r"""[。!?]+[」』)"”’']*|\.+["”’')]*(?= |$)|\n|[「『]|[」』]""")
_FULL_STOP = re.compile(r"""[^.]\.["”)]?(?: |$)""")
_QUOTED = re.compile(r"と|って|など|[、,]")
_ABBREVIATION = re.compile(r"(?:\b(?:Mrs?|Ms|Dr|Prof|St|Mt|Jr|Sr|vs|No|e\.g|i\.e)|\b[A-HJ-Z])$")
# Nouns by the dictionary, which after a verb or an adjective join clauses as "because" and "when" do.
_CLAUSE_NOUN = re.compile(r"[うくぐすつぬぶむるたいなの](?:ため|時|とき|場合|際)$")
_POLITE = re.compile(f"{POLITE_ENDING}$")


class TimedText(Protocol):
    @property
    def start(self) -> float: ...
    @property
    def end(self) -> float: ...
    @property
    def text(self) -> str: ...
    @property
    def speaker(self) -> str: ...
    @property
    def continues(self) -> bool: ...
    @property
    def narration(self) -> bool: ...
    @property
    def readings(self) -> tuple[tuple[str, str], ...]: ...
    @property
    def closed(self) -> bool: ...


class Sentence(NamedTuple):
    """`speaker` is a name, or empty where it is not known. `readings` are words as written, each with its kana."""

    first_cue: int
    start_offset: int
    last_cue: int
    end_offset: int
    text: str
    start: float
    end: float
    speaker: str = ""
    narration: bool = False
    readings: tuple[tuple[str, str], ...] = ()


def span_text(texts: Sequence[str], start_offset: int, end_offset: int) -> str:
    """The text from `start_offset` in the first of these cue texts to `end_offset` in the last, on one line."""
    pieces = list(texts)
    pieces[-1] = pieces[-1][:end_offset]
    pieces[0] = pieces[0][start_offset:]
    joined = ""
    for piece in pieces:
        joined += separator(joined, piece) + piece
    return joined.replace("\n", " ").strip()


def split_sentences(text: str) -> list[str]:
    """Split a passage at its sentence punctuation."""
    sentences, start = [], 0
    for end, following in _stops(text, "", punctuated=True):
        sentences.append(text[start:end])
        start = following
    return [*sentences, text[start:]] if text[start:].strip() else sentences


def join_cues(cues: Sequence[TimedText]) -> list[Sentence]:
    """One programme's sentences, which take their times from their first and last cues. Cues are in reading order."""
    spoken = [index for index, cue in enumerate(cues) if cue.text]
    texts = [cues[index].text for index in spoken]
    japanese = sum(1 for text in texts if JAPANESE.search(text)) * 4 > len(texts)
    punctuated = sum(1 for text in texts if "。" in text or _FULL_STOP.search(text)) * 8 > len(texts)
    arrows = sum(cue.continues for cue in cues) * 50 > len(texts)
    runs_on: Callable[[str], bool]
    if punctuated:
        runs_on = _not_plainly_ended if arrows else _always
    elif japanese and not arrows:
        runs_on = _grammar_runs_on
    else:
        runs_on = _ends_in_comma

    sentences = []
    first, start_offset, length, speaker = -1, 0, 0, ""

    def close(last: int, end_offset: int) -> None:
        if first == last:
            text, end = cues[last].text[start_offset:end_offset], cues[last].end
        else:
            within = cues[first : last + 1]
            text = span_text([cue.text for cue in within], start_offset, end_offset)
            end = max(cue.end for cue in within)
        opening = cues[first]
        name = "" if "\n" in opening.text[:start_offset] else opening.speaker.strip("?")
        readings = tuple(pair for cue in cues[first : last + 1] for pair in cue.readings if pair[0] in text)
        sentences.append(
            Sentence(first, start_offset, last, end_offset, text, opening.start, end, name, opening.narration, readings)
        )

    for position, index in enumerate(spoken):
        cue = cues[index]
        following = cues[spoken[position + 1]] if position + 1 < len(spoken) else None
        speaker = cue.speaker or speaker
        if first < 0:
            first, start_offset, length = index, 0, 0
        stopped = False
        for end_offset, next_offset in _stops(cue.text, following.text if following else "", punctuated):
            if next_offset == len(cue.text):
                stopped = True
            else:
                close(index, end_offset)
                first, start_offset, length = index, next_offset, 0
        length += len(cue.text) - (start_offset if first == index else 0)
        if following is None or length > LONGEST_SENTENCE:
            ends = True
        elif cue.continues:
            ends = stopped and cue.text[-1] == "。"
        else:
            # A speaker's first mention may come in the middle of their sentence.
            other_speaker = following.speaker == "?" or (
                following.speaker not in ("", speaker) and bool(speaker or _POLITE.search(cue.text[-8:]))
            )
            stopped = stopped or cue.closed
            ends = stopped or other_speaker or following.start - cue.end > LONGEST_PAUSE or not runs_on(cue.text)
        if ends:
            close(index, len(cue.text))
            first = -1
    return sentences


def _stops(text: str, following: str, punctuated: bool) -> Iterator[tuple[int, int]]:
    """Where sentences end within one cue, each with the offset at which the next one starts."""
    ends = list(_punctuation(text, following))
    if not punctuated and " " in text:
        ends = sorted(ends + [ending.end() for ending in POLITE_BREAK.finditer(text)])
    previous = 0
    for end in ends:
        if end > previous:
            previous = len(text) - len(text[end:].lstrip()) if text[end : end + 1].isspace() else end
            yield end, previous


def _punctuation(text: str, following: str) -> Iterator[int]:
    quoted = False
    for stop in _STOP.finditer(text):
        mark, end = stop[0], stop.end()
        after = text[end : end + 4].lstrip() or following[:3]
        if mark in "「『":
            quoted = "」" in text[end : end + 200] or "』" in text[end : end + 200]
        elif mark in "」』":
            quoted = False
        elif mark == "\n":
            quoted = False
            yield stop.start()
        elif mark[0] == ".":
            abbreviated = mark == "." and _ABBREVIATION.search(text[max(0, end - 7) : end - 1])
            trails_off = mark.startswith("..") or end < len(text)
            if not abbreviated and not (trails_off and (after[:1].islower() or after[:1] == ".")):
                yield end
        elif mark[-1] in "。!?":
            # 「本当?」 has its own branch; this is 本当?と聞く, a quotation's inner full stop, or an address.
            inside = mark[-1] != "。" and end < len(text) and (_QUOTED.match(after) or text[end].isascii())
            if not quoted and (not inside or (text[end] == " " and not after[:1].islower())):
                yield end
        else:
            quoted = False
            if not _QUOTED.match(after) and not (end < len(text) and after[:1].islower()):
                yield end


def _always(text: str) -> bool:
    return True


def _not_plainly_ended(text: str) -> bool:
    """With neither its arrow nor its full stop, a cue has lost one of them."""
    return not _POLITE.search(text[-8:])


def _ends_in_comma(text: str) -> bool:
    return text[-1] in "、,"


def _grammar_runs_on(text: str) -> bool:
    if _ends_in_comma(text) or text[-1] == "を":
        return True
    return not _POLITE.search(text[-8:]) and bool(_CLAUSE_NOUN.search(text[-4:]) or _tail_runs_on(text[-12:]))


@lru_cache(maxsize=4096)
def _tail_runs_on(tail: str) -> bool:
    """A particle or a continuing form runs on. A final form or a bare noun ends its sentence."""
    part, subpart, _, _, _, form, *_ = tagger()(tail)[-1].feature_raw.split(",")
    if part == "助詞":
        return subpart != "終助詞"
    if part in ("動詞", "形容詞", "助動詞", "接尾辞") and form != "*":
        return form.startswith(("連用形", "仮定形", "未然形")) or tail.endswith("な")
    return part in ("接続詞", "連体詞", "接頭辞", "副詞")
