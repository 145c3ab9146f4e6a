"""A programme's own fields: what a manifest has beside the columns that Togaki knows."""

from collections.abc import Mapping

from django.db.models import Min

from annotator.corpus.models import OwnField
from annotator.formats import limits
from annotator.projects.models import Project
from annotator.text.messages import InputError


def field_names(project: Project) -> list[str]:
    """In the order in which they first came."""
    fields = OwnField.objects.filter(programme__project=project, programme__published=True)
    return [row["name"] for row in fields.values("name").annotate(first=Min("pk")).order_by("first")]


def set_fields(programme_id: int, values: Mapping[str, str]) -> None:
    """An empty value removes its field. Fields that are not named stay."""
    if not all(0 < len(name.strip()) <= limits.NAME and len(value) <= limits.TEXT for name, value in values.items()):
        raise InputError(
            "A field's name has 1 to %(name)s characters, and its value up to %(value)s.",
            name=limits.NAME,
            value=limits.TEXT,
        )
    fields = OwnField.objects.filter(programme=programme_id)
    if len({*values, *fields.values_list("name", flat=True)}) > limits.COLUMNS:
        raise InputError("A programme has at most %(most)s fields of its own.", most=limits.COLUMNS)
    for name, value in values.items():
        if value:
            fields.update_or_create(programme_id=programme_id, name=name.strip(), defaults={"value": value})
        else:
            fields.filter(name=name.strip()).delete()
