"""What the name chooser offers for what has been typed."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from django.db.models import Exists, OuterRef

from annotator.authority.browsing import listed, matching, most_used
from annotator.gazetteer.places import gazetteer
from annotator.gazetteer.subjects import PLACE, Subject, plain
from annotator.names.forms import Scope, choice_text
from annotator.names.labels import Label, label_of
from annotator.names.matching import Matcher, subject_of
from annotator.names.models import Alias, Name
from annotator.projects.models import Project

MOST, MOST_PLACES = 8, 4


class Option(NamedTuple):
    """`choice` is what a request sends for it. `programme` is one that it appears in, to tell namesakes apart."""

    choice: dict[str, Any]
    label: Label
    entry_count: int | None = None
    programme: str = ""

    @property
    def value(self) -> str:
        return choice_text(self.choice, self.label)


def _stored(project: Project, kind: str, text: str, without: int) -> list[Any]:
    names = matching(listed(project).filter(kind=kind).exclude(pk=without), project, text)
    is_exact = Exists(Alias.objects.filter(name=OuterRef("pk"), text=plain(text)))
    names = most_used(names).annotate(is_exact=is_exact)
    return list(names.order_by("-is_exact", "-entry_count", "pk")[:MOST])


def _gazetteer_places(project: Project, text: str, shown: list[Name]) -> list[Subject]:
    places = gazetteer().look_up(text)[:MOST]
    matcher = Matcher(project.pk, places)
    return [place for place in places if matcher.find(PLACE, place) not in shown]


def _place_option(place: Subject) -> Option:
    where = {"place": place.ids[0]} if place.ids else {"within": place.parent and place.parent.ids[0]}
    return Option({"new_name": {"spelling": place.spelling, **where}}, label_of(place))


def _in_places(project: Project, spelling: str, text: str) -> Iterator[Option]:
    """A name of this spelling in each place that the text may mean."""
    stored = [name for name in _stored(project, PLACE, text, 0) if name.level or name.is_exact][:MOST_PLACES]
    for name in stored:
        new = {"spelling": spelling, "parent": name.pk}
        yield Option({"new_name": new}, label_of(Subject(spelling, parent=subject_of(name))))
    for place in _gazetteer_places(project, text, stored)[:MOST_PLACES]:
        if place.ids:
            new = {"spelling": spelling, "within": place.ids[0]}
            yield Option({"new_name": new}, label_of(Subject(spelling, parent=place)))


def options_for(project: Project, kind: str, text: str, scope: str, *, key: str = "", without: int = 0) -> list[Option]:
    """`key` is the spelling so far: typing a town offers it in that town, and so does `林泉寺 上越`."""
    text = " ".join(text.split()) or key
    if not text:
        return []
    stored = _stored(project, kind, text, without)
    options = [Option({"name_id": one.pk}, label_of(one), one.entry_count, one.programme or "") for one in stored]
    if kind == PLACE and scope != Scope.STORED:
        options += map(_place_option, _gazetteer_places(project, text, stored))
    if scope != Scope.ANY:
        return options
    spelling, _, where = text.rpartition(" ")
    if kind == PLACE and (spelling or (key and plain(key) not in plain(text))):
        inside = list(_in_places(project, spelling or key, where))
        options = options + inside if gazetteer().is_division(spelling or key) else inside + options
    return [*options, Option({"new_name": {"spelling": text}}, label_of(Subject(text)))]
