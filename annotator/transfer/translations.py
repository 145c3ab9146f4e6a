"""Telling that two files are one programme in two languages: `ja/ep01.srt` and `en/ep01.srt`, or `ep01.en.srt`."""

import re
from functools import cache
from math import isclose

from babel import Locale

from annotator.corpus.models import NO_TEXT
from annotator.transfer.parts import Part
from annotator.transfer.paths import are_apart
from annotator.transfer.targets import Target
from annotator.transfer.uploads import stem

_SUFFIXES = {"ja": ("ja", "jp", "jpn"), "en": ("en", "eng")}
_TAGGED = re.compile(r"(.+?)[._-]([^\W\d_]+)(?:[-_][A-Z]{2}|-Han[st])?")
# Two versions of one programme end within this share of its length.
SAME_LENGTH = 0.03
# Captions may end this long before their media does.
AS_LONG_AS_MEDIA = 0.2


@cache
def _languages() -> set[str]:
    """Codes, and names in English and Japanese."""
    codes = [code for code in map(str, Locale("en").languages) if len(code) == 2]
    names = [Locale(locale).languages.get(code, code).casefold() for locale in _SUFFIXES for code in codes]
    return {*codes, *names, *_SUFFIXES["ja"], *_SUFFIXES["en"]}


def untagged(name: str) -> str:
    """A file's name without the language at its end."""
    found = _TAGGED.fullmatch(name)
    return found[1] if found and found[2].casefold() in _languages() else name


def names_of_translations(part: Part) -> list[str]:
    """What the same programme's file in another language may be called."""
    name = untagged(stem(part.name))
    tags = [tag for language, own in _SUFFIXES.items() if language != part.language for tag in own]
    return [name, *(f"{name}{joint}{tag}" for tag in tags for joint in "._-")]


def _without_languages(path: str) -> str:
    folders = [step for step in path.split("/")[:-1] if re.split(r"[-_]", step)[0].casefold() not in _languages()]
    return "/".join([*folders, f"{untagged(stem(path))}.srt"])


def original_of(part: Part, namesakes: list[Target]) -> Target | None:
    """The one track in another language that comes from the same folder, or else a sole namesake that is as long."""
    others = [each for each in namesakes if part.language not in {one.language for one in each.programme.written}]
    path = _without_languages(part.name) if others else ""
    found = [each for each in others if not are_apart(path, _without_languages(each.path or ""))]
    if not found and len({each.programme for each in namesakes}) == 1:
        found = [each for each in others if _is_as_long(each, part)]
    return found[0] if len({each.programme for each in found}) == 1 else None


def _is_as_long(target: Target, part: Part) -> bool:
    share = AS_LONG_AS_MEDIA if NO_TEXT in (target.language, part.language) else SAME_LENGTH
    length = target.programme.media_length if target.language == NO_TEXT else target.duration
    return isclose(length or 0, part.duration or 0, rel_tol=share)
