"""Where a place lies: by the gazetteer, and by the places that the programme names around it."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from annotator.gazetteer.mentions import Mention, is_obscure, mentions_in, shares
from annotator.gazetteer.places import Form, Sense, gazetteer
from annotator.gazetteer.subjects import Level, Subject
from annotator.gazetteer.words import Line, normal

Weights = defaultdict[Subject, float]

# A mention weighs 1 if it gives a town's full name in the course of a sentence, and 3 if it announces the town.
_HALF_LIFE = 90.0  # seconds in which a mention loses half its weight
_SENTENCE = 5.0  # seconds, where there are no times
_LASTING = 0.15  # what is left of an announcement however long ago it was
_SAME_SENTENCE, _LATER = 2.0, 0.4  # beside what was said in earlier sentences
_OTHER_VOICE = 0.2  # the weight of dialogue for a passage of narration
_SUPERSEDED = 0.3  # what is left of a mention when another area has been announced since
_STATED = 10.0  # the weight of スイス in スイスのリギ山
_ENOUGH, _SURE = 0.15, 1.0  # the weight that an area needs, and that a town needs
_LEAD, _CLEAR_LEAD = 1.5, 3.0  # how many times the next one's weight that must be
_GREAT = 1_000_000  # 京都 is the city, where 青森 is the prefecture.

_LIES_IN = re.compile("[ 、・]*(?:の|にある|に残る|に位置する)? ?")
_NAMED_AFTER = re.compile(
    "(..+?)(?:城跡?|駅|港|湾|温泉郷?|宿|空港|高校|海岸|高原|盆地|平野|半島|地方|州|省|島|湖|御所)"
)
_BUILT = re.compile(".+[城寺]")  # 大野城 and 永平寺 are not the towns that are named after them.
_WIDE = re.compile(".*(?:川|山脈|山地|連峰|街道|半島|平野|盆地|湾|海|灘|海峡|諸島|地方|州|省)")


class Locator:
    def __init__(self, lines: Sequence[Line]) -> None:
        self._lines = lines

    @cached_property
    def _mentions(self) -> list[tuple[int, Mention]]:
        return mentions_in([normal(line.text) for line in self._lines])

    def place(self, key: str, index: int) -> Subject:
        """The place that sentence `index` calls `key`, with no parent if nothing shows where it is."""
        text = normal(self._lines[index].text)
        start = text.find(key)
        around, senses = self._evidence(key, index, start), gazetteer().senses(key)
        for at, mention in self._mentions:
            if at != index or mention.text == key or mention.start > start:
                continue
            if mention.end == start + len(key) and mention.senses[0].form != Form.NEIGHBOURHOOD:
                senses = mention.senses  # It ends an address.
            elif mention.start < start and (mention.end > start or _LIES_IN.fullmatch(text, mention.end, start)):
                _add(around, mention.places, _STATED)
        known = [one for one in senses if not (one.form == Form.SHORT and _BUILT.fullmatch(key))]
        if known and (place := _likeliest(key, known, around)):
            return place
        return _site(key, around, is_shared=bool(senses))

    def _evidence(self, key: str, index: int, offset: int) -> Weights:
        """The weight of each other place that the programme names, at one point in it."""
        weights: Weights = defaultdict(float)
        before = [(at, one) for at, one in self._mentions if (at, one.start) < (index, offset)]
        for side, mentions in ((1.0, before[::-1]), (_LATER, self._mentions[len(before) :])):
            announced: set[Subject | None] = set()
            for at, mention in mentions:
                if mention.text == key:
                    continue
                # A place within the key, as in 八幡神社, may be only what it is named after.
                is_beside = at == index and mention.text not in key
                weight = (_SAME_SENTENCE if is_beside else side) * mention.weight * self._nearness(at, index, mention)
                for place, share in mention.places.items():
                    weights[place] += weight * share * _SUPERSEDED ** len(announced - {place.area})
                if mention.weight > 2 * _SURE:
                    announced.add(max(mention.places, key=mention.places.__getitem__).area)
        return weights

    def _nearness(self, at: int, index: int, mention: Mention) -> float:
        there, here = self._lines[at], self._lines[index]
        apart = (at - index) * _SENTENCE if there.start is None or here.start is None else there.start - here.start
        nearness = max(0.5 ** (abs(apart) / _HALF_LIFE), _LASTING if mention.weight > _SURE else 0)
        return nearness * (_OTHER_VOICE if here.narration and not there.narration else 1)


def _add(weights: Weights, places: Mapping[Subject, float], weight: float) -> None:
    for place, share in places.items():
        weights[place] += share * weight


def _by_area(weights: Weights) -> Weights:
    areas: Weights = defaultdict(float)
    for place, weight in weights.items():
        if area := place.area:
            areas[area] += weight
    return areas


def _leader(weights: Weights, enough: float, lead: float = _LEAD) -> Subject | None:
    most, second, *_ = [*sorted(weights.values(), reverse=True), 0, 0]
    return max(weights, key=weights.__getitem__) if most >= max(enough, lead * second) else None


def _likeliest(key: str, senses: list[Sense], around: Weights) -> Subject | None:
    """One of the gazetteer's places, unless the programme is elsewhere and the key may be a spot there."""
    areas, meanings = _by_area(around), shares(senses)
    here = _leader(areas, _SURE)
    if here and not any(place.area == here for place in meanings):
        is_plain = not all(map(is_obscure, senses))
        is_named = any(one.place.level in (Level.COUNTRY, Level.PREFECTURE) for one in senses)
        if not is_named and (not is_plain or any(town.area == here for town in gazetteer().towns_with(key))):
            return None
    scores: Weights = defaultdict(float)
    for place, share in meanings.items():
        near = sum(weight for other, weight in around.items() if place.parent and other.lies_in(place.parent))
        is_narrow = place.level in (Level.TOWN, Level.WARD) and place.parent != place.area
        scores[place] = share**0.5 * (_ENOUGH + (areas[place.area] + near * is_narrow if place.area else 0))
    best = max(scores, key=scores.__getitem__)
    # Only what the programme says can choose between the two 府中市.
    rivals = sum(share for place, share in meanings.items() if place.area != best.area)
    if best.area and areas[best.area] < _ENOUGH and rivals > 0.1:
        return None
    return next((one.place for one in senses if one.population > _GREAT and one.place.parent == best), best)


def _site(key: str, around: Weights, is_shared: bool) -> Subject:
    """A place that the gazetteer lacks. `is_shared` if other places have its name."""
    site = Subject(key, ambiguous=is_shared or gazetteer().is_commonplace(key))
    weights, areas = around.copy(), _by_area(around)
    stem = named_after[1] if (named_after := _NAMED_AFTER.fullmatch(key)) else key
    if stem != key and not site.ambiguous:
        for place, share in shares([one for one in gazetteer().senses(stem) if one.form != Form.CITY]).items():
            weights[place] += share * _SURE / 2 + (areas[place.area] if place.area else 0)
    towns = [] if _BUILT.fullmatch(stem) else gazetteer().towns_with(stem)
    for town in towns:
        weights[town] += 3 * _ENOUGH / len(towns) ** 2
    for home in {town.area for town in towns if town.area}:
        weights[home] += areas[home]
    area = _leader(_by_area(weights), _SURE if is_shared else _ENOUGH)
    if area is None or _WIDE.fullmatch(key):
        return replace(site, parent=area)
    own_towns: Weights = defaultdict(float)
    for place, weight in weights.items():
        for town in place.lineage():
            if town.level == Level.TOWN and town.area == area:
                own_towns[town] += weight
    # Abroad, a programme names the nearest city that its viewers know.
    enough = _SURE if area.level == Level.PREFECTURE else _STATED / 2
    return replace(site, parent=_leader(own_towns, enough, _CLEAR_LEAD) or area)
