"""How much a file may hold. Each limit is far above real use, and is checked before the work that it bounds."""

from annotator.text.messages import InputError

MEGABYTE = 1024 * 1024

FILE_BYTES = 256 * MEGABYTE
CUES = 1_000_000  # or rows, or lines, in one file
TEXT = 5_000  # code points in a cue, a caption or a sentence
RAW_TEXT = 100_000  # with its markup and drawings
NAME = 200  # code points in an id, a title or a key term
SECONDS = 10_000_000
NESTING = 64
COLUMNS = 200
ZIP_FILES = 20_000
UNPACKED_BYTES = 2048 * MEGABYTE
MEDIA_GB, MEDIA_HOURS, PICTURE_SIDE = 100, 24, 4096
NOTES = 100  # kept for one file; the rest are counted


def check_size(name: str, size: int, limit: int | None = None) -> None:
    limit = limit or FILE_BYTES
    if size > limit:
        raise InputError("The file is larger than the limit of %(limit)s MB.", limit=limit // MEGABYTE, file=name)


def check_count(name: str, count: int) -> None:
    if count > CUES:
        raise InputError("The file holds more than the limit of %(limit)s cues or rows.", limit=CUES, file=name)


def check_length(name: str, line: int | None, text: str, limit: int = TEXT) -> str:
    if len(text) > limit:
        raise InputError("A text is longer than the limit of %(limit)s characters.", limit=limit, file=name, line=line)
    return text


def too_deep(name: str, line: int | None = None) -> InputError:
    return InputError("The file nests deeper than the limit of %(limit)s levels.", limit=NESTING, file=name, line=line)


def check_time(seconds: float, written: object, name: str = "", line: int | None = None) -> float:
    if seconds > SECONDS:
        raise InputError(
            "The time %(value)s is past the limit of %(limit)s seconds.",
            value=str(written)[:40],
            limit=f"{SECONDS:,}",
            file=name,
            line=line,
        )
    return seconds


def check_media_size(name: str, size: int) -> None:
    if size > MEDIA_GB * 10**9:
        raise InputError(
            "Media may be up to %(limit)s GB. Upload a smaller copy, or give its URL.", limit=MEDIA_GB, file=name
        )


def check_media_length(name: str, seconds: float) -> None:
    if seconds > MEDIA_HOURS * 3600:
        raise InputError("The media is longer than the limit of %(limit)s hours.", limit=MEDIA_HOURS, file=name)
