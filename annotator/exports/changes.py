"""The feed from which another system learns of every entry that is added, changed or removed."""

import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import Max
from django.dispatch import receiver

from annotator.accounts.models import User
from annotator.corpus.models import Programme
from annotator.corpus.publishing import details_changed
from annotator.corpus.rows import insert_rows
from annotator.exports.models import EntryChange
from annotator.exports.records import entry_records
from annotator.projects.models import Project
from annotator.projects.permissions import Can, require
from annotator.review.entries import entries_added, entries_changed, entries_removed
from annotator.review.models import Entry
from annotator.text.messages import InputError

Action = EntryChange.Action
BEGINNING = "0"


class Changes(NamedTuple):
    results: list[dict[str, Any]]
    cursor: str
    more: bool


def _note(project_id: int, action: Action, entry_ids: Iterable[int]) -> None:
    insert_rows(EntryChange, ["entry_id"], [(pk,) for pk in entry_ids], project_id=project_id, action=action.value)


@receiver(entries_added)
def _added(project_id: int, entries: Sequence[Entry], **_: Any) -> None:
    _note(project_id, Action.ADDED, (entry.pk for entry in entries))


@receiver(entries_changed)
def _changed(project_id: int, entries: Sequence[Entry], **_: Any) -> None:
    _note(project_id, Action.CHANGED, (entry.pk for entry in entries))


@receiver(entries_removed)
def _removed(project_id: int, entries: Sequence[Entry], **_: Any) -> None:
    _note(project_id, Action.REMOVED, (entry.pk for entry in entries))


@receiver(details_changed)
def _restated(programme: Programme, **_: Any) -> None:
    entries = Entry.objects.filter(track__programme=programme, track__published=True).order_by("pk")
    _note(programme.project_id, Action.CHANGED, entries.values_list("pk", flat=True))


def _cursor_of(change: EntryChange) -> str:
    """The time tells it from a change that has the same number since a backup was restored."""
    return f"{change.number}-{change.at:%Y%m%d%H%M%S}"


def _number_of(project: Project, cursor: str) -> int:
    if cursor in ("", BEGINNING):
        return 0
    if not (found := re.fullmatch(r"([0-9]{1,18})-[0-9]{14}", cursor)):
        raise InputError("This is not a cursor. Send the last answer's `cursor` as `after`, or leave `after` out.")
    change = project.entry_changes.filter(number=found[1]).first()
    if change is None or _cursor_of(change) != cursor:
        raise InputError("This cursor is from another project, or from before a restore. Start again without `after`.")
    return int(found[1])


def _number_next(project: Project, count: int) -> None:
    unnumbered = project.entry_changes.filter(number=None).order_by("pk").only("project")
    if not unnumbered.exists():
        return
    with transaction.atomic():
        project.lock()
        last = project.entry_changes.aggregate(last=Max("number"))["last"] or 0
        changes = list(unnumbered[:count])
        for number, change in enumerate(changes, last + 1):
            change.number = number
        EntryChange.objects.bulk_update(changes, ["number"], 250)


def changes_after(project: Project, cursor: str = "", count: int = 100, *, by: User | None) -> Changes:
    """Each `entry` is as the JSON Lines export has it now. Of one that a later change removes, only the id is told."""
    require(by, Can.EXPORT, project)
    later = project.entry_changes.filter(number__gt=_number_of(project, cursor)).order_by("number")
    _number_next(project, count + 1)
    changes, beyond = (found := list(later[: count + 1]))[:count], found[count:]
    entries = project.entries.filter(pk__in={change.entry_id for change in changes}, track__published=True)
    states = {record.id: record.fields() for record in entry_records(project, entries, "")}
    results = [
        {"id": pk, "action": action, "entry": None if action == Action.REMOVED else states.get(pk, {"id": pk})}
        for pk, action in ((change.entry_id, change.action) for change in changes)
    ]
    return Changes(results, _cursor_of(changes[-1]) if changes else cursor or BEGINNING, bool(beyond))
