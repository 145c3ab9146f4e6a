"""An editor's choice of a name: one that the project has, or a new one."""

from dataclasses import dataclass, replace

from annotator.gazetteer.places import gazetteer
from annotator.gazetteer.subjects import PLACE, Subject, plain
from annotator.names.matching import Matcher
from annotator.names.models import Name
from annotator.names.storing import store_names
from annotator.text.messages import InputError


@dataclass(frozen=True)
class NewName:
    """It is the gazetteer's `place`, or lies in the gazetteer's place `within`, or in the project's name `parent`."""

    spelling: str = ""
    place: str = ""
    within: str = ""
    parent: int | None = None


Choice = int | NewName


def present_name(project_id: int, name_id: int) -> Name:
    """The name itself, or the one that it has been merged into."""
    name = Name.with_removed.filter(project=project_id, pk=name_id).first()
    while name and name.is_removed:
        name = name.merged_into
    if name is None:
        raise InputError("The project has no name with the id %(id)s.", id=name_id)
    return name


def known_place(outside_id: str) -> Subject:
    if place := gazetteer().by_id(outside_id):
        return place
    raise InputError("The gazetteer has no place with the id %(id)s.", id=outside_id)


def chosen_name(project_id: int, kind: str, choice: Choice, *, unlike: Name | None = None) -> Name:
    """Under `lock_names`. A new one is stored, unless the project has that spelling in that very place already.

    It is never taken to be `unlike`.
    """
    if isinstance(choice, int):
        return present_name(project_id, choice)
    if choice.place:
        place = known_place(choice.place)
        return _obtain(project_id, replace(place, spelling=choice.spelling or place.spelling))
    name = Name(project_id=project_id, kind=kind, spelling=choice.spelling)
    if choice.parent is not None:
        name.parent = present_name(project_id, choice.parent)
    elif choice.within:
        name.parent = _obtain(project_id, known_place(choice.within))
    if name.parent:
        for sibling in name.parent.children.filter(kind=kind, alias_set__text=plain(name.spelling)):
            if plain(sibling.spelling) == plain(name.spelling) and sibling != unlike:
                return sibling
    store_names(project_id, [name])
    return name


def _obtain(project_id: int, place: Subject) -> Name:
    matcher = Matcher(project_id, [place])
    name = matcher.obtain(PLACE, place)
    matcher.store()
    return name
