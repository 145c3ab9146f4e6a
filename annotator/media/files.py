"""A programme's video or audio: where it is, storing an upload, and serving it in ranges."""

import re
import uuid
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import PurePath
from typing import Any

from django.core.files import File
from django.db import transaction
from django.db.models.signals import post_delete
from django.dispatch import receiver
from django.http import Http404, HttpResponse, StreamingHttpResponse
from django.http.response import HttpResponseBase
from django.urls import reverse

from annotator.accounts.models import User
from annotator.corpus.models import Programme
from annotator.media.playable import check_playable
from annotator.projects.audit import audit
from annotator.projects.permissions import Can, require
from annotator.text.messages import InputError

# Only these are ever served, so an upload cannot become a page of this site.
CONTENT_TYPES = {
    **dict.fromkeys([".mp4", ".m4v", ".mov"], "video/mp4"),
    ".webm": "video/webm",
    ".mp3": "audio/mpeg",
    ".m4a": "audio/mp4",
    ".wav": "audio/wav",
    ".flac": "audio/flac",
    **dict.fromkeys([".ogg", ".opus"], "audio/ogg"),
}
LARGEST_GB = 8
# A paused player stops reading, and would hold a server thread if it were sent all that it asks for.
LONGEST_RANGE = 2 * 2**20
BLOCK = 256 * 2**10


def media_source(programme: Programme) -> str:
    """The address that a player opens, or nothing. An upload comes before a URL."""
    if programme.media:
        address = reverse("media:file", args=[programme.project_id, programme.pk])
        return f"{address}?v={PurePath(programme.media.name or '').stem}"
    return programme.media_url


def check_size(size: int) -> None:
    if size > LARGEST_GB * 10**9:
        raise InputError("Media may be up to %(limit)s GB. Upload a smaller copy, or give its URL.", limit=LARGEST_GB)


def set_media(programme: Programme, file: File | None, *, by: User | None) -> None:
    """Store an upload in place of the last one, or with `None` only remove that. A refused one replaces nothing."""
    require(by, Can.IMPORT, programme.project)
    storage, earlier = programme.media.storage, programme.media.name
    if file is None:
        programme.media = ""
    else:
        suffix = PurePath(file.name or "").suffix.lower()
        if suffix not in CONTENT_TYPES:
            raise InputError(
                "Browsers cannot play this kind of file. Use one of: %(kinds)s.",
                file=file.name or "",
                kinds=", ".join(CONTENT_TYPES),
            )
        check_size(file.size)
        check_playable(file)
        programme.media.save(uuid.uuid4().hex + suffix, file, save=False)
    with transaction.atomic():
        programme.save(update_fields=["media"])
        audit(programme.project, by, "Changed the media of %(title)s", title=programme.title)
        if earlier:
            transaction.on_commit(partial(storage.delete, earlier))


def serve_media(programme: Programme, wanted: str) -> HttpResponseBase:
    """Answer a request whose `Range` header is `wanted`. One that is not a single range gets the whole file."""
    name, storage = programme.media.name, programme.media.storage
    if not name or not storage.exists(name):
        raise Http404
    size = storage.size(name)
    first, last = 0, size - 1
    asked = re.fullmatch(r"bytes=(?:([0-9]{1,18})-([0-9]{0,18})|-([0-9]{1,18}))", wanted)
    if asked:
        first = max(0, size - int(asked[3])) if asked[3] else int(asked[1])
        last = min(last, int(asked[2])) if asked[2] else min(last, first + LONGEST_RANGE - 1)
        if first > last:
            return HttpResponse(status=416, headers={"Content-Range": f"bytes */{size}"})
    response = StreamingHttpResponse(
        _read(storage.open(name), first, last),
        status=206 if asked else 200,
        content_type=CONTENT_TYPES.get(PurePath(name).suffix, "application/octet-stream"),
        headers={"Accept-Ranges": "bytes", "Content-Length": last - first + 1, "Cache-Control": "private"},
    )
    if asked:
        response["Content-Range"] = f"bytes {first}-{last}/{size}"
    return response


def _read(file: Any, first: int, last: int) -> Iterator[bytes]:
    with closing(file):
        if hasattr(file, "obj"):  # on S3, seeking would download the whole object
            stream = file.obj.get(Range=f"bytes={first}-{last}")["Body"]
        else:
            stream = file
            stream.seek(first)
        with closing(stream):
            left = last - first + 1
            while left and (block := stream.read(min(BLOCK, left))):
                left -= len(block)
                yield block


@receiver(post_delete, sender=Programme)
def delete_media(instance: Programme, **_: Any) -> None:
    if instance.media.name:
        transaction.on_commit(partial(instance.media.storage.delete, instance.media.name))
