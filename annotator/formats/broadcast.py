"""EBU STL and Scenarist SCC, which ttconv decodes."""

import io
import logging
import math
from collections.abc import Callable, Iterator
from typing import Any

from more_itertools import chunked, split_before

from annotator.formats import limits
from annotator.formats.events import Event, Run
from annotator.formats.records import Document
from annotator.formats.screens import to_cues
from annotator.formats.timecodes import FrameRate
from annotator.text.messages import InputError, Message

_HEADER, _BLOCK = 1024, 128
_COMMENT, _CUMULATIVE = 15, 4  # places in a block

logging.getLogger("ttconv").setLevel(logging.CRITICAL)  # It remarks on every line that is too wide for a screen.


def is_stl(data: bytes) -> bool:
    return data[3:6] == b"STL" and data[8:11] == b".01"


def _events(read: Callable[[], Any], document: Document) -> Iterator[Event]:
    from ttconv.model import Br, P, Text

    try:
        body = read().get_body()
    except Exception:  # ttconv lets through whatever its parsing raises.
        raise InputError(
            "This %(format)s file is damaged or cut short.", format=document.format, file=document.name
        ) from None
    for paragraph in (each for each in (body.dfs_iterator() if body else ()) if isinstance(each, P)):
        pieces = [
            each.get_text() if isinstance(each, Text) else "\n" * isinstance(each, Br)
            for each in paragraph.dfs_iterator()
        ]
        spans = [each for each in paragraph if each.get_begin() is not None]
        start, end = paragraph.get_begin(), paragraph.get_end()
        if start is None:  # Lines that come one after another have the times.
            start = min((each.get_begin() for each in spans), default=0)
            end = max((each.get_end() or 0 for each in spans), default=None)
        if text := "\n".join(filter(None, map(str.strip, "".join(pieces).split("\n")))):
            yield Event(round(float(start), 3), round(float(end), 3) if end else math.inf, [Run(text)], text, None)


def read_stl(data: bytes, document: Document) -> None:
    """Each subtitle is decoded by itself, because ttconv drops one that is shown during another."""
    from ttconv.stl.reader import to_model

    limits.check_count(document.name, len(data) // _BLOCK)
    if len(data) <= _HEADER or len(data) % _BLOCK:
        raise InputError("This %(format)s file is damaged or cut short.", format=document.format, file=document.name)
    blocks = [bytes(block) for block in chunked(data[_HEADER:], _BLOCK) if not block[_COMMENT]]
    numbers = [block[:3] for block in blocks]
    groups = split_before(range(len(blocks)), lambda at: numbers[at] != numbers[at - 1] and blocks[at][_CUMULATIVE] < 2)
    events: list[Event] = []
    for group in groups:
        one = io.BytesIO(data[:_HEADER] + b"".join(blocks[at] for at in group))
        if not (found := list(_events(lambda one=one: to_model(one), document))):  # type: ignore[misc]
            number = int.from_bytes(numbers[group[0]][1:], "little")
            document.note(
                Message("Subtitle %(number)s has no text or no length, and was left out.", {"number": number})
            )
        events += found
    rate = {b"25": 25, b"30": 29.97, b"24": 24, b"23": 23.976, b"50": 50}.get(data[6:8])
    document.timecode_rate = FrameRate.of(rate, rate == 29.97) if rate else None
    document.programmes[""] = to_cues(events, document)


def read_scc(text: str, document: Document) -> None:
    from ttconv.scc.reader import to_model

    limits.check_count(document.name, text.count(" ") // 4)
    document.timecode_rate = FrameRate.of(29.97, ";" in text)
    document.programmes[""] = to_cues(list(_events(lambda: to_model(text), document)), document, painted=True)
