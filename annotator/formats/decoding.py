"""Bytes to text."""

from charset_normalizer import from_bytes

from annotator.formats import limits
from annotator.text.messages import InputError

ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp932", "euc_jp", "cp1252"]


def decode(name: str, data: bytes) -> str:
    """A file's text, with every kind of line end as `\\n`."""
    limits.check_size(name, len(data))
    # Captions are full of arrows and notes, which the library's default threshold takes for noise.
    matches = from_bytes(data, cp_isolation=ENCODINGS, threshold=1.0, preemptive_behaviour=False)
    # Its ranking can also put Shift_JIS above valid UTF-8 that has a few accents.
    match = min(matches, key=lambda match: match.encoding != "utf_8", default=None)
    if match is None:
        raise InputError("This is not text in UTF-8, UTF-16, Shift_JIS, EUC-JP or Windows-1252.", file=name)
    return str(match).removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n").replace("\0", "")
