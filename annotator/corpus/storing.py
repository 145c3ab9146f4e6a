"""Writes a track's cues and sentences."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from django.db import connection, models
from more_itertools import chunked

from annotator import formats
from annotator.corpus.models import Cue, Sentence
from annotator.text import sentences as joining

# SQLite takes 32,766 values in a statement.
_MOST_VALUES = 30_000


class CueRow(NamedTuple):
    start: float | None
    end: float | None
    text: str
    raw: str = ""
    external_id: str = ""
    action: str = ""
    speaker: str = ""
    narration: bool = False
    readings: tuple[tuple[str, str], ...] = ()

    @classmethod
    def of(cls, cue: formats.Cue) -> "CueRow":
        return cls(cue.start, cue.end, cue.text, cue.raw, "", "", cue.speaker, cue.narration, cue.readings)


def insert_rows(
    model: type[models.Model], names: Sequence[str], rows: Sequence[Sequence[Any]], **shared: Any
) -> list[int]:
    """Insert rows of plain numbers and text, and return their ids. Other fields take `shared`, or their defaults.

    This is several times as fast as `bulk_create`, which builds a model and prepares each value for every row.
    """
    blank = model(**shared)
    fields = {field.attname: field for field in model._meta.concrete_fields if not field.primary_key}
    named = [fields.pop(name) for name in names]
    rest = [field.get_db_prep_save(field.pre_save(blank, True), connection) for field in fields.values()]
    columns = [connection.ops.quote_name(str(field.column)) for field in (*named, *fields.values())]
    head = f"INSERT INTO {connection.ops.quote_name(model._meta.db_table)} ({', '.join(columns)}) VALUES "
    places, size = f"({','.join(['%s'] * len(columns))})", min(500, _MOST_VALUES // len(columns))
    ids: list[int] = []
    with connection.cursor() as cursor:
        for batch in chunked(rows, size):
            values = [value for row in batch for value in (*row, *rest)]
            cursor.execute(f"{head}{','.join([places] * len(batch))} RETURNING id", values)
            ids += sorted(pk for (pk,) in cursor.fetchall())  # They rise with the rows, but may come in any order.
    return ids


def _json(readings: Sequence[Sequence[str]]) -> str:
    return json.dumps(readings) if readings else "[]"


def insert_cues(rows: Sequence[tuple[int, int, CueRow]]) -> list[int]:
    """Each row is a track's id, a position and a cue."""
    flat = [(track_id, position, *cue[:-1], _json(cue.readings)) for track_id, position, cue in rows]
    return insert_rows(Cue, ["track_id", "position", *CueRow._fields], flat)


def insert_sentences(rows: Sequence[tuple[int, int, joining.JoinedSentence, Sequence[int]]]) -> list[int]:
    """Each row is a track's id, a position, a sentence, and the ids of the track's cues in order."""
    flat = [
        (track_id, position, cue_ids[first], start_offset, cue_ids[last], *rest, _json(readings))
        for track_id, position, (first, start_offset, last, *rest, readings), cue_ids in rows
    ]
    names = ["first_cue_id", "start_offset", "last_cue_id", *joining.JoinedSentence._fields[3:]]
    return insert_rows(Sentence, ["track_id", "position", *names], flat)
