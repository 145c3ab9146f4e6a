"""How far the labelling has come, and what is in dispute."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, Min, Q, QuerySet, Sum

from annotator.corpus.models import Programme
from annotator.labelling.models import Description, Label, Mark, Standing
from annotator.labelling.settled import settled_descriptions, settled_marks
from annotator.labelling.settling import marks_in, rival_marks
from annotator.projects.models import Project, Task


@dataclass
class Balance:
    """Settled labels. Of descriptions, those with an action count as positive and None as negative."""

    category: str | None
    positive: int
    negative: int
    unsure: int = 0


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
