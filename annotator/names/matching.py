"""Which of a project's names a subject is. A spelling that many subjects have is never enough."""

import re
from collections import defaultdict
from collections.abc import Iterable

from annotator.gazetteer.places import gazetteer
from annotator.gazetteer.subjects import PLACE, Level, Subject, plain
from annotator.names.models import Alias, Name, Role
from annotator.names.storing import LONGEST, aliases_of, rows_among, store_names, with_parents

_OF_WORSHIP = re.compile(".*[寺院社宮堂]")  # Few of these are alone in Japan in having their name.


def subject_of(name: Name) -> Subject:
    return Subject(
        name.spelling, name.level, subject_of(name.parent) if name.parent else None, ids=tuple(name.outside_ids)
    )


def _whereabouts(subject: Subject) -> tuple[Subject | None, Subject | None]:
    """Its area and its town."""
    return subject.area, next((one for one in subject.lineage() if one.level == Level.TOWN), None)


def _agree(one: Subject | None, other: Subject | None) -> bool | None:
    """Whether two areas or two towns are the same, if both are known."""
    if one is None or other is None:
        return None
    return not set(one.ids).isdisjoint(other.ids) or (
        plain(one.spelling) == plain(other.spelling) and not ids_clash(one, other)
    )


def ids_clash(one: Subject, other: Subject) -> bool:
    schemes = [{text.partition(":")[0] for text in subject.ids} for subject in (one, other)]
    return set(one.ids).isdisjoint(other.ids) and not schemes[0].isdisjoint(schemes[1])


def lie_apart(one: Subject, other: Subject) -> bool:
    return False in map(_agree, _whereabouts(one), _whereabouts(other))


def _is_shared(town: Subject) -> bool:
    """Like 府中市."""
    return (
        bool(town.level) and sum(one.place.spelling == town.spelling for one in gazetteer().senses(town.spelling)) > 1
    )


def _is_the_same(name: Name, subject: Subject) -> bool:
    """For one that has the subject's spelling."""
    known = subject_of(name)
    if ids_clash(known, subject):
        return False
    if name.kind != PLACE:
        return not subject.ambiguous
    if name.level and not subject.level and plain(subject.spelling) == plain(name.spelling[:-1]):
        return False  # The gazetteer has had its say: this 永平寺 is not 永平寺町.
    same_area, same_town = map(_agree, _whereabouts(known), _whereabouts(subject))
    if False in (same_area, same_town):
        return False
    if subject.ambiguous:
        return bool(same_area and same_town)
    return bool(same_area) or not (_OF_WORSHIP.fullmatch(subject.spelling) or _is_shared(subject))


class Matcher:
    """For many subjects in a few queries. With none given, it reads all of the project's names."""

    def __init__(self, project_id: int, subjects: Iterable[Subject] | None = None) -> None:
        self.project_id = project_id
        self.new: list[Name] = []
        self._named: dict[str, list[Name]] = defaultdict(list)
        self._by_id: dict[str, Name] = {}
        names = Name.objects.filter(project=project_id)
        if subjects is None:
            self.names = with_parents(names)
        else:
            texts = {text for one in subjects for at in one.lineage() for text in (_text(at.spelling), *at.ids)}
            aliases = Alias.objects.filter(project=project_id).exclude(role=Role.READING).select_related("name")
            self.names = with_parents(alias.name for alias in rows_among(aliases, "text", texts))
        for name in self.names.values():
            self.note(name)

    def note(self, name: Name) -> None:
        """Learn a name's present spellings and ids."""
        for role, text in aliases_of(name):
            if role == Role.ID:
                self._by_id.setdefault(text, name)
            elif role != Role.READING and not any(one is name for one in self._named[text]):
                self._named[text].append(name)

    def with_id(self, outside_id: str) -> Name | None:
        return self._by_id.get(outside_id)

    def spelled(self, spelling: str) -> list[Name]:
        return self._named.get(_text(spelling), [])

    def namesakes(self, kind: str, spelling: str) -> list[Name]:
        return [name for name in self.spelled(spelling) if name.kind == kind]

    def find(self, kind: str, subject: Subject) -> Name | None:
        if known := next(filter(None, map(self.with_id, subject.ids)), None):
            return known
        same = [name for name in self.namesakes(kind, subject.spelling) if _is_the_same(name, subject)]
        if len(same) > 1 and subject.parent:
            parent = self.find(PLACE, subject.parent)
            same = [name for name in same if parent and name.parent is parent]
        return same[0] if len(same) == 1 else None

    def obtain(self, kind: str, subject: Subject) -> Name:
        """Its name, or a new one in the places that it lies in. `store` saves the new ones."""
        return self.find(kind, subject) or self.add(kind, subject)

    def parent_for(self, subject: Subject) -> Name | None:
        return self.obtain(PLACE, subject.parent) if subject.parent else None

    def add(self, kind: str, subject: Subject) -> Name:
        name = Name(
            project_id=self.project_id,
            kind=kind,
            spelling=subject.spelling[:LONGEST],
            aliases=list(subject.aliases),
            readings=list(subject.readings),
            outside_ids=list(subject.ids),
            level=subject.level,
            parent=self.parent_for(subject),
        )
        self.new.append(name)
        self.note(name)
        return name

    def store(self) -> None:
        if self.new:
            store_names(self.project_id, self.new)
        self.new = []


def _text(spelling: str) -> str:
    return plain(spelling)[:LONGEST]
