"""Uploading a large file in pieces, so that a dropped connection loses only one."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any, NamedTuple
from uuid import UUID

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.dispatch import receiver
from django.utils import timezone

from annotator.accounts.models import User
from annotator.formats import limits
from annotator.jobs.workers import hour_passed
from annotator.media import places
from annotator.media.models import PartialUpload
from annotator.projects.models import Project
from annotator.projects.permissions import Can, require
from annotator.text.messages import InputError

KEPT_FOR = timedelta(days=7)


class Placed(NamedTuple):
    """Media that need not be stored again: it has come in pieces, or is used where it lies."""

    name: str
    size: int
    place: str
    folder: str = ""


def begin_upload(project: Project, name: str, size: int, version: str = "", *, by: User) -> PartialUpload:
    """The same file again gives the same upload, with what has come of it."""
    require(by, Can.IMPORT, project)
    limits.check_media_size(name, size)
    same = {"owner": by, "name": name, "size": size, "version": version}
    return project.partial_uploads.filter(**same).first() or project.partial_uploads.create(**same)


def add_piece(upload: PartialUpload, offset: int, data: bytes) -> PartialUpload:
    """A piece that is not the next is passed over, and `received` says where to go on."""
    if offset == upload.received < upload.size:
        if len(data) != (expected := min(places.PIECE, upload.size - offset)):
            raise InputError("This piece should have %(size)s bytes.", size=expected)
        name = places.piece_name(upload.place, offset)
        draft_is_left = default_storage.exists(name) and default_storage.size(name) != expected
        if draft_is_left:
            default_storage.delete(name)
        if not default_storage.exists(name) and (saved := default_storage.save(name, ContentFile(data))) != name:
            default_storage.delete(saved)  # Another tab sent the same piece.
        PartialUpload.objects.filter(pk=upload.pk, received=offset).update(
            received=offset + expected, touched_at=timezone.now()
        )
    return PartialUpload.objects.filter(pk=upload.pk).first() or upload


def finished_uploads(project: Project, ids: Sequence[UUID], *, by: User) -> list[Placed]:
    rows = project.partial_uploads.filter(owner=by, uuid__in=ids).order_by("pk")
    whole = [Placed(each.name, each.size, each.place) for each in rows if each.received == each.size]
    if len(whole) != len(set(ids)):
        raise InputError("An upload is unfinished, or has been used already. Choose the file again.")
    return whole


def take_uploads(project: Project, ids: Sequence[UUID], *, by: User) -> list[Placed]:
    """Call it in the transaction that gives them their new holder."""
    own = project.partial_uploads.filter(owner=by, uuid__in=ids)
    list(own.select_for_update().order_by("pk").values_list("pk"))
    whole = finished_uploads(project, ids, by=by)
    own.delete()
    return whole


def placed_at(place: str) -> Placed:
    """A path or an S3 address that a person gave."""
    if not places.is_outside(place):
        raise InputError("Give the whole path, or an address that starts with s3://.", file=place)
    with places.open_place(place) as stream:
        return Placed(place.replace("\\", "/").rpartition("/")[2], stream.seek(0, 2), place)


@receiver(hour_passed)
def forget_uploads(**_: Any) -> None:
    abandoned = PartialUpload.objects.filter(touched_at__lt=timezone.now() - KEPT_FOR)
    for upload in abandoned:
        if abandoned.filter(pk=upload.pk).delete()[0]:
            places.delete(upload.place)


def upload_ids(text: str) -> list[UUID]:
    """A page sends them with spaces between."""
    try:
        return list(map(UUID, text.split()))
    except ValueError:
        raise InputError("An upload is unfinished, or has been used already. Choose the file again.") from None
