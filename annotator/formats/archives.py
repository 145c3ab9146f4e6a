"""Zip files. Members are read into memory by name and never written to disk."""

import zipfile
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import PurePosixPath
from typing import IO, NamedTuple

from annotator.formats import limits
from annotator.text.messages import InputError

_UTF8_NAME = 0x800
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, NotImplementedError)


class Member(NamedTuple):
    name: str
    size: int
    read: Callable[[], bytes]


def open_zip(name: str, stream: IO[bytes], limit: int) -> zipfile.ZipFile:
    """Open an archive whose members unpack to at most `limit` bytes. zipfile yields no more than each one declares."""
    try:
        archive = zipfile.ZipFile(stream)
    except _DAMAGE:
        raise InputError("The zip is damaged or incomplete.", file=name) from None
    if len(archive.infolist()) > limits.ZIP_FILES:
        raise InputError("The zip holds more than the limit of %(limit)s files.", limit=limits.ZIP_FILES, file=name)
    if sum(member.file_size for member in archive.infolist()) > limit:
        raise InputError(
            "The file unpacks to more than the limit of %(limit)s MB.", limit=limit // limits.MEGABYTE, file=name
        )
    return archive


def is_workbook(archive: zipfile.ZipFile) -> bool:
    return "xl/workbook.xml" in archive.namelist()


def members(name: str, archive: zipfile.ZipFile) -> list[Member]:
    """The files inside, named `archive.zip/folder/file.srt`, without what Finder, Explorer and Excel leave behind."""
    found = []
    for member in archive.infolist():
        path = PurePosixPath(_member_name(member).replace("\\", "/"))
        litter = path.name.startswith((".", "~$")) or path.name.lower() in ("thumbs.db", "desktop.ini", "")
        if not member.filename.endswith(("/", "\\")) and not litter and "__MACOSX" not in path.parts:
            full_name = f"{name}/{path}"
            found.append(Member(full_name, member.file_size, partial(_read, archive, member, full_name)))
    return sorted(found, key=lambda member: member.name)


def _member_name(member: zipfile.ZipInfo) -> str:
    """Japanese Windows writes names in Shift_JIS and macOS in UTF-8, and neither says so."""
    if member.flag_bits & _UTF8_NAME:
        return member.filename
    spelled = member.filename.encode("cp437", "replace")
    return spelled.decode("utf-8" if member.create_system else "cp932", "replace")


def _read(archive: zipfile.ZipFile, member: zipfile.ZipInfo, name: str) -> bytes:
    limits.check_size(name, member.file_size)
    if member.flag_bits & 1:
        raise InputError("The zip has a password. Unpack it and bring the files.", file=name)
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # Python unpacks the other methods without a bound on memory.
        raise InputError("The zip uses a rare kind of compression. Make it again with the usual one.", file=name)
    try:
        with archive.open(member) as stream:
            return stream.read(member.file_size + 1)
    except _DAMAGE:
        raise InputError("The zip is damaged or incomplete.", file=name) from None
