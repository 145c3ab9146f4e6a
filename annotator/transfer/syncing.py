"""Importing a whole archive from a folder or an S3 prefix, a batch at a time.

Each batch is an import of its own, and its files are noted once it is in. So the next run, after a kill or on the
next day, takes only the rest, and other imports get their turn between batches.
"""

import hashlib
import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from io import BytesIO, FileIO
from itertools import groupby
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple

from django.core.files import File
from more_itertools import constrained_batches

from annotator.formats import limits
from annotator.formats.archives import is_litter
from annotator.formats.containers import is_media
from annotator.formats.reading import SUFFIXES
from annotator.media import places
from annotator.media.pieces import Placed
from annotator.projects.models import Project
from annotator.transfer.models import Import, SyncedFile
from annotator.transfer.services import InFolder, finish_import, start_import

FILES_A_BATCH, BYTES_A_BATCH = 300, 20 * limits.MEGABYTE
# These may be manifests or marks, which need their programmes to be there.
_TABLES = {".xlsx", *(suffix for suffix, name in SUFFIXES.items() if name in ("CSV", "JSON"))}


class ArchiveFile(NamedTuple):
    name: str  # from the top of the archive
    size: int
    version: str
    open: Callable[[], IO[bytes]]

    @property
    def is_table(self) -> bool:
        return PurePosixPath(self.name).suffix.lower() in _TABLES

    @property
    def key(self) -> str:
        return hashlib.sha256(os.fsencode(self.name)).hexdigest()[:32]


def _in_folder(folder: Path, top: Path) -> Iterator[ArchiveFile]:
    for path in folder.iterdir():
        if is_litter(path.name):
            continue
        if path.is_dir():
            yield from _in_folder(path, top)
        elif path.is_file():
            found = path.stat()
            version = f"{found.st_size} {found.st_mtime_ns}"
            yield ArchiveFile(path.relative_to(top).as_posix(), found.st_size, version, partial(FileIO, path))


def _in_bucket(address: str) -> Iterator[ArchiveFile]:
    def download(entry: Any) -> IO[bytes]:
        with places.s3_faults(address):
            if is_media(entry.key):
                return places.open_object(entry, entry.size)
            return BytesIO(entry.get()["Body"].read())

    name, _, prefix = address.removeprefix("s3://").partition("/")
    prefix = f"{prefix.rstrip('/')}/".lstrip("/")
    with places.s3_faults(address):
        for entry in places.bucket_named(name).objects.filter(Prefix=prefix):
            path = entry.key.removeprefix(prefix)
            if path and not path.endswith("/") and not any(map(is_litter, path.split("/"))):
                yield ArchiveFile(path, entry.size, entry.e_tag, partial(download, entry))


def files_to_take(project: Project, place: str) -> list[ArchiveFile]:
    """Those that are new or changed. Media follows the captions that it belongs to, and tables come last."""
    taken = dict(project.synced_files.values_list("key", "version"))
    files = _in_bucket(place) if place.startswith("s3://") else _in_folder(Path(place), Path(place))
    return sorted(
        (one for one in files if taken.get(one.key) != one.version),
        key=lambda one: (one.is_table, is_media(one.name), one.name),
    )


def in_batches(files: Sequence[ArchiveFile]) -> Iterator[Sequence[ArchiveFile]]:
    for _, alike in groupby(files, lambda one: one.is_table):
        yield from constrained_batches(alike, BYTES_A_BATCH, FILES_A_BATCH, lambda one: one.size, strict=False)


def _opened(files: Sequence[ArchiveFile], place: str) -> Iterator[InFolder | Placed]:
    top = place.rstrip("/") if place.startswith("s3://") else Path(place).resolve()
    for one in files:
        if is_media(one.name) and places.is_allowed(f"{top}/{one.name}"):
            yield Placed(one.name, one.size, f"{top}/{one.name}", PurePosixPath(place).name)
            continue
        if not is_media(one.name):
            limits.check_size(one.name, one.size, limits.UNPACKED_BYTES)
        with one.open() as stream:
            yield InFolder(File(stream, one.name), PurePosixPath(place).name)


def take(project: Project, place: str, files: Sequence[ArchiveFile]) -> Import:
    """A table that did not wholly fit is not noted, since its programmes may yet come."""
    record = finish_import(start_import(project, _opened(files, place), by=None))
    reports = list(record.reports.order_by("pk").values_list("error", "counts"))
    if files[0].is_table and len(reports) == len(files):
        files = [
            one for one, (error, counts) in zip(files, reports, strict=True) if not (error or counts.get("left_out"))
        ]
    SyncedFile.objects.bulk_create(
        [SyncedFile(project=project, key=one.key, version=one.version) for one in files],
        update_conflicts=True,
        unique_fields=["project", "key"],
        update_fields=["version"],
    )
    return record
