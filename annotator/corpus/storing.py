"""Writes a track's cues and sentences."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from annotator import formats
from annotator.corpus import raw_text
from annotator.corpus.models import Cue, Sentence
from annotator.corpus.rows import insert_rows, update_rows
from annotator.text import sentences as joining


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


STORED_CUE = (*CueRow._fields[:3], "stored_raw", "raw_is_short", *CueRow._fields[4:])


def _json(readings: Sequence[Sequence[str]]) -> str:
    return json.dumps(readings) if readings else "[]"


def stored_cue(cue: CueRow) -> tuple[Any, ...]:
    start, end, text, raw, external_id, action, speaker, narration, readings = cue
    return start, end, text, *raw_text.shorten(raw, text), external_id, action, speaker, narration, _json(readings)


def cue_from(stored: Sequence[Any]) -> CueRow:
    """From the values of `STORED_CUE`."""
    start, end, text, raw, is_short, external_id, action, speaker, narration, readings = stored
    raw, readings = raw_text.restore(raw, is_short, text), tuple(map(tuple, readings))
    return CueRow(start, end, text, raw, external_id, action, speaker, narration, readings)


def insert_cues(rows: Sequence[tuple[int, int, CueRow]]) -> list[int]:
    """Each row is a track's id, a position and a cue."""
    return insert_stored_cues([(track_id, position, *stored_cue(cue)) for track_id, position, cue in rows])


def insert_stored_cues(rows: Sequence[tuple[Any, ...]]) -> list[int]:
    return insert_rows(Cue, ["track_id", "position", *STORED_CUE], rows)


def update_cues(rows: Sequence[tuple[int, CueRow]]) -> None:
    """Each row is a cue's id and what it is to hold. Its text must stay."""
    update_rows(Cue, STORED_CUE, [(*stored_cue(cue), pk) for pk, cue in rows])


def insert_sentences(rows: Sequence[tuple[int, int, joining.JoinedSentence, Sequence[int]]]) -> list[int]:
    """Each row is a track's id, a position, a sentence, and the ids of the track's cues in order."""
    flat = [
        (track_id, position, cue_ids[first], start_offset, cue_ids[last], *rest, _json(readings))
        for track_id, position, (first, start_offset, last, *rest, readings), cue_ids in rows
    ]
    names = ["first_cue_id", "start_offset", "last_cue_id", *joining.JoinedSentence._fields[3:]]
    return insert_rows(Sentence, ["track_id", "position", *names], flat)
