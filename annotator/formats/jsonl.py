"""Segments, pairs and cues as JSON Lines."""

import json
import re
from collections.abc import Iterator
from typing import Any

from annotator.formats import limits
from annotator.formats.decoding import decode
from annotator.formats.records import Pair, Segment
from annotator.formats.timecodes import parse_time
from annotator.text.messages import InputError

LABELS = ("positive", "negative", "unsure")
# JSON can spell these, but no database or terminal takes them.
_NOT_TEXT = re.compile("[\x00\ud800-\udfff]")


class Row:
    """One JSON object, whose fields are checked as they are read."""

    def __init__(self, values: Any, file: str, line: int | None) -> None:
        if not isinstance(values, dict):
            raise InputError("Each line must be one JSON object.", file=file, line=line)
        self.values, self.file, self.line = values, file, line

    def _get(self, name: str, required: bool) -> Any:
        value = self.values.get(name)
        if value is None and required:
            raise InputError('"%(field)s" is missing.', field=name, file=self.file, line=self.line)
        return value

    def checked(self, name: str, value: Any, limit: int) -> str:
        if not isinstance(value, str) or _NOT_TEXT.search(value):
            raise InputError('"%(field)s" must be text.', field=name, file=self.file, line=self.line)
        return limits.check_length(self.file, self.line, value, limit)

    def text(self, name: str, *, required: bool = False, limit: int = limits.NAME) -> str | None:
        value = self.values.get(name)
        if value is None:
            return self._get(name, required) if required else None
        if type(value) is str and len(value) <= limit and value.isprintable():  # nearly always, and quick to tell
            return value
        return self.checked(name, str(value) if type(value) is int else value, limit)

    def texts(self, name: str, *, required: bool = False) -> tuple[str, ...] | None:
        value = self._get(name, required)
        if value is None:
            return None
        if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
            raise InputError('"%(field)s" must be a list of texts.', field=name, file=self.file, line=self.line)
        return tuple(self.checked(name, item, limits.TEXT) for item in value)

    def seconds(self, name: str, *, required: bool = False) -> float | None:
        value = self._get(name, required)
        return None if value is None else self.time(name, value)

    def time(self, name: str, value: Any) -> float:
        if type(value) in (int, float) and value >= 0:
            return limits.check_time(value, value, self.file, self.line)
        try:
            return parse_time(value if isinstance(value, str) else "")
        except InputError as error:
            if "limit" in error.message.values:
                raise InputError(
                    error.message.template, file=self.file, line=self.line, **error.message.values
                ) from None
            raise InputError(
                '"%(field)s" must be a number of seconds.', field=name, file=self.file, line=self.line
            ) from None


def parse_json(text: str, name: str, line: int = 1) -> Any:
    try:
        return json.loads(text)
    except RecursionError:
        raise limits.too_deep(name, line) from None
    except ValueError as error:
        line += getattr(error, "lineno", 1) - 1
        cause = getattr(error, "msg", "number too long")
        raise InputError("This is not valid JSON (%(cause)s).", cause=cause, file=name, line=line) from None


def rows(name: str, text: str, first_line: int = 1) -> Iterator[Row]:
    """The objects of JSON Lines, or of the one array that some programs write instead."""
    if re.match(r"\s*\[\s*\{", text):
        yield from (Row(values, name, None) for values in parse_json(text, name, first_line))
        return
    limits.check_count(name, text.count("\n") // 2)
    for number, line in enumerate(text.split("\n"), first_line):
        if line.strip():
            yield Row(parse_json(line, name, number), name, number)


def segment_from(row: Row, *, labelled: bool) -> Segment:
    label = (row.text("label", required=labelled) or "").strip().lower() or None
    if labelled and label not in LABELS:
        raise InputError('"label" must be positive, negative or unsure.', file=row.file, line=row.line)
    return Segment(
        row.text("id", required=True) or "",
        row.texts("sentences", required=True) or (),
        row.text("key", required=labelled) or "",
        label,
        row.text("programme"),
        row.text("category"),
        row.seconds("start"),
        row.seconds("end"),
        row.line,
    )


def pair_from(row: Row, *, caption: bool, sentences: bool) -> Pair:
    pair = Pair(
        row.text("id", required=True) or "",
        row.text("caption", required=caption, limit=limits.TEXT) or "",
        row.texts("sentences", required=sentences),
        row.text("video"),
        row.seconds("start"),
        row.seconds("end"),
        row.text("action"),
        row.line,
        row.values.get("links") if caption or "caption" in row.values else None,
    )
    if pair.links is not None and not _links_fit(pair):
        raise InputError(
            '"links" needs a list for each sentence, of [start, end] ranges within the caption.',
            file=row.file,
            line=row.line,
        )
    return pair


def _links_fit(pair: Pair) -> bool:
    def is_range(span: Any) -> bool:
        is_two_numbers = isinstance(span, list) and list(map(type, span)) == [int, int]
        return is_two_numbers and 0 <= span[0] < span[1] <= len(pair.caption)

    if not isinstance(pair.links, list) or len(pair.links) != len(pair.sentences or ()):
        return False
    return all(isinstance(spans, list) and all(map(is_range, spans)) for spans in pair.links)


def read_segments(name: str, data: bytes, *, labelled: bool = True) -> list[Segment]:
    """Read segments, each of which needs a label and a key term unless `labelled` is false."""
    return [segment_from(row, labelled=labelled) for row in rows(name, decode(name, data))]


def read_pairs(name: str, data: bytes, *, caption: bool = True, sentences: bool = True) -> list[Pair]:
    """Read pairs. `caption` and `sentences` say which of those fields each line must have."""
    return [pair_from(row, caption=caption, sentences=sentences) for row in rows(name, decode(name, data))]
