"""The one way in which an entry appears, changes or goes, so that whatever follows the signals misses nothing."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from django.dispatch import Signal, receiver
from more_itertools import chunked

from annotator.corpus.publishing import tracks_hidden, tracks_shown
from annotator.names.storing import names_changed, rows_among
from annotator.review.models import Decision, Entry

# Each is sent with `project_id` and `entries`, in the transaction that does it. Those that go are still stored then.
entries_added, entries_changed, entries_removed = Signal(), Signal(), Signal()
ENTRIES_A_SIGNAL = 2000


def _send(signal: Signal, entries: Sequence[Entry]) -> None:
    if entries:
        signal.send(Entry, project_id=entries[0].project_id, entries=entries)


def store_entries(entries: Sequence[Entry]) -> None:
    """Store new ones, whose decisions are stored."""
    _send(entries_added, Entry.objects.bulk_create(entries))


def save_entry(entry: Entry) -> None:
    """Store its changes. A move to or from a hidden track is its going or its return."""
    was_shown = Entry.objects.filter(pk=entry.pk, track__published=True).exists()
    entry.save()
    if Entry.objects.filter(pk=entry.pk, track__published=True).exists():
        _send(entries_changed if was_shown else entries_added, [entry])
    elif was_shown:
        _send(entries_removed, [entry])


def move_entries(names: Mapping[int, int]) -> None:
    """Give each entry, by id, another name, and change nothing else."""
    for some in chunked(names, ENTRIES_A_SIGNAL):
        about = defaultdict(list)
        for entry_id in some:
            about[names[entry_id]].append(entry_id)
        for name_id, entry_ids in about.items():
            Entry.objects.filter(pk__in=entry_ids).update(name=name_id)
        _send(entries_changed, list(Entry.objects.filter(pk__in=some, track__published=True)))


def delete_decisions(decisions: Sequence[Decision]) -> None:
    """With their entries."""
    _send(entries_removed, list(Entry.objects.filter(decision__in=decisions, track__published=True)))
    Decision.objects.filter(pk__in=[decision.pk for decision in decisions]).delete()


@receiver(tracks_shown)
def _return_entries(track_ids: Sequence[int], **_: Any) -> None:
    for some in chunked(Entry.objects.filter(track__in=track_ids), ENTRIES_A_SIGNAL):
        _send(entries_added, some)


@receiver(tracks_hidden)
def _withdraw_entries(track_ids: Sequence[int], **_: Any) -> None:
    for some in chunked(Entry.objects.filter(track__in=track_ids), ENTRIES_A_SIGNAL):
        _send(entries_removed, some)


@receiver(names_changed)
def _restate_entries(name_ids: Sequence[int], **_: Any) -> None:
    """An entry carries its name's spelling, area and ids."""
    for some in chunked(rows_among(Entry.objects.filter(track__published=True), "name", name_ids), ENTRIES_A_SIGNAL):
        _send(entries_changed, some)
