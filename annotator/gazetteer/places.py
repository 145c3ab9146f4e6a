"""The gazetteer: places by their spellings. It is read once in a process, on first use."""

import re
from collections import defaultdict
from collections.abc import Iterator
from enum import Enum, auto
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

from annotator.gazetteer import sources
from annotator.gazetteer.subjects import Level, Subject, plain


class Form(Enum):
    FULL = auto()  # 小樽市, フランス
    SHORT = auto()  # 小樽, which may as well be a family's name
    CITY = auto()  # abroad
    REGION = auto()
    LANDMARK = auto()
    NEIGHBOURHOOD = auto()


class Sense(NamedTuple):
    """One thing that a spelling can mean."""

    place: Subject
    form: Form
    population: int = 0


class Gazetteer:
    def __init__(self) -> None:
        self._senses: dict[str, list[Sense]] = defaultdict(list)
        self._by_id: dict[str, Subject] = {}
        self._by_address: dict[str, Subject] = {}
        self._by_other_spelling: dict[str, list[Subject]] = defaultdict(list)
        countries, cities = sources.countries(), sources.cities()
        for country in countries.values():
            self._by_address[country.spelling] = country
            self._add(Sense(country, Form.FULL), *(one for one in _spellings(country) if not one.isascii()))
        for place, address, population in sources.divisions(countries["JP"], cities):
            self._by_address[address] = self._by_address[_address(place)] = place
            self._add(Sense(place, Form.FULL, population), place.spelling)
            if (short := sources.short_form(place.spelling)) != place.spelling:
                self._add(Sense(place, Form.SHORT, population), short)
            if district := re.match(f"{place.area and place.area.spelling}(.+?郡).+[町村]$", address):
                self._add(Sense(Subject(district[1], parent=place.area), Form.FULL), district[1])
        for city in cities:
            if city.country != "JP" and city.country in countries:
                country = countries[city.country]
                # GeoNames prefers none of a city's spellings, and some are its old names, so none is another's alias.
                for spelling in city.spellings:
                    place = Subject(spelling, Level.TOWN, country, (city.english,), ids=(f"geonames:{city.id}",))
                    self._add(Sense(place, Form.CITY, city.population), spelling)
        for name, form in (("regions", Form.REGION), ("landmarks", Form.LANDMARK)):
            for address, *spellings in sources.listed(name):
                for spelling in spellings:
                    self._add(Sense(Subject(spelling, parent=self._by_address[address]), form), spelling)
        self.famous = {name for line in sources.listed("famous") for name in line}
        self._commonplace = tuple(plain(word) for line in sources.listed("commonplace") for word in line)

    def _add(self, sense: Sense, *spellings: str) -> None:
        for spelling in {_key(spelling) for spelling in spellings}:
            if not any(
                one.place == sense.place or one.place.ids == sense.place.ids != () for one in self._senses[spelling]
            ):
                self._senses[spelling].append(sense)
        if (place := sense.place).ids and place.ids[0] not in self._by_id:
            self._by_id |= dict.fromkeys(place.ids, place)
            for other in {plain(other) for other in (*place.readings, *place.aliases[-1:])}:
                self._by_other_spelling[other].append(place)

    def senses(self, spelling: str) -> list[Sense]:
        return self._senses.get(_key(spelling), [])

    def by_id(self, outside_id: str) -> Subject | None:
        return self._by_id.get(outside_id)

    def look_up(self, text: str) -> list[Subject]:
        """What a person may mean by a spelling, a reading, an English name or an address, the largest first."""
        if place := self._by_address.get(re.sub(r"\s", "", text)):
            return [place]
        senses = sorted(self.senses(text), key=lambda one: (one.place.level != Level.PREFECTURE, -one.population))
        return list(dict.fromkeys([*(one.place for one in senses), *self._by_other_spelling.get(plain(text), [])]))

    def is_division(self, spelling: str) -> bool:
        """Whether a country, a prefecture or a town is called so."""
        return any(sense.place.level for sense in self.senses(spelling))

    def is_commonplace(self, spelling: str) -> bool:
        """Like 八幡神社, of which one prefecture has hundreds."""
        return plain(spelling).startswith(self._commonplace)

    def towns_with(self, neighbourhood: str) -> list[Subject]:
        """The towns and wards that have a neighbourhood of this name, with or without its 町."""
        return self._neighbourhoods.get(plain(neighbourhood).removesuffix("町"), [])

    @cached_property
    def _neighbourhoods(self) -> dict[str, list[Subject]]:
        towns = defaultdict(list)
        for prefecture, town, name in sources.neighbourhoods():
            # A town that was merged into another lives on at the head of its neighbourhoods: 真田町長, 真田町本原.
            for part in {name.removesuffix("町"), name.partition("町")[0]}:
                towns[part].append(self._by_address[prefecture + town])
        found: dict[str, list[Subject]] = defaultdict(list)
        for name, own in towns.items():
            found[plain(name)] += own
        return {name: list(dict.fromkeys(own)) for name, own in found.items()}


@lru_cache(maxsize=100_000)
def _key(spelling: str) -> str:
    """Katakana spells a long foreign name in several ways: マドリード and マドリッド."""
    key = plain(spelling)
    loose = re.sub("[ーッ]", "", key)
    return loose if len(loose) > 3 else key


def _spellings(place: Subject) -> Iterator[str]:
    yield place.spelling
    yield from place.aliases


def _address(place: Subject) -> str:
    return "".join(one.spelling for one in reversed(list(place.lineage())) if one.level != Level.COUNTRY)


@cache
def gazetteer() -> Gazetteer:
    return Gazetteer()
