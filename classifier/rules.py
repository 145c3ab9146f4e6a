"""A project's categories as the engine takes them."""

from annotator.corpus.models import Category
from annotator.labelling.models import Label
from annotator.labelling.settled import settled_marks
from classifier.engine import categories
from classifier.engine.keys import KeyFinder
from classifier.engine.words import normalise

LONGEST_LABEL = 10


def rules_of(category: Category) -> categories.Category:
    """What the project has set, over the shipped rules of a built-in category."""
    shipped = categories.CATEGORIES.get(category.name)
    defaults = shipped.to_json() if shipped else {"key_label": category.name[:LONGEST_LABEL]}
    return categories.Category.from_json(defaults | category.rules | {"name": category.name})


def known_terms(category: Category) -> list[str]:
    """The project's own list, and the keys of its positive marks. Test programmes lend none."""
    marks = settled_marks(category.project, category).filter(label=Label.POSITIVE, track__programme__is_test=False)
    keys = marks.order_by().values_list("key", flat=True).distinct()
    return [*rules_of(category).terms, *map(normalise, keys)]


def key_finder(category: Category) -> KeyFinder:
    return KeyFinder(rules_of(category), known_terms(category))
