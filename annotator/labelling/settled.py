"""The labels that count, for training, evaluation and export.

They include test programmes: training adds `.filter(track__programme__is_test=False)`.
"""

from collections.abc import Iterator
from typing import NamedTuple

from django.db.models import Exists, OuterRef, QuerySet

from annotator.corpus.models import Category, Track
from annotator.labelling.models import Description, Label, Mark, SignOff, Standing
from annotator.projects.models import Project


class DescribedCaption(NamedTuple):
    description_id: int
    external_id: str
    cue_id: int
    cue_external_id: str
    programme_id: int
    programme_external_id: str
    programme_title: str
    is_test: bool
    caption: str
    action: str
    start: float | None
    end: float | None
    sentences: list[str]
    links: list[list[list[int]]] | None


def settled_marks(project: Project, category: Category | None = None, *, unsure: bool = False) -> QuerySet[Mark]:
    """One mark for each marked passage that is not in dispute. Unsure ones are left out unless asked for."""
    marks = Mark.objects.filter(track__project=project, track__published=True, standing=Standing.SETTLED)
    if category is not None:
        marks = marks.filter(category=category)
    return marks if unsure else marks.exclude(label=Label.UNSURE)


def finished_tracks(category: Category) -> QuerySet[Track]:
    """The tracks in which whatever is unmarked is a negative of this category.

    They were signed off while the category existed, or imported as fully marked with marks of it.
    """
    covered = SignOff.objects.filter(track=OuterRef("pk"), category=category)
    return Track.objects.filter(Exists(covered), project=category.project_id, signed_off_at__isnull=False)


def settled_descriptions(project: Project) -> QuerySet[Description]:
    """One description for each described caption that is not in dispute."""
    return Description.objects.filter(project=project, track__published=True, standing=Standing.SETTLED)


def described_captions(descriptions: QuerySet[Description]) -> Iterator[DescribedCaption]:
    """Each description with its caption, streamed from one query without building model instances."""
    rows = descriptions.values_list(
        *("pk", "external_id", "cue_id", "cue__external_id"),
        *("track__programme", "track__programme__external_id", "track__programme__title", "track__programme__is_test"),
        *("cue__text", "cue__action", "cue__start", "cue__end", "sentences", "links"),
    )
    return map(DescribedCaption._make, rows.iterator(chunk_size=2000))
