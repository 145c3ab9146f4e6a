"""Whether a track is fully marked, and for which categories. Whatever changes that needs the track's lock."""

from collections.abc import Collection

from django.db.models import QuerySet
from django.utils import timezone

from annotator.accounts.models import User
from annotator.corpus.models import Category, Track
from annotator.labelling.models import SignOff
from annotator.labelling.settling import readers_of


def unfinished_categories(track: Track) -> QuerySet[Category]:
    categories = Category.objects.filter(project=track.project_id)
    return categories.exclude(pk__in=track.sign_offs.values("category")) if track.signed_off_at else categories


def has_signed_off(track: Track, reader: User) -> bool:
    """For every category that the project has now."""
    signed = track.sign_offs.filter(reader=reader).values("category")
    return not Category.objects.filter(project=track.project_id).exclude(pk__in=signed).exists()


def update_sign_off(track: Track, by: User | None = None) -> None:
    """A track is signed off once an import has said so, or as many readers as its item wants."""
    wanted = track.items.filter(cue=None).values_list("wanted", flat=True).first() or 1
    complete = len(readers_of(track.pk)) >= wanted or track.sign_offs.filter(reader=None).exists()
    if complete != bool(track.signed_off_at):
        track.signed_off_by, track.signed_off_at = (by, timezone.now()) if complete else (None, None)
        track.save(update_fields=["signed_off_by", "signed_off_at"])


def sign_off_imported(track_id: int, category_ids: Collection[int], import_id: int) -> None:
    SignOff.objects.bulk_create(SignOff(track_id=track_id, category_id=pk, import_id=import_id) for pk in category_ids)
    Track.with_unpublished.filter(pk=track_id, signed_off_at=None).update(signed_off_at=timezone.now())
