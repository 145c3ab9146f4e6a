"""Bytes to text."""

from charset_normalizer import from_bytes

from annotator.formats import limits
from annotator.text.messages import InputError

ENCODINGS = ["utf_8", "utf_16", "cp932", "euc_jp", "cp1252"]


def decode(name: str, data: bytes) -> str:
    """A file's text, with every kind of line end as `\\n`."""
    limits.check_size(name, len(data))
    match = from_bytes(data, cp_isolation=ENCODINGS, threshold=1.0).best()
    if match is None:
        raise InputError("This is not text in UTF-8, UTF-16, Shift_JIS, EUC-JP or Windows-1252.", file=name)
    return str(match).removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n").replace("\0", "")
