"""Which file a table means by a name, when files in different folders may share one."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from itertools import takewhile
from typing import Generic, NamedTuple, TypeVar

from annotator.transfer.uploads import is_file_name, stem

T = TypeVar("T", bound=Hashable)
# Of two paths that fit equally well, the one with the higher preference is meant.
STORED, IN_THE_IMPORT = range(2)


class Mention(NamedTuple):
    """A name as a table spells it, and the table's own path."""

    name: str
    table: str


def steps_of(path: str) -> tuple[str, ...]:
    """Its folders, and last its name without the suffix."""
    steps = [step for step in re.split(r"[/\\]", unicodedata.normalize("NFC", path)) if step not in ("", ".", "..")]
    return (*steps[:-1], stem(steps[-1])) if steps else (path,)


def _shared(name: str, path: str) -> int:
    """How many last steps agree. It is 0 if the two name different folders, unless one is a zip or on a disk."""
    wanted, steps = steps_of(name), steps_of(path)
    pairs = zip(reversed(wanted), reversed(steps), strict=False)
    count = len(list(takewhile(lambda pair: pair[1] in (pair[0], f"{pair[0]}.zip"), pairs)))
    differ = count < min(len(wanted), len(steps)) and not steps[-count - 1].lower().endswith(".zip")
    return 0 if differ and not re.match(r"[/\\]|[A-Za-z]:", name) else count


class Files(Generic[T]):
    """Things that came from files, by their paths. A name may well fit several that have the same `owner`."""

    def __init__(self, owner: Callable[[T], Hashable] = lambda thing: thing) -> None:
        self._owner = owner
        self._by_name: dict[str, list[tuple[str, int, T]]] = defaultdict(list)

    def add(self, path: str, thing: T, preference: int = IN_THE_IMPORT) -> None:
        self._by_name[steps_of(path)[-1]].append((path, preference, thing))

    def match(self, mentions: Iterable[Mention]) -> dict[Mention, T | None]:
        """What each mention means, or None if that is unclear. Those that fit nothing are left out."""
        found: dict[Mention, T | None] = {}
        claims: dict[T, list[tuple[int, Mention]]] = defaultdict(list)
        for mention in dict.fromkeys(mentions) if self._by_name else ():
            if ranked := self._ranked(mention):
                best = {self._owner(thing) for rank, thing in ranked if rank == ranked[0][0]}
                found[mention] = ranked[0][1] if len(best) == 1 else None
                claims[ranked[0][1]].append((ranked[0][0][1], mention))
        # `spring/01.srt` and `autumn/01.srt` cannot both be the one `01.srt`.
        for rivals in claims.values():
            for shared, mention in rivals:
                if any(more >= shared and are_apart(mention.name, other.name) for more, other in rivals):
                    found[mention] = None
        return found

    def _ranked(self, mention: Mention) -> list[tuple[tuple[int, ...], T]]:
        name, wanted = mention.name, steps_of(mention.name)
        beside_the_table = (*steps_of(mention.table)[:-1], *wanted)
        ranked = [
            (
                (
                    preference >= IN_THE_IMPORT and steps_of(path) == beside_the_table,
                    shared,
                    preference,
                    _same_suffix(name, path),
                ),
                thing,
            )
            for path, preference, thing in self._by_name.get(wanted[-1], ())
            if (shared := _shared(name, path))
        ]
        return sorted(ranked, key=lambda each: each[0], reverse=True)


def _same_suffix(name: str, path: str) -> bool:
    return is_file_name(name) and name.rpartition(".")[2].lower() == path.rpartition(".")[2].lower()


def are_apart(one: str, other: str) -> bool:
    """Whether two paths with one file name are in different folders."""
    one = re.sub(r"^(?:[/\\]|[A-Za-z]:|[^/]*\.zip/)+", "", one)
    return is_file_name(one) and is_file_name(other) and not _shared(one, other)
