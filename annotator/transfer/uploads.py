"""The files of an import, with zips opened, and long JSON Lines read a part at a time."""

import hashlib
import io
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import PurePosixPath
from typing import IO

from annotator.formats import limits
from annotator.formats.archives import Member, is_workbook, members, open_zip
from annotator.formats.reading import SUFFIXES, read_file
from annotator.formats.records import Document
from annotator.formats.timecodes import FrameRate
from annotator.text.messages import InputError
from annotator.transfer.models import Import

_FILE_SUFFIXES = {*SUFFIXES, ".xlsx"}
PART_BYTES = 2 * limits.MEGABYTE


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

    @property
    def path(self) -> str:
        return f"{self.folder}/{self.name}" if self.folder else self.name

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    def documents(self, rate: FrameRate | None = None) -> Iterator[tuple[Document, int]]:
        """What the file holds, each part with its size in bytes."""
        limits.check_size(self.name, self.size)
        with self.open() as stream:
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


def incoming_files(record: Import, open_files: ExitStack) -> list[Incoming]:
    """Zips stay open until `open_files` closes. One that cannot be opened stands for itself, and fails when read."""
    found = []
    for upload in record.uploads.all():
        opener = partial(upload.file.storage.open, upload.file.name, "rb")
        whole = Incoming(upload.name, upload.size, opener, upload.folder)
        with opener() as stream:
            zipped = stream.read(2) == b"PK" and whole.suffix not in _FILE_SUFFIXES
        if not zipped:
            found.append(whole)
            continue
        try:
            archive = open_zip(upload.name, open_files.enter_context(opener()), limits.UNPACKED_BYTES)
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
