"""A cue's raw text, stored without the kana and kanji that its cleaned text already holds.

Each run of those becomes one control character, which gives its length. That saves two thirds of the raw text.
"""

import re

_LETTERS = "ぁ-ヿ一-鿿"
_RUN, _OTHER, _LENGTH = re.compile(f"[{_LETTERS}]{{1,18}}"), re.compile(f"[^{_LETTERS}]+"), re.compile("[\x0e-\x1f]")
_NO_LETTERS = 0x0D


def shorten(raw: str, text: str) -> tuple[str, bool]:
    """What to store, and whether it is shortened."""
    if raw.isascii() or _LENGTH.search(raw):
        return raw, False
    rest = _OTHER.sub("", text)

    def length_of(run: re.Match[str]) -> str:
        nonlocal rest
        if not rest.startswith(letters := run[0]):
            return letters
        rest = rest[len(letters) :]
        return chr(_NO_LETTERS + len(letters))

    return _RUN.sub(length_of, raw), True


def restore(stored: str, is_short: bool, text: str) -> str:
    if not is_short:
        return stored
    letters, end = _OTHER.sub("", text), 0

    def letters_of(length: re.Match[str]) -> str:
        nonlocal end
        start, end = end, end + ord(length[0]) - _NO_LETTERS
        return letters[start:end]

    return _LENGTH.sub(letters_of, stored)
