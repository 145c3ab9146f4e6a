"""What an entry says: its limits, and how it follows its passage."""

from collections.abc import Sequence

from annotator.text.messages import InputError

MAX_SENTENCES = 200
MAX_CHARACTERS = 20_000


def checked_lines(sentences: Sequence[str]) -> list[str]:
    lines = [line.strip() for sentence in sentences for line in sentence.splitlines() if line.strip()]
    if len(lines) > MAX_SENTENCES or sum(map(len, lines)) > MAX_CHARACTERS:
        raise InputError(
            "An entry holds at most %(sentences)s sentences and %(characters)s characters.",
            sentences=MAX_SENTENCES,
            characters=MAX_CHARACTERS,
        )
    return lines


def follow(wording: str, old: dict[int, str], new: dict[int, str]) -> str:
    """Move a passage, whose sentences are given by position, and keep what was reworded in it.

    static/js/review/wording.js does the same as the editor works.
    """
    lines = wording.split("\n")
    for position, text in old.items():
        if position not in new and text in lines:
            del lines[lines.index(text) if position < min(new) else len(lines) - 1 - lines[::-1].index(text)]
    first = min(old, default=0)
    before = [text for position, text in new.items() if position < first]
    after = [text for position, text in new.items() if position >= first and position not in old]
    return "\n".join([*before, *lines, *after])
