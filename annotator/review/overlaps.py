"""Which suggestions a decision covers, whatever run made them, and the queue rows of those that none covers."""

import random
import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from django.db.models import QuerySet
from more_itertools import chunked

from annotator.corpus.models import Cue, Segment
from annotator.projects.models import Task
from annotator.review.kinds import entry_kind
from annotator.review.models import Decision, Entry, OpenSuggestion
from annotator.runs.models import Suggestion

Keyed = Suggestion | Decision | Entry
CUES = ("first_cue", "last_cue")
IDS_A_QUERY = 500
SUGGESTION_FIELDS = ["track", *CUES, "start_offset", "end_offset", "key", "score", "flags", "run__category"]


def _reach(segment: Segment) -> tuple[float, float]:
    """Both ends, counted in cues."""

    def at(cue: Cue, offset: int) -> float:
        return cue.position + offset / max(len(cue.text), 1)

    return at(segment.first_cue, segment.start_offset), at(segment.last_cue, segment.end_offset)


def _may_be_one_name(one: str, other: str) -> bool:
    """上田 and 長野県上田市 may be, and 上田 and 上田城 are not."""
    short, long = sorted((re.sub(r"\W|(?<=..)[市町村区]$", "", key) for key in (one, other)), key=len)
    return long.endswith(short)


def same_item(one: Keyed, other: Keyed) -> bool:
    """Two segments of one track are the same item when they share half the shorter, or a key term and any text.

    A town and a temple in one passage are two items, whichever runs found them. Only between runs may one name be
    spelt in two ways.
    """
    one_run = one.run_id is not None and one.run_id == other.run_id
    if one.key != other.key and (one_run or not _may_be_one_name(one.key, other.key)):
        return False
    (start, end), (other_start, other_end) = _reach(one), _reach(other)
    shared = min(end, other_end) - max(start, other_start)
    if shared <= 0:
        return (start, end) == (other_start, other_end)
    return bool(one.key and one.key == other.key) or shared >= min(end - start, other_end - other_start) / 2


def _shared_field(category_id: int | None) -> str:
    return entry_kind(Task.of(category_id)).shared_field


def _place(segment: Segment, category_id: int | None) -> int:
    return int(getattr(segment, f"{_shared_field(category_id)}_id"))


def _near(rows: QuerySet[Any], segments: Sequence[Keyed], category_id: int | None) -> dict[int, list[Any]]:
    places = sorted({_place(segment, category_id) for segment in segments})
    near = defaultdict(list)
    for some in chunked(places, IDS_A_QUERY):
        for row in rows.filter(**{f"{_shared_field(category_id)}__in": some}).select_related(*CUES):
            near[_place(row, category_id)].append(row)
    return near


def overlapping_in(suggestions: Sequence[Suggestion], category_id: int | None) -> set[int]:
    """The ids of those that are the same item as an earlier one of them."""
    kept: dict[int, list[Suggestion]] = defaultdict(list)
    doubles = set()
    for suggestion in suggestions:
        earlier = kept[_place(suggestion, category_id)]
        if any(same_item(suggestion, other) for other in earlier):
            doubles.add(suggestion.pk)
        else:
            earlier.append(suggestion)
    return doubles


def entries_like(entry: Entry) -> list[Entry]:
    """The entries that this one would double: the same item, under the same key term."""
    near = _near(Entry.objects.filter(key=entry.key).exclude(pk=entry.pk).order_by(), [entry], entry.category_id)
    others = near[_place(entry, entry.category_id)]
    return [other for other in others if other.category_id == entry.category_id and same_item(entry, other)]


def decided_as(segments: Sequence[Keyed], category_id: int | None) -> list[Decision | Entry | None]:
    """For each segment, a decision or an entry that is about the same item."""
    decisions = _near(Decision.objects.order_by(), segments, category_id)
    entries = _near(Entry.objects.order_by(), segments, category_id)

    def find(segment: Keyed) -> Decision | Entry | None:
        place = _place(segment, category_id)
        near = entries[place] + decisions[place]
        return next((row for row in near if row.category_id == category_id and same_item(segment, row)), None)

    return [find(segment) for segment in segments]


def covered_by(segments: Sequence[Decision | Entry], category_id: int | None) -> list[Suggestion]:
    """Every run's suggestions that are about the same items."""
    near = _near(Suggestion.objects.select_related("run").only(*SUGGESTION_FIELDS), segments, category_id)
    found = {
        suggestion.pk: suggestion
        for segment in segments
        for suggestion in near[_place(segment, category_id)]
        if suggestion.run.category_id == category_id and same_item(segment, suggestion)
    }
    return list(found.values())


def close(segments: Sequence[Decision | Entry], category_id: int | None) -> None:
    OpenSuggestion.objects.filter(pk__in=[one.pk for one in covered_by(segments, category_id)]).delete()


def open_uncovered(suggestions: Sequence[Suggestion], category_id: int | None) -> None:
    """Queue those that no decision covers."""
    OpenSuggestion.objects.bulk_create(
        (
            OpenSuggestion(
                suggestion=suggestion,
                run_id=suggestion.run_id,
                score=suggestion.score,
                track_id=suggestion.track_id,
                flags=suggestion.flags,
                lot=random.random(),
            )
            for suggestion, cover in zip(suggestions, decided_as(suggestions, category_id), strict=True)
            if cover is None
        ),
        IDS_A_QUERY,
        ignore_conflicts=True,
    )
