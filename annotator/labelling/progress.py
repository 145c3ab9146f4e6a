"""A project's labels for one task: how far they have come, and what is in dispute."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from django.db.models import Avg, Count, Min, Q, QuerySet, Sum

from annotator.corpus.models import tracks_for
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


@dataclass
class TaskLabels(ABC):
    """All that differs between marks and descriptions, for whatever counts or lists them."""

    project: Project

    @abstractmethod
    def all(self) -> QuerySet[Any]: ...

    @abstractmethod
    def settled(self) -> QuerySet[Any]:
        """Those that count."""

    @abstractmethod
    def disputes(self, besides: Collection[int] = ()) -> list[int]:
        """The id of one label in each dispute, the oldest first."""

    @abstractmethod
    def progress(self) -> tuple[int, int]:
        """How much is done, and of how much."""

    @abstractmethod
    def balance(self) -> list[Balance]: ...

    def disputed(self, besides: Collection[int] = ()) -> QuerySet[Any]:
        """`besides` names tracks to leave out."""
        return self.all().filter(standing=Standing.DISPUTED).exclude(track__in=besides)

    def drafts(self) -> tuple[int, int, float | None]:
        """How many were made with a draft on screen, how many kept it, and the mean change to it."""
        return 0, 0, None


class _Marks(TaskLabels):
    def all(self) -> QuerySet[Mark]:
        marks = Mark.objects.filter(category__project=self.project, track__published=True)
        return marks.select_related("category")

    def settled(self) -> QuerySet[Mark]:
        return settled_marks(self.project, unsure=True)

    def disputes(self, besides: Collection[int] = ()) -> list[int]:
        places = self.disputed(besides).order_by().values_list("track", "category").distinct()
        groups = (group for place in places for group in rival_marks(marks_in(*place)))
        disputed = ([mark.pk for mark in group if mark.standing == Standing.DISPUTED] for group in groups)
        return sorted(min(pks) for pks in disputed if pks)

    def progress(self) -> tuple[int, int]:
        tracks = tracks_for(self.project, Task.SEGMENTS)
        return tracks.exclude(signed_off_at=None).count(), tracks.count()

    def balance(self) -> list[Balance]:
        rows = self.settled().order_by().values_list("category", "label").annotate(Count("pk"))
        marks = {(category_id, label): count for category_id, label, count in rows}
        return [
            Balance(category.name, *(marks.get((category.pk, label), 0) for label in Label.values))
            for category in self.project.categories.all()
        ]


class _Descriptions(TaskLabels):
    def all(self) -> QuerySet[Description]:
        return Description.objects.filter(project=self.project, track__published=True).select_related("cue")

    def settled(self) -> QuerySet[Description]:
        return settled_descriptions(self.project)

    def disputes(self, besides: Collection[int] = ()) -> list[int]:
        by_caption = self.disputed(besides).order_by().values("cue")
        return sorted(by_caption.annotate(first=Min("pk")).values_list("first", flat=True))

    def progress(self) -> tuple[int, int]:
        captions = tracks_for(self.project, Task.DESCRIPTIONS).aggregate(count=Sum("cue_count"))["count"] or 0
        return self.settled().count() + self.disputed().values("cue").distinct().count(), captions

    def balance(self) -> list[Balance]:
        counts = self.settled().aggregate(all=Count("pk"), none=Count("pk", filter=Q(sentences=[])))
        return [Balance(None, counts["all"] - counts["none"], counts["none"])]

    def drafts(self) -> tuple[int, int, float | None]:
        drafted = self.all().filter(draft_change__isnull=False)
        shown, unchanged, change = drafted.aggregate(
            shown=Count("pk"), unchanged=Count("pk", filter=Q(draft_change=0)), change=Avg("draft_change")
        ).values()
        return shown, unchanged, change


def labels_for(project: Project, task: Task) -> TaskLabels:
    return {Task.SEGMENTS: _Marks, Task.DESCRIPTIONS: _Descriptions}[task](project)
