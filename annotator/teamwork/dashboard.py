"""The figures of a manager's dashboard."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import pairwise

from django.db.models import Count, Exists, OuterRef

from annotator.accounts.models import User
from annotator.corpus.models import tracks_for
from annotator.labelling.models import Activity, Origin
from annotator.labelling.progress import Balance, labels_for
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


def dashboard_of(project: Project, task: Task) -> Dashboard:
    labels = labels_for(project, task)
    done, total = labels.progress()
    return Dashboard(done, total, len(labels.disputes()), labels.balance(), _people(project, task), *labels.drafts())


def _people(project: Project, task: Task) -> list[Person]:
    annotated = labels_for(project, task).all().filter(origin=Origin.ANNOTATED).order_by()
    counts = dict(annotated.values_list("author").annotate(Count("pk")))
    activity = Activity.objects.filter(project=project, track__in=tracks_for(project, task))
    people = []
    for user in User.objects.filter(Exists(activity.filter(by=OuterRef("pk")))):
        own = activity.filter(by=user)
        times = list(own.filter(action=Activity.Action.ADDED).values_list("at", flat=True)[:PACE_LABELS])
        skips = own.filter(action=Activity.Action.SKIPPED).count()
        if times or skips:
            last_at = own.values_list("at", flat=True).first()
            people.append(Person(user.username, counts.get(user.pk, 0), labels_an_hour(times), skips, last_at))
    return sorted(people, key=lambda person: -person.labels)
