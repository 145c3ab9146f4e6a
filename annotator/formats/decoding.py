"""Bytes to text."""

from charset_normalizer import from_bytes

from annotator.formats import limits
from annotator.text.messages import InputError

ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp932", "euc_jp", "iso2022_jp", "cp1252"]


def decode(name: str, data: bytes) -> str:
    """A file's text, with every kind of line end as `\\n`."""
    limits.check_size(name, len(data))
    # Captions are full of arrows and notes, which the default threshold takes for noise. By default it also reads only
    # samples, and so misses a lone apostrophe.
    matches = from_bytes(
        data, steps=1, chunk_size=len(data), cp_isolation=ENCODINGS, threshold=1.0, preemptive_behaviour=False
    )
    # Its ranking can put Shift_JIS above valid UTF-8 that has a few accents. Text is never valid in these by chance.
    match = min(matches, key=lambda match: match.encoding not in ("utf_8", "iso2022_jp"), default=None)
    if match is None:
        raise InputError(
            "This is not text in UTF-8, UTF-16, Shift_JIS, EUC-JP, ISO-2022-JP or Windows-1252.", file=name
        )
    return str(match).removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n").replace("\0", "")
