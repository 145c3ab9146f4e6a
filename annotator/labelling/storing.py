"""Stores imported labels in bulk. Each call is one transaction, so pass a few thousand at a time."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from django.db import transaction

from annotator.corpus.locks import lock_tracks
from annotator.labelling.models import Description, Item, Mark, Origin
from annotator.labelling.queues import queue_again
from annotator.labelling.settling import weigh_descriptions, weigh_marks
from annotator.projects.models import Project


class Stored(NamedTuple):
    added: int
    changed: int
    unchanged: int


@transaction.atomic
def store_marks(marks: Sequence[Mark]) -> Stored:
    """Store unsaved marks. One with the place, category and key term of an imported mark replaces its label."""
    track_ids = {mark.track_id for mark in marks}
    lock_tracks(track_ids)
    if marks:
        queue_again(marks[0].category.project_id, track_ids)
    present = list(Mark.objects.filter(track__in=track_ids).order_by())
    known = {_identity(mark): mark for mark in present if mark.origin == Origin.IMPORTED}
    new, changed = [], 0
    for identity, mark in {_identity(mark): mark for mark in marks}.items():
        if (old := known.get(identity)) is None:
            mark.origin = Origin.IMPORTED
            new.append(mark)
        elif old.label != mark.label:
            old.label, old.version = mark.label, old.version + 1
            old.save(update_fields=["label", "version", "updated_at"])
            changed += 1
    Mark.objects.bulk_create(new)
    shared = {(mark.track_id, mark.category_id) for mark in present if mark.origin != Origin.IMPORTED}
    for track_id, category_id in shared:
        weigh_marks(track_id, category_id)
    return Stored(len(new), changed, len(marks) - len(new) - changed)


@transaction.atomic
def store_descriptions(project: Project, descriptions: Sequence[Description]) -> Stored:
    """Store unsaved descriptions, which need `programme_id`, `cue_id` and `sentences`.

    A caption keeps one imported description, the latest. What annotators wrote is never replaced.
    """
    lock_tracks(description.track_id for description in descriptions)
    latest = {description.cue_id: description for description in descriptions}
    present = defaultdict(list)
    for description in Description.objects.filter(cue__in=latest).order_by():
        present[description.cue_id].append(description)
    new, changed = [], 0
    for cue_id, description in latest.items():
        description.sentences = list(description.sentences)
        old = next((old for old in present.get(cue_id, ()) if old.origin == Origin.IMPORTED), None)
        if old is None:
            description.project_id, description.origin = project.pk, Origin.IMPORTED
            new.append(description)
        elif old.sentences != description.sentences or description.links not in (None, old.links):
            old.sentences, old.links, old.version = description.sentences, description.links, old.version + 1
            old.save(update_fields=["sentences", "links", "version", "updated_at"])
            changed += 1
    Description.objects.bulk_create(new)
    weigh_descriptions([*(old for olds in present.values() for old in olds), *(d for d in new if d.cue_id in present)])
    Item.objects.filter(cue__in=[description.cue_id for description in new]).update(wanted=0, vacancies=0)
    return Stored(len(new), changed, len(descriptions) - len(new) - changed)


def _identity(mark: Mark) -> tuple[object, ...]:
    return mark.category_id, mark.first_cue_id, mark.start_offset, mark.last_cue_id, mark.end_offset, mark.key
