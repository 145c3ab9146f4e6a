"""The one way in which a name is written, so that its aliases, lineage and area always follow from it."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from django.db import connection
from django.db.models import QuerySet
from django.dispatch import Signal
from more_itertools import chunked, unique_everseen

from annotator.corpus.storing import insert_rows
from annotator.gazetteer.subjects import is_area, plain
from annotator.names.models import Alias, Lineage, Name, NameList, Role
from annotator.text.messages import InputError

# Sent with `project_id` and `name_ids`, in the transaction that does it. `names_added` is for new ones, which have no
# entry yet. `names_changed` is for those that changed, went or came back, and all that lie in one that moved or was
# renamed.
names_added, names_changed = Signal(), Signal()

FIELDS = (
    *("spelling", "aliases", "readings", "outside_ids", "note", "level"),
    *("parent_id", "is_removed", "merged_into_id"),
)
LONGEST, LONGEST_NOTE, MOST_VALUES, DEEPEST = 200, 500, 200, 12
ROWS_A_QUERY = 2000
_ID = re.compile(r"[A-Za-z][\w.+-]*:\S.*", re.ASCII)


def lock_names(project_id: int) -> None:
    """Hold a project's names until the transaction ends. Take any tracks first."""
    if connection.features.has_select_for_update:
        NameList.objects.select_for_update().get_or_create(project_id=project_id)


def rows_among(rows: QuerySet[Any], field: str, values: Iterable[Any]) -> Iterator[Any]:
    """Those whose field has one of any number of values."""
    for some in chunked(values, ROWS_A_QUERY):
        yield from rows.filter(**{f"{field}__in": some})


def state_of(name: Name) -> dict[str, Any]:
    return {field: list(value) if isinstance(value := getattr(name, field), list) else value for field in FIELDS}


def tidy(name: Name) -> None:
    """Take out stray spaces and repeats, and refuse what a name cannot hold."""

    def values(texts: Iterable[str]) -> list[str]:
        return list(unique_everseen(filter(None, (" ".join(text.split()) for text in texts))))

    name.spelling, name.note = " ".join(name.spelling.split()), name.note.strip()
    name.aliases = [alias for alias in values(name.aliases) if alias != name.spelling]
    name.readings, name.outside_ids = values(name.readings), values(name.outside_ids)
    lists = name.aliases, name.readings, name.outside_ids
    if not name.spelling:
        raise InputError("A name needs a spelling.")
    if any(len(text) > LONGEST for texts in ([name.spelling], *lists) for text in texts):
        raise InputError("A text is longer than the limit of %(limit)s characters.", limit=LONGEST)
    if len(name.note) > LONGEST_NOTE:
        raise InputError("A text is longer than the limit of %(limit)s characters.", limit=LONGEST_NOTE)
    if not 0 < len(name.kind) <= 50:
        raise InputError("A name needs a kind of at most 50 characters, such as place or person.")
    if max(map(len, lists)) > MOST_VALUES:
        raise InputError("A name has at most %(limit)s each of aliases, readings and outside ids.", limit=MOST_VALUES)
    if wrong := next((one for one in name.outside_ids if not _ID.fullmatch(one)), None):
        raise InputError('Write an outside id with its scheme, as in wikidata:Q1490. "%(id)s" has none.', id=wrong)


def cycle_error(spellings: Sequence[str], **place: Any) -> InputError:
    path = " → ".join([*spellings, spellings[0]])
    return InputError("The parents form a cycle, so a name would lie in itself: %(path)s.", path=path, **place)


def too_deep(spelling: str) -> InputError:
    return InputError("%(name)s lies more than %(limit)s names deep.", name=spelling, limit=DEEPEST)


def store_names(project_id: int, names: Sequence[Name]) -> None:
    """Store new and changed ones, under `lock_names`. A new parent must be among them."""
    new, old = [name for name in names if name.pk is None], [name for name in names if name.pk is not None]
    for name in names:
        tidy(name)
    before = {one.pk: one for one in rows_among(Name.with_removed.all(), "pk", [name.pk for name in old])}
    waiting = new
    while waiting:
        ready = [name for name in waiting if name.parent is None or name.parent.pk]
        if not Name.objects.bulk_create(ready, 500):
            raise cycle_error([name.spelling for name in waiting])
        waiting = [name for name in waiting if name.pk is None]
    _update(old, before)
    _index(project_id, names, [name.pk for name in old])
    seen_from_below = ("spelling", "level", "outside_ids", "parent_id", "is_removed")
    moved = [one.pk for one in old if any(getattr(one, at) != getattr(before[one.pk], at) for at in seen_from_below)]
    below = {*moved, *rows_among(Lineage.objects.values_list("name", flat=True), "ancestor", moved)}
    _trace(new, below)
    if new:
        names_added.send(Name, project_id=project_id, name_ids=[name.pk for name in new])
    if old:
        names_changed.send(Name, project_id=project_id, name_ids=sorted(below.union(before)))


def _update(names: Sequence[Name], before: dict[int, Name]) -> None:
    """One statement for all that change alike, as they do in a merge or when an import is undone."""
    alike = defaultdict(list)
    for name in names:
        if name.parent_id is None and name.parent:
            name.parent_id = name.parent.pk  # It has only just been stored.
        changes = {field: value for field, value in state_of(name).items() if value != getattr(before[name.pk], field)}
        alike[json.dumps(changes)].append(name.pk)
    for text, ids in alike.items():
        for some in chunked(ids, ROWS_A_QUERY):
            Name.with_removed.filter(pk__in=some).update(**json.loads(text))


def aliases_of(name: Name) -> set[tuple[str, str]]:
    """Each role and text."""
    written = (Role.SPELLING, [name.spelling]), (Role.ALIAS, name.aliases), (Role.READING, name.readings)
    found = {(role.value, plain(text)[:LONGEST]) for role, texts in written for text in texts}
    return found | {(Role.ID.value, text) for text in name.outside_ids}


def _index(project_id: int, names: Sequence[Name], stored: Sequence[int]) -> None:
    for some in chunked(stored, ROWS_A_QUERY):
        Alias.objects.filter(name__in=some).delete()
    present = [name for name in names if not name.is_removed]
    ids = [(text, name.spelling) for name in present for text in name.outside_ids]
    known = Alias.objects.filter(project=project_id, role=Role.ID).values_list("text", "name__spelling")
    owners = dict(rows_among(known, "text", [text for text, _ in ids]))
    for text, spelling in ids:
        if text in owners:
            raise InputError("The id %(id)s already belongs to %(name)s.", id=text, name=owners[text])
        owners[text] = spelling
    for batch in chunked(present, ROWS_A_QUERY):
        rows = [(name.pk, *alias) for name in batch for alias in aliases_of(name)]
        insert_rows(Alias, ["name_id", "role", "text"], rows, project_id=project_id)


def with_parents(names: Iterable[Name]) -> dict[int, Name]:
    """These and all that they lie in, by id, each holding its parent."""
    found = {name.pk: name for name in names}
    while wanted := {name.parent_id for name in found.values() if name.parent_id} - found.keys():
        found |= {name.pk: name for name in rows_among(Name.with_removed.all(), "pk", wanted)}
    for name in found.values():
        name.parent = found[name.parent_id] if name.parent_id else None
    return found


def _chain(name: Name) -> list[Name]:
    chain = [name]
    while parent := chain[-1].parent:
        if parent in chain:
            raise cycle_error([one.spelling for one in chain[chain.index(parent) :]])
        if parent.is_removed:
            raise InputError("%(name)s is gone, because it was merged or deleted.", name=parent.spelling)
        chain.append(parent)
        if len(chain) > DEEPEST:
            raise too_deep(name.spelling)
    return chain


def _trace(new: Sequence[Name], moved: set[int]) -> None:
    for some in chunked(moved, ROWS_A_QUERY):
        Lineage.objects.filter(name__in=some).delete()
    own = list(rows_among(Name.objects.all(), "pk", [*moved, *(name.pk for name in new)]))
    with_parents(own)
    in_area = defaultdict(list)
    for batch in chunked(own, ROWS_A_QUERY):
        chains = list(map(_chain, batch))
        insert_rows(Lineage, ["name_id", "ancestor_id"], [(one[0].pk, wider.pk) for one in chains for wider in one])
        for chain in chains:
            area = next((one.pk for one in chain if is_area(one.level, one.outside_ids)), None)
            if area != chain[0].area_id:
                in_area[area].append(chain[0].pk)
    areas = {pk: area for area, ids in in_area.items() for pk in ids}
    for area, ids in in_area.items():
        for some in chunked(ids, ROWS_A_QUERY):
            Name.objects.filter(pk__in=some).update(area=area)
    for name in new:
        name.area_id = areas.get(name.pk)
