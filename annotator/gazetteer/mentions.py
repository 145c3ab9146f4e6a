"""The places that a sentence names, and how strongly each says that the pictures are there now."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from annotator.gazetteer.places import Form, Sense, gazetteer
from annotator.gazetteer.subjects import Level, Subject
from annotator.gazetteer.words import Word, words_of
from annotator.text.japanese import KANJI

_LONGEST = 6  # words in a name
_WORTH = {
    Form.FULL: 1.0,
    Form.LANDMARK: 0.8,
    Form.CITY: 0.5,
    Form.SHORT: 0.4,
    Form.REGION: 0.3,
    Form.NEIGHBOURHOOD: 0.12,
}
_COUNTRY = 0.4  # They come up in any story.
_SMALL, _SMALL_TOWN = 50_000, 0.1  # people, and the worth of such a town's short name
_KNOWN_IN_KANJI = 500_000  # The name of a smaller city in China or Korea more likely means a place in Japan.
_FEW_TOWNS = 3  # A neighbourhood's name that more have says nothing.
_NEAR, _UNSUPPORTED = 6, 0.03  # sentences, and the weight of a meaning that none of them supports
_ANNOUNCED, _PASSING = 3.0, 0.15
_NO_PLACE = re.compile(
    "[家氏藩軍勢守人語風製産式流派様殿屋]|さん|[法上天]皇|時代|[初前中後末]期|幕府|料理|大返|征伐|大学"
)
_PASSES = re.compile(
    "[」』]? ?(?:へ|から|詣|に参詣|まで|より|出身|生まれ|を(?:目指|離れ|出|去|発)|に(?:向か|戻|渡|帰|送|赴|逃|攻|上))"
)
_ANNOUNCES = re.compile(
    "[」』]? ?(?:[。!]|$|は|です|にある|に位置|にあり|にやって|に来|に到着|の?(?:[東西南北]|中心|中央|郊外))"
)
_HERE = re.compile("(?:ここ|現在の|今の|舞台は|たのは|するのは)[ 、]*$")
# What may follow a short name in one compound and leave it a place: 小田原城, but not 鳥羽院 or 小松谷.
_STILL_A_PLACE = re.compile(
    "[城駅港湾宿国州省島県府市町村区郡内]|[東西南北中]部|地[方域区]|周辺|近郊|郊外|一[帯円]|[半諸]島|盆地|平野|高原|海岸|温泉|空港|名物"
    "|[^\u3400-\u9fff]|$"
)
_SUFFIX = re.compile("[州省島]|地方")
_TOWN_IN_KANA = re.compile("[ぁ-ん]{2,7}[市町村]")
_KATAKANA = re.compile("[ァ-ヺー]")


class Mention(NamedTuple):
    """`places` are what it can mean, each with its share of the likelihood."""

    start: int
    end: int
    text: str
    senses: list[Sense]
    places: dict[Subject, float]
    weight: float


def shares(senses: Sequence[Sense]) -> dict[Subject, float]:
    """A place is talked of about as often as it is large. One whose size is not known is taken for a small town."""
    sizes = {}
    for place, form, population in senses:
        is_wide = place.level in (Level.COUNTRY, Level.PREFECTURE) or form in (Form.REGION, Form.LANDMARK)
        sizes[place] = 2_000_000 if is_wide else population or (100_000 if place.level == Level.WARD else 10_000)
    return {place: size / sum(sizes.values()) for place, size in sizes.items()}


def _credible(senses: Sequence[Sense], words: Sequence[Word], text: str) -> list[Sense]:
    """Many short names are everyday words or people's names as well, and the tagger tells which is meant."""
    is_place = words[0].is_place and not any(word.is_person for word in words)
    is_strange = all(word.is_unknown or word.is_proper for word in words) and not words[-1].is_person
    is_whole = not _KATAKANA.match(text, words[-1].end) and not _KATAKANA.match(text[: words[0].start][-1:])

    def credible(sense: Sense) -> bool:
        if sense.form in (Form.SHORT, Form.REGION) and not _STILL_A_PLACE.match(text, words[-1].end):
            return is_place and sense.place.level == Level.PREFECTURE
        if sense.form == Form.CITY:
            if KANJI.match(sense.place.spelling) and sense.population < _KNOWN_IN_KANJI:
                return False
            return is_whole and (is_place or (is_strange and words[-1].end - words[0].start > 3))
        if sense.place.level == Level.COUNTRY:
            return is_whole and (is_place or len(sense.place.spelling) > 3)
        return is_place or sense.form in (Form.FULL, Form.LANDMARK) or (sense.form == Form.REGION and len(words) > 1)

    return list(filter(credible, senses))


def _neighbourhood(name: str) -> list[Sense]:
    towns = gazetteer().towns_with(name) if len(name) > 1 and not gazetteer().senses(name) else []
    return [Sense(Subject(name, parent=town), Form.NEIGHBOURHOOD) for town in towns] * (len(towns) <= _FEW_TOWNS)


def is_obscure(sense: Sense) -> bool:
    """A small town's short name is as often that of a river or a spot elsewhere."""
    if sense.form not in (Form.SHORT, Form.CITY) or sense.place.level == Level.PREFECTURE:
        return False
    return sense.population < _SMALL and sense.place.spelling[:-1] not in gazetteer().famous


def _worth(sense: Sense) -> float:
    if sense.place.level == Level.COUNTRY:
        return _COUNTRY
    is_small_town = sense.form == Form.SHORT and sense.place.level == Level.TOWN and is_obscure(sense)
    return _SMALL_TOWN if is_small_town else _WORTH[sense.form]


def _names(text: str) -> Iterator[tuple[int, int, list[Sense]]]:
    words, senses_of, at = words_of(text), gazetteer().senses, 0
    while at < len(words):
        first, taken = words[at], 1
        if first.tag.startswith(("名詞", "接頭辞")) or _TOWN_IN_KANA.match(text, first.start):
            for count in range(min(_LONGEST, len(words) - at), 0, -1):
                some = words[at : at + count]
                if not some[-1].is_noun or not (senses := senses_of(text[first.start : some[-1].end])):
                    continue
                is_family = at + count < len(words) and words[at + count].tag.endswith("人名,名")  # 福島正則
                if not is_family and (senses := _credible(senses, some, text)):
                    yield first.start, some[-1].end, senses
                    taken = count
                    break
            else:
                if first.is_place and (senses := _neighbourhood(text[first.start : first.end])):
                    yield first.start, first.end, senses
        at += taken


def _in_sentence(text: str) -> list[Mention]:
    """An address, such as 広島県府中市, is one mention of its last part."""
    found: list[tuple[int, int, list[Sense], float]] = []
    for start, end, senses in _names(text):
        worth = max(map(_worth, senses))
        if found and text[found[-1][1] : start].strip(" ・の") == "":
            inside = [one for one in senses if any(one.place.lies_in(wider.place) for wider in found[-1][2])]
            if inside:
                start, senses, worth = found.pop()[0], inside, 1.0
        found.append((start, end, senses, worth))
    mentions = []
    for start, end, senses, worth in found:
        after = suffix.end() if (suffix := _SUFFIX.match(text, end)) else end
        is_chugoku = text.startswith(("中国地方", "中国山地"), start)
        if is_chugoku or _NO_PLACE.match(text, after) or not any(one.place.area for one in senses):
            continue
        if _HERE.search(text, 0, start) or _ANNOUNCES.match(text, after):
            worth *= _ANNOUNCED
        elif _PASSES.match(text, after):
            worth *= _PASSING
        mentions.append(Mention(start, end, text[start:end], senses, shares(senses), worth))
    return mentions


def mentions_in(texts: Sequence[str]) -> list[tuple[int, Mention]]:
    """Each with its sentence's index. A name that several places have is read by its neighbours: 北区 after 京都."""
    found = [(index, mention) for index, text in enumerate(texts) for mention in _in_sentence(text)]
    return [
        (index, _among(mention, [one for there, one in found[max(0, at - 4) : at + 5] if abs(there - index) <= _NEAR]))
        for at, (index, mention) in enumerate(found)
    ]


def _among(mention: Mention, neighbours: Sequence[Mention]) -> Mention:
    others = [
        (place.area, share * one.weight)
        for one in neighbours
        if one.text != mention.text
        for place, share in one.places.items()
    ]
    likely = {
        place: share * (_UNSUPPORTED + sum(weight for area, weight in others if area == place.area))
        for place, share in mention.places.items()
    }
    return mention._replace(places={place: value / sum(likely.values()) for place, value in likely.items()})
