"""Adding what the gazetteer knows to a place that an editor or a list gives."""

from annotator.gazetteer.places import Form, gazetteer
from annotator.gazetteer.subjects import Subject
from annotator.names.matching import lie_apart


def recognised(subject: Subject) -> Subject | None:
    """The gazetteer's place with one of its ids, or the only one that has its full spelling and is where it is."""
    if place := next(filter(None, map(gazetteer().by_id, subject.ids)), None):
        return place
    is_abroad = subject.parent is not None and subject.parent.area == subject.parent
    places = [
        place
        for place, form, _ in gazetteer().senses(subject.spelling)
        if place.ids and (form == Form.FULL or (form == Form.CITY and is_abroad))
        if subject.level in ("", place.level) and not (subject.parent and lie_apart(place, subject.parent))
    ]
    return places[0] if len(places) == 1 else None
