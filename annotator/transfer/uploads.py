"""The files of an import, with zips opened, and long JSON Lines read a part at a time."""

import hashlib
import io
import unicodedata
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import PurePosixPath
from typing import IO

from django.core.files import File
from django.core.files.storage import default_storage

from annotator.formats import containers, limits
from annotator.formats.archives import Member, is_workbook, members, open_zip
from annotator.formats.reading import SUFFIXES, read_file
from annotator.formats.records import Document
from annotator.formats.timecodes import FrameRate
from annotator.media import places
from annotator.media.pieces import Placed
from annotator.text.messages import InputError
from annotator.transfer.models import Import, Upload

_FILE_SUFFIXES = {*SUFFIXES, *containers.SUFFIXES, ".xlsx"}
PART_BYTES = 2 * limits.MEGABYTE
# Files below `PART_BYTES` are stored together, up to this size. Each request to S3 costs as much as reading one.
BUNDLE_BYTES = 32 * limits.MEGABYTE


def base_name(name: str) -> str:
    """Without its folders, and composed: macOS spells が as two characters."""
    return unicodedata.normalize("NFC", name.replace("\\", "/").rpartition("/")[2])


def is_file_name(name: str) -> bool:
    return name[name.rfind(".") :].lower() in _FILE_SUFFIXES


def stem(name: str) -> str:
    """A file's name without folders and suffix. Anything else, such as an archive id with a dot, is left alone."""
    return (base_name(name).rpartition(".")[0] or name if is_file_name(name) else name)[: limits.NAME]


@dataclass
class Incoming:
    name: str
    size: int
    open: Callable[[], IO[bytes]]
    folder: str = ""
    digest: str = ""
    place: str = ""  # of media

    @property
    def path(self) -> str:
        return f"{self.folder}/{self.name}" if self.folder else self.name

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    @property
    def may_be_a_table(self) -> bool:
        return not self.place and SUFFIXES.get(self.suffix, "CSV") in ("CSV", "JSON")

    def in_memory(self) -> "Incoming":
        """One that another process can read."""
        return replace(self, open=partial(io.BytesIO, self.open().read()))

    def documents(self, rate: FrameRate | None = None) -> Iterator[tuple[Document, int]]:
        """What the file holds, each part with its size in bytes."""
        if containers.is_media(self.name):
            raise InputError("Media is not read from a zip. Bring it beside the zip.", file=self.name)
        limits.check_size(self.name, self.size)
        stream = self.open()
        data = stream.read(PART_BYTES)
        first_line = data[: data.find(b"\n") + 1].strip()
        by_line = first_line.endswith(b"}") and (b'"caption"' in first_line or b'"sentences"' in first_line)
        if not by_line or len(data) < PART_BYTES:
            data += stream.read()
            self.digest = hashlib.sha256(data).hexdigest()
            yield read_file(self.name, data, rate=rate), len(data)
            return
        line = 1
        while data:
            data += stream.readline()
            limits.check_count(self.name, line + data.count(b"\n") - 1)
            if data.strip():
                yield read_file(self.name, data, first_line=line), len(data)
            line += data.count(b"\n")
            data = stream.read(PART_BYTES)


def store_uploads(files: Iterable[tuple[Upload, File | Placed]], stored: list[Upload]) -> None:
    """Fills `stored` as it goes, so that the caller can remove them after a failure. The rows are not saved."""
    bundle, bundled = io.BytesIO(), list[Upload]()

    def keep(uploads: list[Upload], content: File) -> None:
        name = default_storage.save(f"imports/{uuid.uuid4().hex}", content)
        for upload in uploads:
            upload.file = name

    for upload, file in files:
        if isinstance(file, Placed) or containers.is_media(upload.name):
            limits.check_media_size(upload.name, file.size)
            upload.size, upload.place = file.size, file.place if isinstance(file, Placed) else places.store(file)
            stored.append(upload)
            continue
        limits.check_size(upload.name, file.size, limits.UNPACKED_BYTES)
        stored.append(upload)
        if file.size >= PART_BYTES:
            upload.size = file.size
            keep([upload], file)
            continue
        upload.offset, upload.size = bundle.tell(), bundle.write(b"".join(file.chunks()))
        bundled.append(upload)
        if bundle.tell() >= BUNDLE_BYTES:
            keep(bundled, File(bundle))
            bundle, bundled = io.BytesIO(), []
    if bundled:
        keep(bundled, File(bundle))


def incoming_files(record: Import, open_files: ExitStack) -> list[Incoming]:
    """Stored files stay open until `open_files` closes. A zip that cannot be opened fails when it is read."""
    found, opened = [], cache(lambda name: open_files.enter_context(default_storage.open(name, "rb")))

    def content(upload: Upload) -> IO[bytes]:
        (stream := opened(upload.file.name)).seek(upload.offset)
        return io.BytesIO(stream.read(upload.size)) if upload.size < PART_BYTES else stream

    for upload in record.uploads.all():
        if upload.place:
            opener = partial(places.open_place, upload.place)
            found.append(Incoming(upload.name, upload.size, opener, upload.folder, place=upload.place))
            continue
        whole = Incoming(upload.name, upload.size, partial(content, upload), upload.folder)
        if whole.suffix in _FILE_SUFFIXES or content(upload).read(2) != b"PK":
            found.append(whole)
            continue
        try:
            archive = open_zip(upload.name, content(upload), limits.UNPACKED_BYTES)
            inside = [
                Incoming(each.name[:1000], each.size, partial(_unpack, each)) for each in members(upload.name, archive)
            ]
            if not inside:
                raise InputError("The zip holds no files.", file=upload.name)
            found += [whole] if is_workbook(archive) else inside
        except InputError as error:
            found.append(Incoming(upload.name, 0, partial(_refuse, error)))
    return found


def _unpack(member: Member) -> IO[bytes]:
    return io.BytesIO(member.read())


def _refuse(error: InputError) -> IO[bytes]:
    raise error
