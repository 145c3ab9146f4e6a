"""A save that did not start from what is stored. The API answers 409, and a page shows both versions."""

import zlib
from collections.abc import Iterable
from typing import Any

from annotator.text.messages import InputError, gettext_noop


class Stale(InputError):
    """`current` is what is stored, `theirs` its lines for a person to read, and `mine` those of the refused change.

    The same change goes through if it names `version`.
    """

    is_repeat = False  # whether `current` is this very change, sent again

    def __init__(
        self, current: Any, version: int, author: object, *, theirs: Iterable[object], mine: Iterable[object] = ()
    ) -> None:
        super().__init__(gettext_noop("A different version is already saved. To replace it, send its version number."))
        self.current, self.version, self.author = current, version, str(author or "")
        self.theirs, self.mine = ([str(line) for line in lines if line] for lines in (theirs, mine))


def fingerprint(*parts: object) -> int:
    """The version of something that does not count its own."""
    return zlib.crc32(repr(parts).encode())
