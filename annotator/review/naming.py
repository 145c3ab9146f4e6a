"""The name that an entry gets unless its editor chooses one."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from django.db import transaction
from django.dispatch import Signal

from annotator.corpus.models import Category
from annotator.gazetteer.subjects import Subject, plain
from annotator.names.matching import Matcher, lie_apart, subject_of
from annotator.names.models import PARENTS, Name
from annotator.names.proposing import Passage, propose_subjects
from annotator.names.storing import lock_names
from annotator.review.models import Entry
from annotator.runs.models import Suggestion

# Sent with `category` and the stored `suggestions` that have just got theirs, in the transaction that does it.
subjects_proposed = Signal()


class Proposal(NamedTuple):
    """`name` is the project's name for the subject, if it has one yet."""

    subject: Subject
    name: Name | None
    has_namesakes: bool


class _Namer:
    """A track's earlier entries come first: its 山田 stays the one whom an editor chose."""

    def __init__(self, project_id: int, items: Sequence[Entry | Suggestion], subjects: Sequence[Subject]) -> None:
        self.matcher = Matcher(project_id, subjects)
        self._earlier: dict[tuple[int, str, str], list[tuple[Subject | None, Name]]] = defaultdict(list)
        entries = Entry.objects.filter(track__in={item.track_id for item in items}, key__in={one.key for one in items})
        own = [item.pk for item in items if isinstance(item, Entry) and item.pk]
        rows = list(
            entries.filter(name__isnull=False)
            .exclude(pk__in=own)
            .values_list("track", "category__name", "key", "name", "decision__suggestion__subject")
        )
        names = Name.objects.select_related(PARENTS).in_bulk({row[3] for row in rows})
        for track_id, kind, key, name_id, proposed in rows:
            if name_id in names:
                self._earlier[track_id, kind, key].append((proposed and Subject.from_json(proposed), names[name_id]))

    def find(self, item: Entry | Suggestion, kind: str, subject: Subject) -> Name | None:
        for proposed, name in reversed(self._earlier[item.track_id, kind, item.key]):
            if proposed == subject or not lie_apart(subject_of(name), subject):
                return name
        return self.matcher.find(kind, subject)

    def obtain(self, item: Entry, kind: str, subject: Subject) -> Name:
        name = self.find(item, kind, subject) or self.matcher.add(kind, subject)
        self._earlier[item.track_id, kind, item.key].append((subject, name))
        return name


def subjects_of(suggestions: Sequence[Suggestion], category: Category) -> list[Subject]:
    """As their scan proposed them. Those from before there were names get theirs now, which reads whole tracks."""
    old = [one for one in suggestions if one.subject is None]
    for one, subject in zip(old, propose_subjects([Passage(one, category.name, one.key) for one in old]), strict=True):
        one.subject = subject.as_json()
    if old:
        with transaction.atomic():
            Suggestion.objects.bulk_update(old, ["subject"])
            subjects_proposed.send(Suggestion, category=category, suggestions=old)
    return [Subject.from_json(one.subject) for one in suggestions if one.subject]


def proposal_for(suggestion: Suggestion, category: Category) -> Proposal:
    """What accepting it now would give."""
    (subject,) = subjects_of([suggestion], category)
    namer = _Namer(category.project_id, [suggestion], [subject])
    namesakes = namer.matcher.namesakes(category.name, subject.spelling)
    return Proposal(subject, namer.find(suggestion, category.name, subject), bool(namesakes))


def name_entries(entries: Sequence[Entry], category: Category, subjects: Sequence[Subject]) -> None:
    """Give each the name of its subject, adding those that the project lacks. The entries are not saved."""
    lock_names(category.project_id)
    namer = _Namer(category.project_id, entries, subjects)
    names = [namer.obtain(entry, category.name, subject) for entry, subject in zip(entries, subjects, strict=True)]
    namer.matcher.store()
    for entry, name in zip(entries, names, strict=True):
        entry.name = name


def still_fits(name: Name, key: str) -> bool:
    """Whether a corrected key term is another way to write the name that the entry has."""
    written = plain(key)
    return any(written in spelling for spelling in map(plain, (name.spelling, *name.aliases)))
