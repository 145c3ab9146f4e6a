"""What review hands on: examples for the next training, and entries for export."""

from collections.abc import Iterator
from typing import NamedTuple

from django.db.models import Q, QuerySet

from annotator.corpus.models import Category
from annotator.projects.models import Project, Task
from annotator.review.kinds import entry_kind
from annotator.review.models import Decision, Entry, Verdict


class Lesson(NamedTuple):
    """`segment` has its two cues loaded. For a description its text is the caption, and `positive` is true."""

    decision_id: int
    segment: Decision | Entry
    key: str
    positive: bool
    description: list[str] | None


def training_decisions(project: Project, category: Category | None = None) -> QuerySet[Decision]:
    """Decisions made one by one, outside test programmes, that say what the model should have answered.

    With no category, they are those on descriptions.
    """
    teaches = ~Q(verdict=Verdict.REJECT) | Q(reason__in=entry_kind(Task.of(category)).teaching_reasons)
    decisions = project.decisions.filter(teaches, batch=None, track__programme__is_test=False, track__published=True)
    return decisions.filter(category=category)


def training_examples(project: Project, category: Category | None = None) -> Iterator[Lesson]:
    """`training_decisions`, oldest first, as the editor left each. One that a later entry overrules is left out."""
    related = ["first_cue__track", "last_cue", "entry__first_cue__track", "entry__last_cue"]
    decisions = list(training_decisions(project, category).select_related(*related).order_by("pk"))
    added: dict[int, list[Decision]] = {}
    for decision in decisions:
        if decision.verdict == Verdict.ADD:
            added.setdefault(decision.track_id, []).append(decision)
    for decision in decisions:
        entry: Entry | None = getattr(decision, "entry", None)
        if entry is None and any(_overrules(later, decision) for later in added.get(decision.track_id, [])):
            continue
        description = entry_kind(decision.task).taught(entry)
        segment = entry or decision
        yield Lesson(decision.pk, segment, segment.key, decision.verdict != Verdict.REJECT, description)


def _overrules(added: Decision, other: Decision) -> bool:
    return (added.category_id, added.key) == (other.category_id, other.key) and added.overlaps(other)


def entries_of(project: Project) -> QuerySet[Entry]:
    """The project's entries, by programme and time."""
    return project.entries.filter(track__published=True).order_by("track__programme_id", "start", "pk")
