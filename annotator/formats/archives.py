"""Zip files. Members are read into memory by name and never written to disk."""

import zipfile
import zlib
from collections.abc import Callable
from functools import partial
from typing import IO, NamedTuple

from annotator.formats import limits
from annotator.text.messages import InputError

_UTF8_NAME = 0x800
# Python unpacks the other methods without a bound on memory. 99 is AES, which has a message of its own.
_BOUNDED = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, 99)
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
    if any(member.compress_type not in _BOUNDED for member in archive.infolist()):
        raise InputError("The zip uses a rare kind of compression. Make it again with the usual one.", file=name)
    return archive


def is_workbook(archive: zipfile.ZipFile) -> bool:
    return "xl/workbook.xml" in archive.namelist()


def is_litter(name: str) -> bool:
    """Whether Finder, Explorer or Excel left this file or folder behind."""
    return name.startswith((".", "~$")) or name.lower() in ("thumbs.db", "desktop.ini", "__macosx")


def members(name: str, archive: zipfile.ZipFile) -> list[Member]:
    """The files inside, named `archive.zip/folder/file.srt`."""
    found = []
    for member in archive.infolist():
        *folders, file = _member_name(member).replace("\0", "").replace("\\", "/").split("/")
        if file and not is_litter(file) and "__MACOSX" not in folders:
            full_name = "/".join(filter(None, [name, *folders, file]))
            found.append(Member(full_name, member.file_size, partial(_read, archive, member, full_name)))
    return sorted(found, key=lambda member: member.name)


def _member_name(member: zipfile.ZipInfo) -> str:
    """Japanese Windows writes names in Shift_JIS and macOS in UTF-8, and neither says so."""
    if member.flag_bits & _UTF8_NAME:
        return member.orig_filename
    spelled = member.orig_filename.encode("cp437")  # `filename` may no longer be the stored bytes.
    return spelled.decode("utf-8" if member.create_system else "cp932", "replace")


def _read(archive: zipfile.ZipFile, member: zipfile.ZipInfo, name: str) -> bytes:
    limits.check_size(name, member.file_size)
    if member.flag_bits & 1:
        raise InputError("The zip has a password. Unpack it and bring the files.", file=name)
    try:
        with archive.open(member) as stream:
            return stream.read(member.file_size + 1)
    except _DAMAGE:
        raise InputError("The zip is damaged or incomplete.", file=name) from None
