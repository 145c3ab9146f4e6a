"""Which suggestions an editor gets next."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.db import models, transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from annotator.accounts.models import User
from annotator.corpus.models import Category, Programme
from annotator.projects.models import Project, Task
from annotator.projects.permissions import Can, granted, require
from annotator.review.models import OpenSuggestion
from annotator.runs.models import Run, Suggestion

HOLD = timedelta(minutes=5)
MOST_COUNTED = 10_000


class Order(models.TextChoices):
    HIGHEST = "highest", _("Highest score first")
    LOWEST = "lowest", _("Lowest score first")
    PROGRAMME = "programme", _("Programme by programme")
    RANDOM = "random", _("Random sample")


COLUMNS: dict[str, tuple[str, ...]] = {
    Order.HIGHEST: ("-score", "pk"),
    Order.LOWEST: ("score", "-pk"),
    Order.PROGRAMME: ("pk",),
    Order.RANDOM: ("lot",),
}


@dataclass(frozen=True)
class Selection:
    """An editor's filters. Without a run, they mean the task's promoted runs."""

    project: Project
    task: Task
    run: Run | None = None
    category: Category | None = None
    programme: Programme | None = None
    min_score: float | None = None
    max_score: float | None = None
    flag: str = ""
    order: str = ""

    def runs(self) -> list[Run]:
        runs = [self.run] if self.run else self.project.runs.promoted().for_task(self.task).defer("data", "scores")
        return [run for run in runs if self.category is None or run.category_id == self.category.pk]

    def narrow(self, rows: QuerySet[Any]) -> QuerySet[Any]:
        """Apply everything but the runs, to suggestions or to their queue rows."""
        lookups = {
            "track__in": self.programme and self.programme.tracks.all(),
            "score__gte": self.min_score,
            "score__lte": self.max_score,
            "flags__icontains": f'"{self.flag}"' if self.flag else None,  # SQLite has no `contains` for JSON
        }
        return rows.filter(**{lookup: value for lookup, value in lookups.items() if value is not None})

    @property
    def drawn_from(self) -> float | None:
        """The lowest score of a fair sample. Any other filter would make the sample unlike what a batch accepts."""
        is_fair = self.order == Order.RANDOM and not (self.programme or self.flag) and self.max_score in (None, 1)
        return (self.min_score or 0.0) if is_fair else None

    def count(self) -> int:
        """How many wait. Past `MOST_COUNTED` the answer is one more than that."""
        return self.narrow(OpenSuggestion.objects.filter(run__in=self.runs()))[: MOST_COUNTED + 1].count()


def count_waiting(project: Project) -> int:
    return sum(Selection(project, task).count() for task in project.tasks)


def _first(selection: Selection, rows: QuerySet[OpenSuggestion], count: int) -> list[OpenSuggestion]:
    """One query for each run reads an index in order, where one query for all would sort everything."""
    columns = COLUMNS[selection.order or Order.HIGHEST]
    found = [row for run in selection.runs() for row in rows.filter(run=run).order_by(*columns)[:count]]
    found.sort(key=lambda row: [-getattr(row, name[1:]) if name[0] == "-" else getattr(row, name) for name in columns])
    return found[:count]


def load(ids: list[int]) -> list[Suggestion]:
    """These suggestions, in this order, with what a page or the API shows of them."""
    related = [
        "track__programme",
        "first_cue",
        "last_cue",
        "run__category",
        "run__project",
        "waiting__held_by",
        "decision",
    ]
    found = Suggestion.objects.select_related(*related).in_bulk(ids)
    return [found[pk] for pk in ids if pk in found]


def next_suggestions(selection: Selection, count: int = 1, *, skip: Collection[int] = (), by: User) -> list[Suggestion]:
    """The next in the queue, held for a few minutes so that other editors get different ones.

    A hold locks nobody out: when nothing else is left, held suggestions are given too, and the first decision counts.
    """
    require(by, Can.SEE_ALL, selection.project)
    rows, now = selection.narrow(OpenSuggestion.objects.exclude(pk__in=skip)), timezone.now()
    if Can.REVIEW not in granted(by, selection.project):
        return load([row.pk for row in _first(selection, rows, count)])
    is_free = Q(held_by=None) | Q(held_by=by) | Q(held_until__lt=now)
    with transaction.atomic():
        free = rows.filter(is_free).select_for_update(skip_locked=True)
        ids = [row.pk for row in _first(selection, free, count)]
        OpenSuggestion.objects.filter(pk__in=ids).update(
            held_by=by, held_until=now + HOLD, drawn_from=selection.drawn_from
        )
    return load(ids or [row.pk for row in _first(selection, rows, count)])
