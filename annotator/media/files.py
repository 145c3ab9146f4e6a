"""Serving a programme's media in ranges, and its shots' thumbnails."""

import re
import zlib
from collections.abc import Iterator
from typing import IO

from django.http import Http404, HttpResponse, StreamingHttpResponse
from django.http.response import HttpResponseBase
from django.urls import reverse

from annotator.corpus.models import Programme
from annotator.media import places
from annotator.text.messages import InputError

# A paused player stops reading, so it is sent only so much of what it asks for.
LONGEST_RANGE = 2 * 2**20
BLOCK = 256 * 2**10


class _FromAFile(StreamingHttpResponse):
    is_a_file = True  # for `togaki.slow_clients`


def _address(page: str, programme: Programme, place: str) -> str:
    """It changes with the file, so that no browser shows an earlier one."""
    return f"{reverse(page, args=[programme.project_id, programme.pk])}?v={zlib.crc32(place.encode()):x}"


def media_source(programme: Programme) -> str:
    """The address that a player opens, or nothing. A file comes before a URL."""
    return _address("media:file", programme, programme.media) if programme.media else programme.media_url


def picture_source(programme: Programme, seconds: float) -> str:
    return f"{_address('media:picture', programme, programme.pictures)}&t={seconds:.3f}" if programme.pictures else ""


def serve_media(programme: Programme, wanted: str) -> HttpResponseBase:
    """Answer a request whose `Range` header is `wanted`. One that is not a single range gets the whole file."""
    if not programme.media:
        raise Http404
    try:
        stream = places.open_place(programme.media)
    except InputError:
        raise Http404 from None
    size = stream.seek(0, 2)
    first, last = 0, size - 1
    asked = re.fullmatch(r"bytes=(?:([0-9]{1,18})-([0-9]{0,18})|-([0-9]{1,18}))", wanted)
    if asked:
        first = max(0, size - int(asked[3])) if asked[3] else int(asked[1])
        last = min(last, int(asked[2])) if asked[2] else min(last, first + LONGEST_RANGE - 1)
        if first > last:
            stream.close()
            return HttpResponse(status=416, headers={"Content-Range": f"bytes */{size}"})
    response = _FromAFile(
        _read(stream, first, last),
        status=206 if asked else 200,
        content_type=programme.media_type or "application/octet-stream",
        headers={"Accept-Ranges": "bytes", "Content-Length": last - first + 1, "Cache-Control": "private"},
    )
    if asked:
        response["Content-Range"] = f"bytes {first}-{last}/{size}"
    return response


def _read(stream: IO[bytes], first: int, last: int) -> Iterator[bytes]:
    with stream:
        stream.seek(first)
        left = last - first + 1
        while left and (block := stream.read(min(BLOCK, left))):
            left -= len(block)
            yield block


def serve_picture(programme: Programme, seconds: float) -> HttpResponse:
    """The thumbnail of the shot that runs at that time."""
    if (shot := programme.shots.filter(start__lte=max(0.0, seconds)).last()) is None:
        raise Http404
    try:
        picture = places.stored_range(programme.pictures, shot.offset, shot.size)
    except (InputError, FileNotFoundError):
        raise Http404 from None
    return HttpResponse(picture, content_type="image/jpeg", headers={"Cache-Control": "private, max-age=86400"})
