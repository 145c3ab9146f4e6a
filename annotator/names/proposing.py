"""What stored passages are about, by the gazetteer and the sentences around them."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from django.db.models import prefetch_related_objects

from annotator.corpus.models import Segment, Sentence
from annotator.gazetteer.proposing import Proposer
from annotator.gazetteer.subjects import Subject


class Passage(NamedTuple):
    segment: Segment
    kind: str
    key: str


class _Line(NamedTuple):
    text: str
    start: float | None
    narration: bool
    readings: list[list[str]]


def propose_subjects(passages: Sequence[Passage]) -> list[Subject]:
    """It reads each of their tracks whole."""
    prefetch_related_objects([passage.segment for passage in passages], "first_cue", "last_cue")
    subjects, in_track = [Subject(passage.key) for passage in passages], defaultdict(list)
    for index, passage in enumerate(passages):
        in_track[passage.segment.track_id].append(index)
    for track_id, indexes in in_track.items():
        sentences = Sentence.objects.filter(track=track_id)
        rows = list(sentences.values_list("first_cue__position", "start_offset", *_Line._fields))
        starts, proposer = [row[:2] for row in rows], Proposer([_Line(*row[2:]) for row in rows])
        for index in indexes if rows else ():
            segment, kind, key = passages[index]
            start, end = segment.extent
            first = max(0, bisect_right(starts, start) - 1)
            subjects[index] = proposer.subject(kind, key, first, max(first, bisect_left(starts, end) - 1))
    return subjects
