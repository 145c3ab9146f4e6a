"""What a person typed, as conditions on a document's words."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice, product
from typing import NamedTuple

from annotator.search.dictionaries import spellings, stems
from annotator.search.words import (
    IMPLIED,
    OPEN,
    SPEAKER,
    STRESSED,
    WORD,
    Phrase,
    analyses,
    reading_word,
    speaker_word,
)
from annotator.text.folding import fold, variants, without_accents
from annotator.text.japanese import JAPANESE
from annotator.text.messages import InputError

MAX_TERMS, MAX_LENGTH = 12, 200
MOST_INFLECTIONS = 32
_TERM = re.compile(r'([-−]?)(?:["“”「]([^"“”「」]*)["“”」]|(\S+))')
_SOUNDED = re.compile(r"[ぁ-ゖァ-ヺー ]{1,30}|[A-Za-z][-A-Za-z' ]{1,40}")

Choice = tuple[Phrase, ...]  # a document must hold one of them


class Term(NamedTuple):
    written: Choice  # as it was typed, in any regular inflection
    meant: Choice  # those, and other spellings, sounds, irregular forms, parts of words and speakers
    spellings: tuple[str, ...] = ()  # of the whole term, by which to look for a name


class Condition(NamedTuple):
    """A document meets it if it holds a phrase of every choice."""

    choices: tuple[Choice, ...]

    def __and__(self, other: "Condition") -> "Condition":
        return Condition(self.choices + other.choices)


def _choice(phrases: Iterable[Phrase]) -> Choice:
    return tuple(dict.fromkeys(phrases))


@lru_cache(maxsize=256)
def _term(typed: str, romaji: bool) -> Term:
    written = analyses(typed)
    if not written:
        return Term((), ())
    spelt = [typed, *variants(typed)]
    others = [phrase for variant in spelt[1:] for phrase in analyses(variant, 2)]
    whole = [speaker_word(typed)]
    if not JAPANESE.search(typed):
        others += islice(product(*map(stems, WORD.findall(typed.casefold()))), MOST_INFLECTIONS)
        typed = without_accents(typed)
    if _SOUNDED.fullmatch(typed) and (romaji or not typed.isascii()):
        spelt += (names := spellings(typed))
        others += [phrase for name in names for phrase in analyses(name, 1 + (len(name) > 2))]
        whole += [reading_word(typed), *map(speaker_word, names)]
    phrases = [*written, *others]
    implied = [tuple(IMPLIED + word for word in one) for one in phrases if len(one) == 1 or one == written[0]]
    return Term(_choice(written), _choice([*phrases, *implied, *((word,) for word in whole)]), tuple(spelt))


def _stressed(phrases: Iterable[Phrase]) -> Condition:
    plain = (phrase for phrase in phrases if phrase[0][0] not in (IMPLIED, SPEAKER))
    words = (max((word for word in phrase if not word.endswith(OPEN)), key=len) for phrase in plain)
    return Condition((_choice((STRESSED + word,) for word in words),))


@dataclass(frozen=True)
class Query:
    """A hit holds a term of each group, and none of those excluded."""

    groups: Sequence[Sequence[Term]] = ()
    excluded: Sequence[Term] = ()

    @property
    def wanted(self) -> Condition:
        return Condition(tuple(_choice(chain(*(term.meant for term in group))) for group in self.groups))

    @property
    def unwanted(self) -> list[Condition]:
        return [Condition((term.meant,)) for term in self.excluded]

    @property
    def phrases(self) -> list[Phrase]:
        return list(chain(*self.wanted.choices))

    def grades(self, by_subject: bool) -> list[Condition]:
        """Conditions from that of the best hits down to `wanted`. A hit has the grade of the first that it meets.

        `by_subject` puts what is about a term, however it is spelt, above what only mentions it as it was typed.
        """
        terms = list(chain(*self.groups))
        written = Condition(tuple(_choice(chain(*(term.written for term in group))) for group in self.groups))
        grades = []
        if len(terms) > len(self.groups):  # both sides of every OR
            grades.append(Condition(tuple(term.meant for term in terms)))
        elif len(terms) > 1:  # side by side, as they were typed
            *before, last = (term.written[0] for term in terms)
            grades.append(Condition((((*(word.removesuffix(OPEN) for word in chain(*before)), *last),),)))
        grades.append(written & _stressed(chain(*written.choices)))
        if by_subject:
            grades.append(self.wanted & _stressed(self.phrases))
        return [*grades, written, self.wanted]


def parse(typed: str, romaji: bool = True) -> Query | None:
    """Spaces part terms, except between quotation marks. None if something was typed, but no word.

    Without `romaji`, Latin letters never stand for Japanese.
    """
    found = _TERM.findall(fold(typed[: MAX_LENGTH + 1]))
    is_or = [bare in ("OR", "|") and not minus for minus, _, bare in found]
    if len(typed) > MAX_LENGTH or len(found) - sum(is_or) > MAX_TERMS:
        raise InputError(
            "Search for at most %(terms)s terms and %(characters)s characters.", terms=MAX_TERMS, characters=MAX_LENGTH
        )
    groups: list[list[Term]] = []
    excluded: list[Term] = []
    joins = after_minus = False
    for at, (minus, quoted, bare) in enumerate(found):
        if is_or[at] and 0 < at < len(found) - 1:
            joins = True
        elif (term := _term(quoted or bare, romaji)).written:
            if joins and (minus or after_minus):
                raise InputError("A term with a minus cannot be one side of OR.")
            if minus:
                excluded.append(term)
            elif joins and groups:
                groups[-1].append(term)
            else:
                groups.append([term])
            joins, after_minus = False, bool(minus)
    return Query(groups, excluded) if groups or excluded or not found else None
