"""Writes a programme's cues and sentences."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from django.db import connection, models, transaction
from django.dispatch import Signal
from more_itertools import chunked

from annotator import formats
from annotator.corpus.models import Cue, Programme, Sentence
from annotator.projects.models import Project, Task
from annotator.text import sentences as joining

# Sent with `project` and `programme_ids`, in the transaction that shows new programmes or their corrected cues.
programmes_published = Signal()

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
    """Each row is a programme's id, a position and a cue."""
    flat = [(programme_id, position, *cue[:-1], _json(cue.readings)) for programme_id, position, cue in rows]
    return insert_rows(Cue, ["programme_id", "position", *CueRow._fields], flat)


def insert_sentences(rows: Sequence[tuple[int, int, joining.JoinedSentence, Sequence[int]]]) -> list[int]:
    """Each row is a programme's id, a position, a sentence, and the ids of the programme's cues in order."""
    flat = [
        (programme_id, position, cue_ids[first], start_offset, cue_ids[last], *rest, _json(readings))
        for programme_id, position, (first, start_offset, last, *rest, readings), cue_ids in rows
    ]
    names = ["first_cue_id", "start_offset", "last_cue_id", *joining.JoinedSentence._fields[3:]]
    return insert_rows(Sentence, ["programme_id", "position", *names], flat)


def add_programme(project: Project, title: str, cues: Sequence[formats.Cue], **fields: Any) -> Programme:
    """Store and publish one programme in one transaction."""
    sentences = joining.join_cues(cues) if project.task == Task.SEGMENTS else []
    with transaction.atomic():
        duration = max((cue.end for cue in cues), default=None)
        programme = project.programmes.create(title=title, cue_count=len(cues), duration=duration, **fields)
        ids = insert_cues([(programme.pk, at, CueRow.of(cue)) for at, cue in enumerate(cues)])
        insert_sentences([(programme.pk, at, sentence, ids) for at, sentence in enumerate(sentences)])
        programmes_published.send(Programme, project=project, programme_ids=[programme.pk])
    return programme
