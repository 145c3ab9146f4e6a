"""Showing and hiding tracks. A programme is shown while one of its tracks is."""

from collections.abc import Container, Sequence
from itertools import chain, count

from django.db.models import Exists, OuterRef
from django.dispatch import Signal

from annotator.corpus.models import Programme, Track
from annotator.projects.models import Project

# Each is sent with `project` and `track_ids`, in the transaction that does it.
tracks_shown, tracks_hidden = Signal(), Signal()
# For tracks that have just been shown, and for shown ones that have new text or another language.
tracks_published = Signal()
# Sent with `programme`, when its details, its own fields or the timing of one of its tracks change.
details_changed = Signal()


def free_archive_id(project_id: int, wanted: str, taken: Container[str] = ()) -> str:
    """The first of `wanted`, `wanted (2)` and so on that no programme has, and that is not `taken`."""
    alike = Programme.objects.filter(project=project_id, external_id__startswith=wanted[:290])
    used = set(alike.values_list("external_id", flat=True)) if wanted else set()
    names = chain([wanted], (f"{wanted[:290]} ({number})" for number in count(2)))
    return next(name for name in names if name not in used and name not in taken)


def show_tracks(project: Project, ids: Sequence[int]) -> None:
    """A programme whose archive id was taken while it was hidden gets a number after it. Needs the project's lock."""
    tracks = Track.with_unpublished.filter(pk__in=ids)
    hidden = Programme.with_unpublished.filter(pk__in=tracks.values("programme"), published=False)
    holders = Programme.objects.filter(project=project, external_id=OuterRef("external_id"))
    for pk, taken in hidden.filter(Exists(holders)).exclude(external_id="").values_list("pk", "external_id"):
        others = set(hidden.values_list("external_id", flat=True))
        hidden.filter(pk=pk).update(external_id=free_archive_id(project.pk, taken, others))
    hidden.update(published=True)
    ids = list(tracks.filter(published=False).values_list("pk", flat=True))
    tracks.update(published=True, copy_of=None)
    tracks_shown.send(Track, project=project, track_ids=ids)
    tracks_published.send(Track, project=project, track_ids=ids)


def hide_tracks(project: Project, ids: Sequence[int], *, copy_of: Track | None = None) -> None:
    tracks = Track.with_unpublished.filter(pk__in=ids)
    tracks_hidden.send(
        Track, project=project, track_ids=list(tracks.filter(published=True).values_list("pk", flat=True))
    )
    tracks.update(published=False, copy_of=copy_of)
    shown = Exists(Track.objects.filter(programme=OuterRef("pk")))
    Programme.objects.filter(~shown, pk__in=tracks.values("programme")).update(published=False)
