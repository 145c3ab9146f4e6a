"""Reading paraphrase tables. No Django, so that the commands can use it."""

import gzip
import io
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from annotator.formats.decoding import decode
from annotator.text.messages import InputError
from rewriter.engine.evaluation import Paraphrases

MAX_MEGABYTES = 200
# PPDB comes gzipped, with over a kilobyte of features on each line.
MAX_UNPACKED_MEGABYTES = 2000
MAX_LINE_BYTES = 100_000


def check_size(name: str, size: int) -> None:
    if size > MAX_MEGABYTES * 10**6:
        raise InputError(
            "A paraphrase table can be at most %(limit)s MB. Upload PPDB's files as they come, gzipped.",
            limit=MAX_MEGABYTES,
            file=name,
        )


def read_paraphrases(name: str, data: bytes) -> Paraphrases:
    check_size(name, len(data))
    if not data.startswith(b"\x1f\x8b"):
        return Paraphrases.from_lines(decode(name, data).split("\n"), name)
    try:
        return Paraphrases.from_lines(_unpacked_lines(name, gzip.GzipFile(fileobj=io.BytesIO(data))), name)
    except (OSError, EOFError, zlib.error, UnicodeDecodeError):
        raise InputError("This gzip file is damaged, or does not hold UTF-8 text.", file=name) from None


def open_paraphrases(path: Path) -> Paraphrases:
    check_size(path.name, path.stat().st_size)
    return read_paraphrases(path.name, path.read_bytes())


def _unpacked_lines(name: str, stream: IO[bytes] | gzip.GzipFile) -> Iterator[str]:
    size = 0
    while line := stream.readline(MAX_LINE_BYTES):
        size += len(line)
        if len(line) == MAX_LINE_BYTES or size > MAX_UNPACKED_MEGABYTES * 10**6:
            raise InputError(
                "A paraphrase table can unpack to at most %(limit)s MB, in lines of at most 100 kB.",
                limit=MAX_UNPACKED_MEGABYTES,
                file=name,
            )
        yield line.decode().removeprefix("\ufeff")
