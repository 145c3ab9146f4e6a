"""Storing and removing imported labels."""

from collections.abc import Sequence
from typing import Any

from django.db.models import QuerySet

from annotator.labelling.intake import lock, queue_again
from annotator.labelling.models import Description, Item, Mark, Origin
from annotator.labelling.standing import weigh_descriptions, weigh_marks
from annotator.labelling.storing import Stored, store_descriptions, store_marks
from annotator.projects.models import Project, Task
from annotator.transfer.models import Import


def store_labels(project: Project, labels: Sequence[Mark | Description], *, beside_people: bool) -> Stored:
    """Labels that were exported from this project are people's own, and do not come back as a second opinion."""
    marks = [label for label in labels if isinstance(label, Mark)]
    descriptions = [label for label in labels if isinstance(label, Description)]
    if beside_people and marks:
        fields = ("category_id", "first_cue_id", "start_offset", "last_cue_id", "end_offset", "key", "label")
        theirs = Mark.objects.filter(programme__in={mark.programme_id for mark in marks}).exclude(
            origin=Origin.IMPORTED
        )
        made = set(theirs.values_list(*fields))
        marks = [mark for mark in marks if tuple(getattr(mark, field) for field in fields) not in made]
    elif beside_people:
        written = Description.objects.filter(cue__in=[each.cue_id for each in descriptions]).exclude(
            origin=Origin.IMPORTED
        )
        made = {(cue_id, *sentences) for cue_id, sentences in written.values_list("cue", "sentences")}
        descriptions = [each for each in descriptions if (each.cue_id, *each.sentences) not in made]
    added, changed, _ = store_marks(marks) if marks else store_descriptions(project, descriptions)
    return Stored(added, changed, len(labels) - added - changed)


def added_elsewhere(record: Import) -> QuerySet[Any]:
    """The labels that an import put on other imports' programmes."""
    ids = record.additions.values("label_id")
    if record.project.task == Task.SEGMENTS:
        return Mark.objects.filter(pk__in=ids, origin=Origin.IMPORTED, programme__project=record.project)
    return Description.objects.filter(pk__in=ids, origin=Origin.IMPORTED, project=record.project)


def remove_labels(project: Project, labels: Sequence[Mark | Description]) -> None:
    """Delete them, and let their rivals count and their captions be served again."""
    lock(project)
    marks = [label for label in labels if isinstance(label, Mark)]
    Mark.objects.filter(pk__in=[mark.pk for mark in marks]).delete()
    for programme_id, category_id in {(mark.programme_id, mark.category_id) for mark in marks}:
        weigh_marks(programme_id, category_id)
    if descriptions := [label for label in labels if isinstance(label, Description)]:
        cue_ids = [description.cue_id for description in descriptions]
        Description.objects.filter(pk__in=[description.pk for description in descriptions]).delete()
        weigh_descriptions(list(Description.objects.filter(cue__in=cue_ids)))
        Item.objects.filter(cue__in=cue_ids, cue__descriptions=None).delete()
        queue_again(project, {description.programme_id for description in descriptions})
