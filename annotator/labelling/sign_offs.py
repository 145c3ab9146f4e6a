"""Whether a programme is fully marked, and for which categories. Whatever changes that needs `queues.lock`."""

from collections.abc import Collection

from django.db.models import QuerySet
from django.utils import timezone

from annotator.accounts.models import User
from annotator.corpus.models import Category, Programme
from annotator.labelling.models import SignOff
from annotator.labelling.settling import readers_of


def unfinished_categories(programme: Programme) -> QuerySet[Category]:
    categories = Category.objects.filter(project=programme.project_id)
    return categories.exclude(pk__in=programme.sign_offs.values("category")) if programme.signed_off_at else categories


def has_signed_off(programme: Programme, reader: User) -> bool:
    """For every category that the project has now."""
    signed = programme.sign_offs.filter(reader=reader).values("category")
    return not Category.objects.filter(project=programme.project_id).exclude(pk__in=signed).exists()


def update_sign_off(programme: Programme, by: User | None = None) -> None:
    """A programme is signed off once an import has said so, or as many readers as its item wants."""
    wanted = programme.items.filter(cue=None).values_list("wanted", flat=True).first() or 1
    complete = len(readers_of(programme.pk)) >= wanted or programme.sign_offs.filter(reader=None).exists()
    if complete != bool(programme.signed_off_at):
        programme.signed_off_by, programme.signed_off_at = (by, timezone.now()) if complete else (None, None)
        programme.save(update_fields=["signed_off_by", "signed_off_at"])


def sign_off_imported(programme_id: int, category_ids: Collection[int], import_id: int) -> None:
    SignOff.objects.bulk_create(
        SignOff(programme_id=programme_id, category_id=pk, import_id=import_id) for pk in category_ids
    )
    Programme.with_unpublished.filter(pk=programme_id, signed_off_at=None).update(signed_off_at=timezone.now())
