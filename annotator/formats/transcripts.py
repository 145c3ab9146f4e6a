"""What speech recognisers and video sites write: Whisper's JSON, YouTube's json3 and srv, and a copied transcript."""

import html
import math
import re
from itertools import pairwise
from typing import Any

from annotator.formats import limits
from annotator.formats.events import Event, Run
from annotator.formats.jsonl import Row
from annotator.formats.records import Document
from annotator.formats.screens import to_cues
from annotator.formats.timecodes import subtitle_seconds
from annotator.formats.ttml import Node, parse_xml
from annotator.text.messages import Message

# A time alone on its line, or before the words. A tab or a comma after it would make a table.
PASTED_TIME = re.compile(r"^ *[\[(]?((?:\d{1,2}:)?\d{1,3}:\d\d)[\])]?(?:[ \u3000]+(?![\d,;|\t-])(.*)|\s*?)$", re.M)
_SPOKEN_TIME = re.compile(r"(?:\d+ ?(?:時間|分|秒|hours?|minutes?|seconds?),? ?)+")


def event_from(row: Row) -> Event:
    text = row.text("text", required=True, limit=limits.TEXT) or ""
    is_negative = isinstance(given := row.values.get("start"), int | float) and given < 0
    start = 0 if is_negative else row.seconds("start", required=True) or 0
    end, duration = row.seconds("end"), row.seconds("duration")
    if end is None:
        end = math.inf if duration is None else round(start + duration, 6)
    return Event(start, end, [Run(text)], text, row.line, row.text("speaker") or "")


def events_in(values: Any, name: str) -> list[Event] | None:
    """The cues of one JSON object that holds them all, or None if it is no such object."""
    if not isinstance(values, dict):
        return None
    for key, read in (("segments", event_from), ("transcription", _whisper_cpp_event), ("events", _json3_event)):
        if isinstance(listed := values.get(key), list):
            limits.check_count(name, len(listed))
            events = [event for each in listed if (event := read(Row(each, name, None)))]
            return _one_at_a_time(events) if key == "events" else events
    return None


def _whisper_cpp_event(row: Row) -> Event:
    offsets = Row(row.values.get("offsets", {}), row.file, None)
    text = row.text("text", required=True, limit=limits.TEXT) or ""
    return Event(_milliseconds(offsets, "from"), _milliseconds(offsets, "to"), [Run(text)], text, None)


def _json3_event(row: Row) -> Event | None:
    pieces = row.values.get("segs")
    if not isinstance(pieces, list):
        return None  # It only sets up a window.
    text = "".join(Row(piece, row.file, None).text("utf8", limit=limits.TEXT) or "" for piece in pieces).strip()
    start = _milliseconds(row, "tStartMs")
    end = round(start + _milliseconds(row, "dDurationMs"), 3) if "dDurationMs" in row.values else math.inf
    return Event(start, end, [Run(text)], text, None) if text else None


def _milliseconds(row: Row, name: str) -> float:
    return row.time(name, f"{row.values.get(name)}e-3")


def _one_at_a_time(events: list[Event]) -> list[Event]:
    """Automatic captions keep each line on the screen while the next is spoken."""
    pairs = list(pairwise(events))
    if sum(one.start < following.start < one.end for one, following in pairs) * 2 > len(pairs):
        for one, following in pairs:
            one.end = min(one.end, following.start) if following.start > one.start else one.end
    return events


def read_srv(text: str, document: Document) -> None:
    """YouTube's XML. The first version counts seconds and escapes its text twice, and later ones count milliseconds."""
    root = parse_xml(text, document.name)
    events = []
    for node in (child for parent in [root, *root.elements()] for child in parent.elements()):
        words = _text_of(node).strip()
        if node.name not in ("p", "text") or not words:
            continue
        row = Row(node.attributes, document.name, node.line)
        if "t" in node.attributes:
            start, length = _milliseconds(row, "t"), _milliseconds(row, "d") if "d" in node.attributes else None
        else:
            start, length, words = row.seconds("start", required=True) or 0, row.seconds("dur"), html.unescape(words)
        end = math.inf if length is None else round(start + length, 3)
        events.append(Event(start, end, [Run(words)], words, node.line))
    document.programmes[""] = to_cues(_one_at_a_time(events), document)


def _text_of(node: Node) -> str:
    return "".join(
        child if isinstance(child, str) else "\n" if child.name == "br" else _text_of(child) for child in node.children
    )


def read_pasted(text: str, document: Document) -> None:
    """Each cue lasts until the next."""
    limits.check_count(document.name, text.count("\n") // 2)
    cues: list[tuple[float, int, list[str]]] = []
    for number, line in enumerate(text.split("\n"), 1):
        if time := PASTED_TIME.fullmatch(line):
            cues.append((subtitle_seconds(time[1], document.name, number), number, [time[2]] if time[2] else []))
        elif line.strip() and not cues:
            document.note(Message("Text before the first cue was left out."), number)
        elif line.strip():
            cues[-1][2].append(line.strip())
    events = []
    for start, number, lines in cues:
        # Players repeat the time in words, for screen readers.
        raw = "\n".join(lines[1:] if lines[1:] and _SPOKEN_TIME.fullmatch(lines[0]) else lines)
        events.append(Event(start, math.inf, [Run(raw)], raw, number))
    document.programmes[""] = to_cues(events, document)
