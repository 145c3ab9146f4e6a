"""What an editor does to names. Each action can be undone by `changes.undo_change`."""

from collections.abc import Sequence
from typing import Any

from django.db import transaction

from annotator.accounts.models import User
from annotator.authority.changes import Recording
from annotator.authority.recognising import recognised
from annotator.gazetteer.subjects import PLACE, plain
from annotator.names.choices import Choice, NewName, chosen_name
from annotator.names.matching import Matcher, subject_of
from annotator.names.models import Name, NameChange
from annotator.projects.models import Project
from annotator.text.messages import InputError, Message


def _fill(name: Name, values: dict[str, Any]) -> None:
    if "parent" in values:
        choice = values["parent"]
        values = values | {"parent": None if choice is None else chosen_name(name.project_id, PLACE, choice)}
    for field, value in values.items():
        setattr(name, field, value)


@transaction.atomic
def add_name(project: Project, kind: str, *, by: User | None, **values: Any) -> Name:
    """`values` are fields of a `Name`, with a `Choice` for its parent. The gazetteer completes a place that it has."""
    recording = Recording(project, by)
    name = Name(project=project, kind=kind.strip().lower())
    _fill(name, values)
    new = [name]
    if name.kind == PLACE and (place := recognised(subject_of(name))):
        matcher = Matcher(project.pk, [place])
        name.level, name.parent = place.level, name.parent or matcher.parent_for(place)
        name.aliases, name.readings = [*name.aliases, *place.aliases], [*name.readings, *place.readings]
        name.outside_ids = [*name.outside_ids, *place.ids]
        if (existing := matcher.find(PLACE, place)) and not existing.is_kept and not existing.entries.exists():
            # An entry that has been undone left it behind, where no list shows it.
            for field in ("spelling", "aliases", "readings", "outside_ids", "note", "parent"):
                setattr(recording.watch(existing), field, getattr(name, field))
            name, new = existing, []
        new += matcher.new
    recording.store(new)
    recording.finish(name, Message("Added the name %(name)s", {"name": name.spelling}))
    return Name.objects.get(pk=name.pk)


@transaction.atomic
def change_name(name: Name, *, by: User | None, **values: Any) -> NameChange | None:
    """Fields that are left out stay. After a renaming, the earlier spelling is an alias."""
    recording = Recording(name.project, by)
    name = recording.current(name)
    earlier = name.spelling
    _fill(name, values)
    if plain(name.spelling) != plain(earlier):
        name.aliases = [*name.aliases, earlier]
    recording.store()
    if name.spelling != earlier:
        return recording.finish(name, Message("Renamed %(old)s to %(name)s", {"old": earlier, "name": name.spelling}))
    return recording.finish(name, Message("Changed the name %(name)s", {"name": name.spelling}))


@transaction.atomic
def merge_names(source: Name, target: Name, *, by: User | None) -> NameChange | None:
    """`target` takes the entries, spellings, ids and inner places of `source`, which goes."""
    if source.pk == target.pk:
        raise InputError("Choose another name to merge this one into.")
    if (source.project_id, source.kind) != (target.project_id, target.kind):
        raise InputError("Only names of one kind can be merged.")
    recording = Recording(source.project, by, moving=[source])
    source, target = recording.current(source), recording.current(target)
    is_vaguer = target.parent is None or (not target.level and target.parent in source.parents)
    if source in target.parents or (is_vaguer and target not in source.parents):
        target.parent = source.parent
    for child in source.children.exclude(pk=target.pk):
        recording.watch(child).parent = target
    target.aliases = [*target.aliases, source.spelling, *source.aliases]
    target.readings = [*target.readings, *source.readings]
    target.outside_ids = [*target.outside_ids, *source.outside_ids]
    target.level, target.note = target.level or source.level, target.note or source.note
    source.is_removed, source.merged_into = True, target
    entry_ids = list(source.entries.values_list("pk", flat=True))
    recording.move(entry_ids, source, target)
    recording.store()
    names = {"old": source.spelling, "name": target.spelling}
    return recording.finish(target, Message("Merged %(old)s into %(name)s", names))


@transaction.atomic
def split_name(source: Name, entry_ids: Sequence[int], choice: Choice | None, *, by: User | None) -> NameChange | None:
    """Give some of its entries another name, or with no choice a new one of the same spelling.

    If that name is spelled as one of its aliases, the alias goes too.
    """
    recording = Recording(source.project, by, moving=[source])
    source = recording.current(source)
    if not entry_ids:
        raise InputError("Choose the entries that are about something else.")
    if strangers := set(entry_ids) - set(source.entries.values_list("pk", flat=True)):
        raise InputError("Entry %(id)s is not about %(name)s.", id=min(strangers), name=source.spelling)
    choice = NewName(source.spelling) if choice is None else choice
    target = chosen_name(source.project_id, source.kind, choice, unlike=source)
    if target == source:
        raise InputError("Those entries are about %(name)s already.", name=source.spelling)
    source.aliases = [alias for alias in source.aliases if plain(alias) != plain(target.spelling)]
    recording.move(entry_ids, source, target)
    recording.store()
    names = {"old": source.spelling, "name": target.spelling, "count": len(set(entry_ids))}
    return recording.finish(target, Message("Split %(name)s from %(old)s (entries: %(count)s)", names))


@transaction.atomic
def delete_name(name: Name, *, by: User | None) -> NameChange | None:
    recording = Recording(name.project, by)
    name = recording.current(name)
    if name.entries.exists() or name.children.exists():
        raise InputError("%(name)s has entries, or names lie in it. Merge it into another instead.", name=name.spelling)
    name.is_removed = True
    recording.store()
    return recording.finish(name, Message("Deleted the name %(name)s", {"name": name.spelling}))
