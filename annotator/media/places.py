"""Where media lies, and reading it there. A place is one of four kinds of text:

    media/…                 a file in Togaki's storage
    pieces/…#SIZE           a folder there, with a file that came in pieces
    an absolute path        on the server, in a folder that the operator allows
    s3://bucket/key         under a prefix that the operator allows

Only the first two are ever written or deleted.
"""

import io
import os
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage

from annotator.text.messages import InputError

PIECE = 4 * 2**20
_READ_AHEAD = 2**20


def is_outside(place: str) -> bool:
    return place.startswith("s3://") or Path(place).is_absolute()


def is_allowed(place: str) -> bool:
    """A link is judged by where it leads."""
    in_s3 = [f"{each.rstrip('/')}/" for each in settings.MEDIA_FOLDERS if each.startswith("s3://")]
    if place.startswith("s3://"):
        return place.startswith(tuple(in_s3)) and not {".", ".."} & set(place.split("/"))
    folders = [Path(each).resolve() for each in settings.MEDIA_FOLDERS if not each.startswith("s3://")]
    return Path(place).is_absolute() and any(Path(os.path.realpath(place)).is_relative_to(each) for each in folders)


def store(file: File, suffix: str = "") -> str:
    return default_storage.save(f"media/{uuid.uuid4().hex}{suffix}", file)


def piece_name(place: str, offset: int) -> str:
    return f"{place.partition('#')[0]}/{offset // PIECE:06}"


def delete(*places: str) -> None:
    for place in {each for each in places if each and not is_outside(each)}:
        if "#" in place:
            for offset in range(0, int(place.partition("#")[2]), PIECE):
                default_storage.delete(piece_name(place, offset))
        default_storage.delete(place.partition("#")[0])


@contextmanager
def s3_faults(address: str) -> Iterator[None]:
    from botocore.exceptions import BotoCoreError, ClientError

    try:
        yield
    except (BotoCoreError, ClientError) as error:
        raise InputError("%(problems)s", problems=str(error), file=address) from None


def bucket_named(name: str) -> Any:
    """It is reached as Togaki's own bucket is."""
    from storages.backends.s3 import S3Storage

    return S3Storage(**settings.STORAGES["default"].get("OPTIONS", {}) | {"bucket_name": name}).bucket


class _Ranged(io.RawIOBase):
    """A file that is fetched a range at a time. `fetch(first, count)` may give less than it is asked for."""

    def __init__(self, size: int, fetch: Callable[[int, int], bytes]) -> None:
        self.size, self.fetch, self.position = size, fetch, 0

    def readable(self) -> bool:
        return True

    seekable = readable

    def seek(self, offset: int, whence: int = 0) -> int:
        self.position = max(0, (0, self.position, self.size)[whence] + offset)
        return self.position

    def readinto(self, buffer: Any) -> int:
        count = min(len(buffer), self.size - self.position)
        data = self.fetch(self.position, count) if count > 0 else b""
        buffer[: len(data)] = data
        self.position += len(data)
        return len(data)


def _from_object(entry: Any, first: int, count: int) -> bytes:
    with s3_faults(entry.key):
        return bytes(entry.get(Range=f"bytes={first}-{first + count - 1}")["Body"].read())


def open_object(entry: Any, size: int) -> IO[bytes]:
    return io.BufferedReader(_Ranged(size, lambda first, count: _from_object(entry, first, count)), _READ_AHEAD)


def stored_range(name: str, first: int, count: int) -> bytes:
    if bucket := getattr(default_storage, "bucket", None):  # Its own files would download the whole object.
        return _from_object(bucket.Object(name), first, count)
    with default_storage.open(name) as file:
        file.seek(first)
        return bytes(file.read(count))


def open_place(place: str) -> IO[bytes]:
    if is_outside(place) and not is_allowed(place):
        raise InputError("This is in no folder that TOGAKI_MEDIA_FOLDERS allows.", file=place)
    ranged = None
    if place.startswith("s3://"):
        name, _, key = place.removeprefix("s3://").partition("/")
        with s3_faults(place):
            entry = bucket_named(name).Object(key)
            return open_object(entry, entry.content_length)
    if is_outside(place):
        with suppress(OSError):
            if Path(place).is_file():  # A pipe would never answer.
                return Path(place).open("rb")
    elif "#" in place:
        size = int(place.partition("#")[2])
        ranged = _Ranged(size, lambda first, count: stored_range(piece_name(place, first), first % PIECE, count))
    elif default_storage.exists(place):
        ranged = _Ranged(default_storage.size(place), lambda first, count: stored_range(place, first, count))
    if ranged is None:
        raise InputError("This media file is missing, or cannot be read.", file=place)
    return io.BufferedReader(ranged, _READ_AHEAD)
