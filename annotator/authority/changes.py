"""Recording what one action does to names and entries, and taking it back."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from django.db import transaction
from django.db.models import Exists, Max, OuterRef
from django.utils import timezone
from more_itertools import chunked

from annotator.accounts.models import User
from annotator.corpus.locks import lock_tracks
from annotator.names.models import Name, NameChange
from annotator.names.storing import ROWS_A_QUERY, lock_names, rows_among, state_of, store_names, with_parents
from annotator.projects.models import Project
from annotator.projects.permissions import Can, require
from annotator.review.entries import move_entries
from annotator.review.models import Entry
from annotator.text.messages import InputError, Message


class Recording:
    """Make it in a transaction, before reading the names. `moving` are those whose entries may go to another."""

    def __init__(self, project: Project, by: User | None, moving: Sequence[Name] = ()) -> None:
        require(by, Can.REVIEW, project)
        lock_tracks(Entry.objects.filter(name__in=moving).values("track"))
        lock_names(project.pk)
        self.project, self.by = project, by
        self._all = Name.with_removed.filter(project=project)
        self._last = self._all.aggregate(last=Max("pk"))["last"] or 0
        self._watched: dict[int, tuple[Name, dict[str, Any]]] = {}
        self._moved: list[tuple[int, int, int]] = []

    def current(self, name: Name) -> Name:
        """As it is now that nobody else can change it."""
        found = self._all.get(pk=name.pk)
        if found.is_removed:
            raise InputError("%(name)s is gone, because it was merged or deleted.", name=found.spelling)
        return self.watch(found)

    def watch(self, name: Name) -> Name:
        """Call it before changing a name."""
        if name.pk is not None:
            self._watched.setdefault(name.pk, (name, state_of(name)))
        return name

    def store(self, new: Iterable[Name] = ()) -> list[Name]:
        """Store these, and return the watched names that have changed, which are stored too."""
        changed = [
            name
            for name, before in self._watched.values()
            if state_of(name) != before or (name.parent_id is None and name.parent is not None)
        ]
        store_names(self.project.pk, [*new, *changed])
        return changed

    def move(self, entry_ids: Iterable[int], source: Name, target: Name) -> None:
        targets = dict.fromkeys(entry_ids, target.pk)
        move_entries(targets)
        self._moved += [(entry_id, source.pk, target.pk) for entry_id in targets]

    def finish(self, name: Name | None, message: Message) -> NameChange | None:
        """Nothing is recorded if nothing changed."""
        added = list(self._all.filter(pk__gt=self._last).values_list("pk", flat=True))
        for some in chunked([*added, *self._watched], ROWS_A_QUERY):
            self._all.filter(within__name__in=some, is_kept=False).update(is_kept=True)
        edited = []
        for pk, (one, before) in self._watched.items():
            after = state_of(one)
            if pk <= self._last and (fields := [field for field in before if before[field] != after[field]]):
                edited.append([pk, *({field: state[field] for field in fields} for state in (before, after))])
        if not (added or edited or self._moved):
            return None
        record = {"template": message.template, "values": message.values, "moved": self._moved}
        return self.project.name_changes.create(name=name, by=self.by, added=added, edited=edited, **record)


def _restore(name: Name, before: Mapping[str, Any], after: Mapping[str, Any]) -> Name:
    now = state_of(name)
    if any(now[field] != value for field, value in {"is_removed": False, **after}.items()):
        raise InputError("%(name)s has been changed again since. Undo that change first.", name=name.spelling)
    for field, value in before.items():
        setattr(name, field, value)
    return name


def _unused(name_ids: Sequence[int]) -> list[Name]:
    """Those with no entry, and nothing in them that stays."""
    names = Name.objects.annotate(has_entries=Exists(Entry.objects.filter(name=OuterRef("pk"))))
    own = {name.pk: name for name in rows_among(names, "pk", name_ids)}
    staying = [name for name in own.values() if name.has_entries]
    staying += [child for child in rows_among(Name.objects.all(), "parent", own) if child.pk not in own]
    needed = with_parents(staying)
    return [name for pk, name in own.items() if pk not in needed]


@transaction.atomic
def undo_change(change: NameChange, *, by: User | None) -> None:
    """Entries that have had another name chosen since keep it, and a name that has come into use since stays."""
    require(by, Can.REVIEW, change.project)
    entry_ids = [entry_id for entry_id, _, _ in change.moved]
    lock_tracks(rows_among(Entry.objects.values_list("track", flat=True), "pk", entry_ids))
    lock_names(change.project_id)
    if not NameChange.objects.filter(pk=change.pk, undone_at=None).update(undone_at=timezone.now()):
        raise InputError("This change has already been undone.")
    change.refresh_from_db()
    edits = {pk: (before, after) for pk, before, after in change.edited}
    for pk in {*change.added, *(pk for _, *both in change.moved for pk in both)}:
        edits.setdefault(pk, ({}, {}))
    names = [_restore(name, *edits[name.pk]) for name in rows_among(Name.with_removed.all(), "pk", edits)]
    store_names(change.project_id, [name for name in names if edits[name.pk][0]])
    now = dict(rows_among(Entry.objects.values_list("pk", "name"), "pk", entry_ids))
    move_entries({entry_id: source for entry_id, source, target in change.moved if now.get(entry_id) == target})
    unused = _unused(change.added)
    for name in unused:
        name.is_removed = True
    store_names(change.project_id, unused)
