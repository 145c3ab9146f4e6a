"""Which of several labels for the same thing counts."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TypeVar

from annotator.labelling.models import Description, Item, Label, Mark, Origin, Standing, Turn

L = TypeVar("L", Mark, Description)


def wording(description: Description) -> tuple[str, ...]:
    """What two descriptions must share to agree. Case, spacing and the full stop are no reason for a dispute."""
    return tuple(" ".join(sentence.casefold().rstrip(". ").split()) for sentence in description.sentences)


def same_subject(one: Mark, other: Mark) -> bool:
    """Whether two marks answer the same question, though their authors drew the ends or the key term differently."""
    return one.overlaps(other) and (one.key in other.key or other.key in one.key)


def rival_marks(marks: Iterable[Mark]) -> list[list[Mark]]:
    """Group one track's marks of one category by subject. A group has at most one mark from each source."""
    groups: list[list[Mark]] = []
    within_reach: list[list[Mark]] = []
    for mark in sorted(marks, key=lambda mark: (mark.extent, mark.pk)):
        within_reach = [group for group in within_reach if any(other.extent[1] > mark.extent[0] for other in group)]
        fitting = [
            group
            for group in within_reach
            if any(same_subject(mark, other) for other in group) and _source(mark) not in map(_source, group)
        ]
        if fitting:
            max(fitting, key=lambda group: (group[0].key == mark.key, group[0].extent == mark.extent)).append(mark)
        else:
            groups.append([mark])
            within_reach.append(groups[-1])
    return groups


def marks_in(track_id: int, category_id: int) -> list[Mark]:
    marks = Mark.objects.filter(track=track_id, category=category_id)
    return list(marks.select_related("first_cue", "last_cue"))


def readers_of(track_id: int) -> set[int]:
    """The people who have said that they marked the whole track."""
    whole = Item.objects.filter(track=track_id, cue=None)
    return set(Turn.objects.filter(item__in=whole, state=Turn.State.DONE).values_list("user", flat=True))


def weigh_marks(track_id: int, category_id: int) -> None:
    """Bring the standing of one track's marks up to date."""
    marks = marks_in(track_id, category_id)
    readers = readers_of(track_id)
    standings: dict[int, Standing] = {}
    for group in rival_marks(marks):
        authors = {mark.author_id for mark in group}
        # Someone who read everything and left this passage alone has said no to it.
        passed_over = bool(authors & readers and readers - authors)
        firm = [mark for mark in group if mark.origin != Origin.RANDOM] or group
        firm = [mark for mark in firm if mark.label != Label.UNSURE or mark.origin == Origin.RULING] or firm
        standings |= {mark.pk: Standing.OVERRULED for mark in group}
        contested = passed_over and firm[0].label == Label.POSITIVE
        standings |= _weigh(firm, lambda mark: mark.label, contested)
    _store(Mark, marks, standings)


def weigh_descriptions(descriptions: Sequence[Description]) -> None:
    """Bring up to date the standing of these, which must be all the descriptions of their captions."""
    by_cue = defaultdict(list)
    for description in descriptions:
        by_cue[description.cue_id].append(description)
    standings: dict[int, Standing] = {}
    for rivals in by_cue.values():
        standings |= _weigh(rivals, wording)
    _store(Description, descriptions, standings)


def _source(mark: Mark) -> tuple[int | None, str]:
    return mark.author_id, mark.origin


def _weigh(rivals: Sequence[L], verdict: Callable[[L], Hashable], contested: bool = False) -> dict[int, Standing]:
    """A ruling counts. Without one, the earliest label counts if all agree, and otherwise none does."""
    rulings = [label for label in rivals if label.origin == Origin.RULING]
    if not rulings and (contested or len({verdict(label) for label in rivals}) > 1):
        return {label.pk: Standing.DISPUTED for label in rivals}
    winner = max(rulings, key=lambda label: label.updated_at) if rulings else min(rivals, key=lambda label: label.pk)
    others = {
        label.pk: Standing.SECONDED if verdict(label) == verdict(winner) else Standing.OVERRULED for label in rivals
    }
    return others | {winner.pk: Standing.SETTLED}


def _store(model: type[L], labels: Sequence[L], standings: dict[int, Standing]) -> None:
    changed = defaultdict(list)
    for label in labels:
        if label.standing != standings[label.pk]:
            label.standing = standings[label.pk]
            changed[label.standing].append(label.pk)
    for standing, pks in changed.items():
        model.objects.filter(pk__in=pks).update(standing=standing)
