"""ASS and SSA, as Aegisub, ffmpeg and the converters for Japanese broadcasts write them."""

import re
from typing import NamedTuple

from annotator.formats import limits
from annotator.formats.events import Event, Run
from annotator.formats.records import Document
from annotator.formats.ruby import ONLY_KANA
from annotator.formats.screens import to_cues
from annotator.formats.timecodes import subtitle_seconds
from annotator.text.japanese import without_reading_lines
from annotator.text.messages import InputError, Message

_EVENT_FIELDS = ["layer", "start", "end", "style", "name", "marginl", "marginr", "marginv", "effect", "text"]
_NOT_TEXT = re.compile(r"(?:^|[^a-z])rub[iy](?:$|[^a-z])|furigana|ルビ|ふりがな|^box$")
# What editors write in the field for a name, where nobody has given one.
_NO_NAME = ("ntp", "default", "*default")
_BLOCK = re.compile(r"\{([^{}]*)\}|\{(?=\\)[^{}]*$")
_OVERRIDE = re.compile(r"\\(fscy|fs(?=\d)|p(?=\d)|1?c(?=&)|r(?!nd)|pos|move)([^\\]*)")
_ANIMATION = re.compile(r"\\t\((?:[^()]|\([^()]*\))*\)?")
_NUMBER = re.compile(r"-?\d{1,6}(?:\.\d+)?")
_FFMPEG_SIZE = 36.0


class Style(NamedTuple):
    size: float = _FFMPEG_SIZE
    scale: float = 100.0
    colour: str = "ffffff"


def read_substation(text: str, document: Document) -> None:
    limits.check_count(document.name, text.count("Dialogue:"))
    styles: dict[str, Style] = {}
    style_fields, event_fields = ["name", "fontname", "fontsize", "primarycolour"], _EVENT_FIELDS
    events, section = [], ""
    # Times are in hundredths, so .100 is a whole second, unless the file writes thousandths.
    carry = "1000" if re.search(r":\d\d\.(?!100,)\d{3},", text) or not re.search(r":\d\d\.\d\d,", text) else "100"
    for number, line in enumerate(text.split("\n"), 1):
        kind, _, rest = line.strip().partition(":")
        kind = kind.lower().rstrip()
        if kind.startswith("[") and kind.endswith("]"):
            section = kind
        elif kind == "format":
            fields = [field.strip().lower().replace("actor", "name") for field in rest.split(",")]
            style_fields, event_fields = (style_fields, fields) if section == "[events]" else (fields, event_fields)
        elif kind == "style":
            values = dict(zip(style_fields, (value.strip() for value in rest.split(",")), strict=False))
            styles[values.get("name", "").lower()] = Style(
                _number(values.get("fontsize", ""), _FFMPEG_SIZE),
                _number(values.get("scaley", ""), 100),
                _colour(values.get("primarycolour", "ffffff")),
            )
        elif kind == "dialogue":
            limits.check_length(document.name, number, rest, limits.RAW_TEXT)
            values = dict(zip(event_fields, rest.split(",", len(event_fields) - 1), strict=False))
            events.append(_event(values, styles, document.name, number, carry))
        elif section == "[events]" and kind and kind[0] not in ";!" and kind != "comment":
            document.note(Message("A line that is not dialogue was left out."), number)
    if not events and section != "[events]":
        raise InputError("The file has no [Events] section.", file=document.name)
    if not styles:
        # assdumper writes no sizes, so its ruby is a line like any other.
        for event in events:
            if len({run.size for run in event.runs}) == 1 and len(event.text) < limits.TEXT:
                event.runs = [event.runs[0]._replace(text=without_reading_lines(event.text))]
    document.programmes[""] = to_cues(events, document, painted=True)


def _number(text: str, default: float) -> float:
    match = _NUMBER.search(text)
    return abs(float(match[0])) or default if match else default


def _colour(text: str) -> str:
    return text.strip("&Hh ").lower().zfill(6)[-6:]


def _event(values: dict[str, str], styles: dict[str, Style], file: str, line: int, carry: str) -> Event:
    if not {"start", "end", "text"} <= values.keys():
        raise InputError("The Dialogue line has too few fields.", file=file, line=line)
    start, end = (_seconds(values[field].strip(), file, line, carry) for field in ("start", "end"))
    name = values.get("name", "").strip()
    event = Event(start, end, [], values["text"], line, "" if name.lower() in _NO_NAME else name)
    own_style = values.get("style", "").strip().lstrip("*").lower()
    event.style = own_style
    read_overrides(event, styles)
    event.clears = not _BLOCK.sub("", event.raw).replace("\\N", "").strip()
    return event


def _seconds(time: str, file: str, line: int, carry: str) -> float:
    """Some converters put a minus before each field of a time below zero."""
    if re.fullmatch(r"0:-?\d+:-?\d+\.-?\d+", time) and "-" in time:
        return 0.0
    return subtitle_seconds(re.sub(r"^(\d+:\d+:\d+):", r"\1.", time), file, line, carry)


def _is_not_text(style: str, text: str, styles: dict[str, Style]) -> bool:
    """A style's name may say that it is for ruby or frames. A character may be called Ruby too."""
    small = style == "small" and ("normal" in styles or not styles)
    named = small or bool(_NOT_TEXT.search(style))
    return named and (style == "box" or "furigana" in style or bool(ONLY_KANA.fullmatch(text)))


def read_overrides(event: Event, styles: dict[str, Style]) -> None:
    """Fill in an event's runs, colour and position from its raw text."""
    own_style, event.runs = event.style, []
    base = styles.get(own_style) or styles.get("default") or Style()
    name, style, drawing = own_style, base, False
    position: tuple[float, float] | None = None
    for index, piece in enumerate(_BLOCK.split(event.raw)):
        if index % 2 == 0:
            if piece and not drawing:
                text = re.sub(r"\\[Nn]", "\n", piece).replace("\\h", " ")
                ruby = _is_not_text(name, text, styles)
                event.runs.append(Run(text, 0 if ruby else style.size * style.scale / 100))
                if text.strip() and not ruby:
                    event.colour = event.colour or style.colour
                    event.position = event.position or position
            continue
        for tag, value in _OVERRIDE.findall(_ANIMATION.sub("", piece or "")):
            if tag == "fs":
                style = style._replace(size=_number(value, base.size))
            elif tag == "fscy":
                style = style._replace(scale=_number(value, base.scale))
            elif tag == "p":
                drawing = _number(value, 0) > 0
            elif tag == "r":
                name = value.strip().lower() or own_style
                style = styles.get(name, base)
            elif tag.endswith("c"):
                style = style._replace(colour=_colour(value))
            elif len(numbers := _NUMBER.findall(value)) > 1:
                position = float(numbers[1]), float(numbers[0])
