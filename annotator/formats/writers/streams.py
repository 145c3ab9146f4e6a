"""Text, XML and zips, a piece at a time."""

import json
import re
import time
import zipfile
from collections.abc import Callable, Iterable, Iterator
from functools import wraps
from itertools import chain, groupby
from typing import Any, ParamSpec
from xml.sax.saxutils import escape

from annotator.formats.writers.entries import EntryRecord

CHUNK = 64 * 1024
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_NOT_IN_FILE_NAMES = re.compile(r'[\x00-\x1f\x7f\\/:*?"<>|]')

Arguments = ParamSpec("Arguments")
to_json: Callable[[Any], str] = json.JSONEncoder(ensure_ascii=False).encode


def in_chunks(write: Callable[Arguments, Iterable[str]]) -> Callable[Arguments, Iterator[bytes]]:
    """Gather a writer's many small strings into a few pieces of UTF-8, since a server pays by the piece."""

    @wraps(write)
    def chunks(*arguments: Arguments.args, **options: Arguments.kwargs) -> Iterator[bytes]:
        pieces, size = [], 0
        for piece in write(*arguments, **options):
            pieces.append(piece)
            size += len(piece)
            if size >= CHUNK:
                yield "".join(pieces).encode()
                pieces, size = [], 0
        yield "".join(pieces).encode()

    return chunks


def xml(text: object) -> str:
    """Escape text for an element or a double-quoted attribute, without the characters that XML cannot hold."""
    return escape(_NOT_XML.sub("", str(text)), {'"': "&quot;"})


def file_name(text: str) -> str:
    """A name that Windows, macOS and Linux all take, and that stays in its folder."""
    return _NOT_IN_FILE_NAMES.sub("_", text)[:60].strip(". ") or "_"


def with_first(entries: Iterable[EntryRecord]) -> tuple[EntryRecord, Iterator[EntryRecord]]:
    """The first of one programme's entries, of which there is at least one, and then all of them."""
    rest = iter(entries)
    first = next(rest)
    return first, chain([first], rest)


class _Pipe:
    """Collects what `zipfile` writes. Since it cannot seek, sizes are written after each file's data."""

    def __init__(self) -> None:
        self.pieces: list[bytes] = []

    def write(self, data: bytes) -> int:
        self.pieces.append(bytes(data))
        return len(data)

    def flush(self) -> None:
        pass

    def close(self) -> None:
        pass

    def drain(self) -> bytes:
        pieces, self.pieces = self.pieces, []
        return b"".join(pieces)


def zipped(files: Iterable[tuple[str, Iterable[bytes]]]) -> Iterator[bytes]:
    pipe = _Pipe()
    with zipfile.ZipFile(pipe, "w") as archive:
        for name, chunks in files:
            details = zipfile.ZipInfo(name, time.localtime()[:6])
            details.compress_type, details.external_attr = zipfile.ZIP_DEFLATED, 0o644 << 16
            with archive.open(details, "w") as member:
                for chunk in chunks:
                    member.write(chunk)
                    if pipe.pieces:
                        yield pipe.drain()
    yield pipe.drain()


def zip_by_programme(
    entries: Iterable[EntryRecord], write: Callable[[Iterable[EntryRecord]], Iterator[bytes]], suffix: str
) -> Iterator[bytes]:
    def files() -> Iterator[tuple[str, Iterator[bytes]]]:
        taken = set()
        for programme, own in groupby(entries, lambda entry: entry.programme):
            name = file_name(programme.external_id or programme.title)
            while name.casefold() in taken:
                name += f"-{programme.id}"
            taken.add(name.casefold())
            yield name + suffix, write(own)

    return zipped(files())
