"""The figures of a manager's dashboard, and the list of what is in dispute."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import pairwise
from typing import Any

from django.db.models import Avg, Count, Exists, Min, OuterRef, Q, QuerySet, Sum

from annotator.accounts.models import User
from annotator.corpus.models import Programme
from annotator.labelling.models import Activity, Description, Label, Mark, Origin, Standing
from annotator.labelling.settled import settled_descriptions, settled_marks
from annotator.labelling.standing import marks_in, rival_marks
from annotator.projects.models import Project, Task

# A longer gap between two labels is a break, and is not counted as work.
BREAK = timedelta(minutes=5)
PACE_LABELS = 500


@dataclass
class Person:
    name: str
    labels: int
    labels_an_hour: float | None
    skips: int
    last_at: datetime | None


@dataclass
class Balance:
    """Settled labels. Of descriptions, those with an action count as positive and None as negative."""

    category: str | None
    positive: int
    negative: int
    unsure: int = 0


@dataclass
class Dashboard:
    """`done` and `total` count captions, or programmes that are signed off."""

    done: int
    total: int
    disputes: int
    balance: list[Balance]
    people: list[Person]
    drafts_shown: int = 0
    drafts_unchanged: int = 0
    mean_draft_change: float | None = None


def labels_an_hour(times: Sequence[datetime]) -> float | None:
    gaps = [later - earlier for earlier, later in pairwise(sorted(times)) if later - earlier <= BREAK]
    worked = sum(gaps, timedelta())
    return len(gaps) * (timedelta(hours=1) / worked) if worked >= timedelta(minutes=1) else None


def labels_of(project: Project) -> QuerySet[Any]:
    if project.task == Task.SEGMENTS:
        return Mark.objects.filter(category__project=project, programme__published=True)
    return Description.objects.filter(project=project, programme__published=True)


def disputed_labels(project: Project, besides: Collection[int] = ()) -> QuerySet[Any]:
    """`besides` names programmes to leave out."""
    return labels_of(project).filter(standing=Standing.DISPUTED).exclude(programme__in=besides)


def disputes(project: Project, besides: Collection[int] = ()) -> list[int]:
    """The id of one label in each dispute, the oldest first."""
    labels = disputed_labels(project, besides).order_by()
    if project.task == Task.DESCRIPTIONS:
        return sorted(labels.values("cue").annotate(first=Min("pk")).values_list("first", flat=True))
    groups = (
        group
        for programme_id, category_id in labels.values_list("programme", "category").distinct()
        for group in rival_marks(marks_in(programme_id, category_id))
    )
    disputed = ([mark.pk for mark in group if mark.standing == Standing.DISPUTED] for group in groups)
    return sorted(min(pks) for pks in disputed if pks)


def progress_of(project: Project) -> tuple[int, int]:
    """How many captions are described, or programmes signed off, and of how many."""
    programmes = Programme.objects.filter(project=project)
    if project.task == Task.SEGMENTS:
        return programmes.exclude(signed_off_at=None).count(), programmes.count()
    in_dispute = disputed_labels(project).values("cue").distinct().count()
    return settled_descriptions(project).count() + in_dispute, programmes.aggregate(n=Sum("cue_count"))["n"] or 0


def dashboard_of(project: Project) -> Dashboard:
    dashboard = Dashboard(*progress_of(project), len(disputes(project)), balance_of(project), _people(project))
    if project.task == Task.DESCRIPTIONS:
        drafts = Description.objects.filter(
            project=project, programme__published=True, draft_change__isnull=False
        ).aggregate(shown=Count("pk"), unchanged=Count("pk", filter=Q(draft_change=0)), change=Avg("draft_change"))
        dashboard.drafts_shown, dashboard.drafts_unchanged, dashboard.mean_draft_change = drafts.values()
    return dashboard


def balance_of(project: Project) -> list[Balance]:
    if project.task == Task.DESCRIPTIONS:
        counts = settled_descriptions(project).aggregate(all=Count("pk"), none=Count("pk", filter=Q(sentences=[])))
        return [Balance(None, counts["all"] - counts["none"], counts["none"])]
    rows = settled_marks(project, unsure=True).order_by().values_list("category", "label").annotate(Count("pk"))
    marks = {(category_id, label): count for category_id, label, count in rows}
    return [
        Balance(category.name, *(marks.get((category.pk, label), 0) for label in Label.values))
        for category in project.categories.all()
    ]


def _people(project: Project) -> list[Person]:
    annotated = labels_of(project).filter(origin=Origin.ANNOTATED).order_by()
    counts = dict(annotated.values_list("author").annotate(Count("pk")))
    activity = Activity.objects.filter(project=project, programme__published=True)
    people = []
    for user in User.objects.filter(Exists(activity.filter(by=OuterRef("pk")))):
        own = activity.filter(by=user)
        times = list(own.filter(action=Activity.Action.ADDED).values_list("at", flat=True)[:PACE_LABELS])
        skips = own.filter(action=Activity.Action.SKIPPED).count()
        if times or skips:
            last_at = own.values_list("at", flat=True).first()
            people.append(Person(user.username, counts.get(user.pk, 0), labels_an_hour(times), skips, last_at))
    return sorted(people, key=lambda person: -person.labels)
