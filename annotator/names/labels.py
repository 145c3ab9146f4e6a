"""A name as people read it."""

import re
from typing import NamedTuple
from urllib.parse import quote

from annotator.gazetteer.subjects import JAPAN, Subject
from annotator.names.models import Name

_PAGES = {
    "wikidata": "https://www.wikidata.org/wiki/",
    "geonames": "https://www.geonames.org/",
    "viaf": "https://viaf.org/viaf/",
    "ndl": "https://id.ndl.go.jp/auth/ndlna/",
    "isni": "https://isni.org/isni/",
}


class Label(NamedTuple):
    """`where` is its address, without Japan. It `is_new` if the project has no such name yet."""

    spelling: str
    where: str
    note: str
    is_new: bool


def label_of(one: Name | Subject) -> Label:
    if isinstance(one, Name):
        return Label(one.spelling, one.where, one.note, False)
    places = [place.spelling for place in one.lineage() if place is not one and JAPAN not in place.ids]
    return Label(one.spelling, " ".join(reversed(places)), "", True)


def outside_link(outside_id: str) -> str:
    """The page that an id stands for, if one is known."""
    scheme, _, value = outside_id.partition(":")
    if re.match("https?://", outside_id):
        return outside_id
    return _PAGES[scheme] + quote(value.replace(" ", ""), safe="") if scheme in _PAGES else ""
