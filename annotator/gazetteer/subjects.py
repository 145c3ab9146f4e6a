"""A place, person or other subject, as the gazetteer, a scan and an authority list describe one."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from enum import StrEnum
from functools import lru_cache
from typing import Any

from annotator.text.folding import fold, fold_kana, without_accents
from annotator.text.japanese import as_katakana

PLACE, PERSON = "place", "person"
JAPAN = "iso3166:JP"

_UNWRITTEN = re.compile("[\\s・=゠「」『』“”\"'’.-]")
_LATIN = re.compile("[\u00c0-\u036f\u1e00-\u1eff]+")


class Level(StrEnum):
    COUNTRY = "country"
    PREFECTURE = "prefecture"
    TOWN = "town"
    WARD = "ward"


@dataclass(frozen=True)
class Subject:
    """`ids` are written `scheme:value`. An `ambiguous` spelling is one that many subjects have."""

    spelling: str
    level: str = ""
    parent: "Subject | None" = None
    aliases: tuple[str, ...] = ()
    readings: tuple[str, ...] = ()
    ids: tuple[str, ...] = ()
    ambiguous: bool = False

    def __hash__(self) -> int:
        return hash((self.spelling, self.ids))

    def lineage(self) -> Iterator["Subject"]:
        """Itself, then each place that it lies in."""
        yield self
        if self.parent:
            yield from self.parent.lineage()

    def lies_in(self, wider: "Subject") -> bool:
        return wider in self.lineage()

    @property
    def area(self) -> "Subject | None":
        """Its prefecture, or its country if that is not Japan."""
        return next((one for one in self.lineage() if is_area(one.level, one.ids)), None)

    def as_json(self) -> dict[str, Any]:
        return asdict(
            self, dict_factory=lambda fields: {name: value for name, value in fields if value or name == "spelling"}
        )

    @classmethod
    def from_json(cls, values: Mapping[str, Any]) -> "Subject":
        fields: dict[str, Any] = {
            name: tuple(value) if isinstance(value, list) else value for name, value in values.items()
        }
        fields["parent"] = cls.from_json(values["parent"]) if "parent" in values else None
        return cls(**fields)


def is_area(level: str, ids: tuple[str, ...] | list[str]) -> bool:
    return level == Level.PREFECTURE or (level == Level.COUNTRY and JAPAN not in ids)


@lru_cache(maxsize=4096)
def plain(spelling: str) -> str:
    """What two ways to write one spelling share: 関ヶ原 and 関ケ原, 勝 海舟 and 勝海舟, Ōtsu and otsu."""
    text = _UNWRITTEN.sub("", fold(spelling)).casefold()
    return fold_kana(as_katakana(_LATIN.sub(lambda word: without_accents(word[0]), text)))
