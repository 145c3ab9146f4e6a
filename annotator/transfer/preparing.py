"""Working out a change with no lock held, and taking the lock only to write it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from django.db import connection
from django.db.models import Max, Q

from annotator.corpus.locks import lock_tracks
from annotator.corpus.models import OwnField, Programme, Sentence, Track
from annotator.jobs.pacing import Pacer
from annotator.labelling.models import Activity, Description, Mark, SignOff
from annotator.review.models import Decision, Entry
from annotator.transfer.models import Import, Revision, Source, UnplacedWork

Plan = TypeVar("Plan")
# After so many tries that someone's work overtook, it is worked out under the lock.
TRIES = 3


def _tracks(record: Import, programme_ids: Sequence[int | None]) -> list[int]:
    """All their tracks, since a programme's details bear on each, and the track that the import merges."""
    merged = record.subject if record.kind == Import.Kind.MERGE else None
    tracks = Track.with_unpublished.filter(Q(programme__in=programme_ids) | Q(pk=merged))
    return list(tracks.values_list("pk", flat=True))


def _state(programme_ids: Sequence[int | None], track_ids: Sequence[int]) -> list[Any]:
    """Whatever a plan reads. The text changes only with a revision, an undoing, or a line of someone's history."""
    on_tracks = (Source, Mark, Description, Decision, Entry, SignOff, UnplacedWork)
    whole = [
        Programme.with_unpublished.filter(pk__in=[pk for pk in programme_ids if pk]),
        OwnField.objects.filter(programme__in=programme_ids),
        Track.with_unpublished.filter(pk__in=track_ids),
        *(model._default_manager.filter(track__in=track_ids) for model in on_tracks),
    ]
    state: list[Any] = [list(rows.order_by("pk").values_list()) for rows in whole]
    for model in (Revision, Activity, Sentence):
        state.append(model._default_manager.filter(track__in=track_ids).aggregate(Max("pk")))
    return state


@contextmanager
def prepared(
    record: Import, programme_ids: Sequence[int | None], prepare: Callable[[], Plan], pacer: Pacer
) -> Iterator[Plan]:
    """A transaction that holds these programmes, with what `prepare` gives for them as they then are.

    It may be called several times, and must write nothing that anyone sees.
    """
    for tries_left in reversed(range(TRIES + 1)):
        ids = _tracks(record, programme_ids)
        if ahead := tries_left and not connection.in_atomic_block:
            before, plan = _state(programme_ids, ids), prepare()
        with pacer.turn():
            record.project.lock()
            lock_tracks(_tracks(record, programme_ids))
            if not ahead:
                yield prepare()
                return
            if _state(programme_ids, ids) == before:
                yield plan
                return
