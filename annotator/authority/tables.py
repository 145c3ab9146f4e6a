"""A station's authority list, into the project and out again. An import adds and changes, and never removes."""

import uuid
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from django.db import transaction

from annotator.accounts.models import User
from annotator.authority.browsing import listed
from annotator.authority.changes import Recording
from annotator.authority.recognising import recognised
from annotator.exports.services import Download
from annotator.formats.authority import NameRow, read_names, write_names
from annotator.formats.writers import WRITERS
from annotator.formats.writers.streams import file_name
from annotator.gazetteer.persons import is_partial
from annotator.gazetteer.places import gazetteer
from annotator.gazetteer.subjects import PERSON, PLACE, Subject, plain
from annotator.names.matching import Matcher, ids_clash, subject_of
from annotator.names.models import Name, NameChange
from annotator.names.storing import DEEPEST, cycle_error, tidy, too_deep, with_parents
from annotator.projects.audit import audit
from annotator.projects.models import Project
from annotator.projects.permissions import Can, require
from annotator.text.messages import InputError, Message

LOCAL, OURS = "local:", "togaki:"  # the schemes of a list's own ids, and of those that an export makes up


class Imported(NamedTuple):
    added: int
    changed: int
    unchanged: int
    change: NameChange | None


def table_id(name: Name) -> str:
    local = next((one for one in name.outside_ids if one.startswith(LOCAL)), None)
    return local.removeprefix(LOCAL) if local else OURS + name.uuid.hex


def export_names(project: Project, format_name: str, *, by: User | None) -> Download:
    require(by, Can.EXPORT, project)
    audit(project, by, "Exported the names")
    names = with_parents(listed(project))
    rows = (
        NameRow(
            name.spelling,
            table_id(name),
            name.kind,
            tuple(name.aliases),
            tuple(name.readings),
            table_id(name.parent) if name.parent else "",
            name.level,
            tuple(name.outside_ids),
            name.note,
            names[name.area_id].spelling if name.area_id else "",
        )
        for _, name in sorted(names.items())
    )
    writer = WRITERS[format_name]
    return Download(
        f"{file_name(project.name)}.names{writer.suffix}", writer.content_type, write_names(rows, format_name)
    )


def _parent_rows(rows: Sequence[NameRow], file: str) -> dict[int, int]:
    """For each row whose parent is in the table, by their indexes."""
    by_id, by_spelling = {row.id: index for index, row in enumerate(rows)}, defaultdict(list)
    for index, row in enumerate(rows):
        by_spelling[plain(row.name)].append(index)
    parents = {}
    for index, row in enumerate(rows):
        if not row.parent:
            continue
        found = [by_id[row.parent]] if row.parent in by_id else by_spelling[plain(row.parent)]
        found = [other for other in found if other != index] or found
        if len(found) > 1:
            raise _which_parent(row.parent, file=file, line=row.line)
        if found:
            parents[index] = found[0]
    return parents


def _which_parent(parent: str, **place: str | int | None) -> InputError:
    return InputError(
        "Several names are spelled %(parent)s. Give the parent's id, or its address with the prefecture.",
        parent=parent,
        **place,  # type: ignore[arg-type]
    )


def _parents_first(rows: Sequence[NameRow], parents: dict[int, int], file: str) -> list[int]:
    graph = {index: [parents[index]] if index in parents else [] for index in range(len(rows))}
    try:
        return list(TopologicalSorter(graph).static_order())
    except CycleError as error:
        cycle = error.args[1][:0:-1]
        first = cycle.index(min(cycle))
        spellings = [rows[index].name for index in cycle[first:] + cycle[:first]]
        raise cycle_error(spellings, file=file, line=rows[min(cycle)].line) from None


class _Reader:
    """Turns rows into names in memory."""

    def __init__(self, recording: Recording, kind: str) -> None:
        self.recording, self.kind, self.matcher = recording, kind, Matcher(recording.project.pk)
        self._by_uuid = {OURS + name.uuid.hex: name for name in self.matcher.names.values()}
        self._row_of: dict[int, NameRow] = {}  # by `id` of the name, which may be unsaved

    def _with_id(self, text: str) -> Name | None:
        return self._by_uuid.get(text) or self.matcher.with_id(LOCAL + text) or self.matcher.with_id(text)

    def outer(self, parent: str) -> Name:
        """A parent that the table lacks."""
        if name := self._with_id(parent):
            return name
        named = [name for name in self.matcher.spelled(parent) if plain(name.spelling) == plain(parent)]
        places = [place] if (place := gazetteer().by_id(parent)) else gazetteer().look_up(parent)
        places = [place for place in places if place.spelling == parent] or places
        if len(places) == 1 and (places[0].ids or not named):
            return self.matcher.obtain(PLACE, places[0])
        if len(named) == 1 and not places:
            return named[0]
        if named or places:
            raise _which_parent(parent)
        raise InputError("The parent %(parent)s is not in the table, the project or the gazetteer.", parent=parent)

    def _by_spelling(self, row: NameRow, kind: str, subject: Subject, parent: Name | None) -> Name | None:
        """Without an id, a row is the name that an earlier import made of it, or else what a passage would be."""
        for name in self.matcher.namesakes(kind, row.name):
            is_listed = name.is_kept or id(name) in self._row_of
            is_alike = name.parent is parent and name.note == row.note and not ids_clash(subject_of(name), subject)
            if is_listed and is_alike and plain(name.spelling) == plain(row.name):
                return name
        found = self.matcher.find(kind, subject)
        is_another = found and (id(found) in self._row_of or (found.note and row.note and found.note != row.note))
        return None if is_another else found

    def read(self, row: NameRow, parent: Name | None) -> Name:
        ids = [*row.outside_ids, *[LOCAL + row.id] * bool(row.id and not row.id.startswith(OURS))]
        subject = Subject(row.name, row.level, subject_of(parent) if parent else None, ids=tuple(ids))
        name = (row.id and self._with_id(row.id)) or next(filter(None, map(self.matcher.with_id, ids)), None)
        if name and row.id and LOCAL + row.id in name.outside_ids and table_id(name) != row.id:
            return name  # An editor has merged this row's name into another.
        kind = name.kind if name else row.kind or self.kind
        if row.kind not in ("", kind):
            raise InputError(
                "Its id is that of %(name)s, whose kind is %(kind)s.", name=name and name.spelling, kind=kind
            )
        place = recognised(subject) if kind == PLACE and not name else None
        if place:
            subject = replace(place, spelling=row.name, ids=(*ids, *place.ids), parent=subject.parent or place.parent)
            parent = parent or self.matcher.parent_for(place)
            name = next(filter(None, map(self.matcher.with_id, place.ids)), None)
        elif not name:
            is_common = is_partial(row.name) if kind == PERSON else gazetteer().is_commonplace(row.name)
            subject = replace(subject, ambiguous=is_common and kind in (PERSON, PLACE))
        name = name or self._by_spelling(row, kind, subject, parent) or self._new(row, kind)
        if (earlier := self._row_of.setdefault(id(name), row)).id != row.id and row.id and earlier.id:
            raise InputError("This is the same name as that on line %(other)s.", other=earlier.line)
        self._update(self.recording.watch(name), row, subject, parent)
        return name

    def _new(self, row: NameRow, kind: str) -> Name:
        name = self.matcher.add(kind, Subject(row.name))
        with suppress(ValueError):
            name.uuid = uuid.UUID(row.id.removeprefix(OURS) if row.id.startswith(OURS) else "")
        return name

    def _update(self, name: Name, row: NameRow, subject: Subject, parent: Name | None) -> None:
        if parent:
            above = [parent, *parent.parents]
            if cycle := next((above[:at] for at, one in enumerate(above) if one is name), None):
                raise cycle_error([row.name, *(one.spelling for one in cycle)])
            if len(above) >= DEEPEST:
                raise too_deep(row.name)
            name.parent = parent
        earlier = [name.spelling] * (plain(name.spelling) != plain(row.name))
        name.spelling, name.level, name.note = row.name, subject.level or name.level, row.note or name.note
        name.aliases = [*name.aliases, *row.aliases, *earlier, *subject.aliases]
        name.readings = [*name.readings, *row.readings, *subject.readings]
        name.outside_ids = [*name.outside_ids, *subject.ids]
        tidy(name)
        if taken := next((one for one in name.outside_ids if (self.matcher.with_id(one) or name) is not name), None):
            raise InputError(
                "The id %(id)s already belongs to %(name)s.", id=taken, name=str(self.matcher.with_id(taken))
            )
        self.matcher.note(name)


def import_names(project: Project, file: str, data: bytes, *, kind: str = PLACE, by: User | None) -> Imported:
    """All of it, or with an error none of it. `kind` is for rows that give none."""
    require(by, Can.REVIEW, project)
    rows = read_names(file, data)
    parents = _parent_rows(rows, file)
    order, names = _parents_first(rows, parents, file), dict[int, Name]()
    gazetteer()  # It is read before the lock is taken.
    with transaction.atomic():
        recording = Recording(project, by)
        reader = _Reader(recording, kind.strip().lower())
        for index in order:
            row = rows[index]
            try:
                parent = names[parents[index]] if index in parents else reader.outer(row.parent) if row.parent else None
                names[index] = reader.read(row, parent)
            except InputError as error:
                raise InputError(error.message.template, **error.message.values, file=file, line=row.line) from None
        added = sum(name.pk is None for name in {id(name): name for name in names.values()}.values())
        changed = len(recording.store(reader.matcher.new))
        counts = {"file": file, "added": added, "changed": changed}
        change = recording.finish(None, Message("Imported %(file)s (added: %(added)s, changed: %(changed)s)", counts))
    return Imported(added, changed, len(rows) - added - changed, change)
