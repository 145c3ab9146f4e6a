"""Segments and pairs as JSON Lines."""

import json
import math
from collections.abc import Iterator
from typing import Any

from annotator.formats.decoding import decode
from annotator.formats.records import Pair, Segment
from annotator.text.messages import InputError

LABELS = ("positive", "negative", "unsure")


class Row:
    """One line's object, whose fields are checked as they are read."""

    def __init__(self, values: dict[str, Any], file: str, line: int) -> None:
        self.values, self.file, self.line = values, file, line

    def _get(self, name: str, required: bool) -> Any:
        value = self.values.get(name)
        if value is None and required:
            raise InputError('"%(field)s" is missing.', field=name, file=self.file, line=self.line)
        return value

    def text(self, name: str, *, required: bool = False) -> str | None:
        value = self._get(name, required)
        if type(value) is int:
            return str(value)
        if value is not None and not isinstance(value, str):
            raise InputError('"%(field)s" must be text.', field=name, file=self.file, line=self.line)
        return value

    def texts(self, name: str, *, required: bool = False) -> tuple[str, ...] | None:
        value = self._get(name, required)
        if value is None:
            return None
        if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
            raise InputError('"%(field)s" must be a list of texts.', field=name, file=self.file, line=self.line)
        return tuple(value)

    def seconds(self, name: str) -> float | None:
        value = self.values.get(name)
        if value is not None and (type(value) not in (int, float) or not math.isfinite(value)):
            raise InputError('"%(field)s" must be a number of seconds.', field=name, file=self.file, line=self.line)
        return value


def rows(name: str, text: str) -> Iterator[Row]:
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        try:
            values = json.loads(line)
        except ValueError as error:
            cause = getattr(error, "msg", str(error))
            raise InputError("This is not valid JSON (%(cause)s).", cause=cause, file=name, line=number) from None
        if not isinstance(values, dict):
            raise InputError("Each line must be one JSON object.", file=name, line=number)
        yield Row(values, name, number)


def read_segments(name: str, data: bytes, *, labelled: bool = True) -> list[Segment]:
    """Read segments, each of which needs a label unless `labelled` is false."""
    segments = []
    for row in rows(name, decode(name, data)):
        label = (row.text("label", required=labelled) or "").strip().lower() or None
        if labelled and label not in LABELS:
            raise InputError('"label" must be positive, negative or unsure.', file=name, line=row.line)
        segments.append(
            Segment(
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
        )
    return segments


def read_pairs(name: str, data: bytes, *, caption: bool = True, sentences: bool = True) -> list[Pair]:
    """Read pairs. `caption` and `sentences` say which of those fields each line must have."""
    return [
        Pair(
            row.text("id", required=True) or "",
            row.text("caption", required=caption) or "",
            row.texts("sentences", required=sentences),
            row.text("video"),
            row.seconds("start"),
            row.seconds("end"),
            row.text("action"),
            row.line,
        )
        for row in rows(name, decode(name, data))
    ]
