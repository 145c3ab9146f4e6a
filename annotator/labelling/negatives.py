"""Negatives drawn at random from passages that nobody marked."""

import random

from django.db import transaction
from django.db.models import QuerySet

from annotator.accounts.models import User
from annotator.corpus.models import Category, Programme
from annotator.labelling.models import Label, Mark, Origin
from annotator.labelling.queues import lock, unmarked_candidates
from annotator.labelling.settled import finished_programmes, settled_marks
from annotator.labelling.settling import weigh_marks
from annotator.projects.audit import audit
from annotator.projects.permissions import Can, granted, require
from annotator.text.messages import InputError

MOST_RANDOM = 1000


def _require_annotator_or_researcher(category: Category, by: User | None) -> None:
    if Can.TRAIN not in granted(by, category.project):
        require(by, Can.ANNOTATE, category.project)


def add_random_negatives(category: Category, count: int | None = None, *, by: User | None) -> int:
    """Draw negatives from unmarked passages that hold a key term, by default as many as balance the classes.

    Programmes that are signed off come first, because what is unmarked there is known not to be positive.
    """
    _require_annotator_or_researcher(category, by)
    training = settled_marks(category.project, category).filter(programme__is_test=False)
    positives = training.filter(label=Label.POSITIVE)
    if count is None:
        count = positives.count() - training.filter(label=Label.NEGATIVE).count()
    if count <= 0:
        raise InputError("There are already as many negatives as positives. Mark more positives first.")
    count = min(count, MOST_RANDOM)
    programmes = list(category.project.programmes.filter(pk__in=positives.values("programme")))
    random.shuffle(programmes)
    finished = set(finished_programmes(category).values_list("pk", flat=True))
    pool = _pool(category, [programme for programme in programmes if programme.pk in finished], count)
    if len(pool) < count:
        pool += _pool(category, [programme for programme in programmes if programme.pk not in finished], count)
    if not pool:
        raise InputError("The programmes with positive marks have no unmarked passage with a key term left.")
    with transaction.atomic():
        lock(category.project_id)
        taken = set(category.marks.filter(origin=Origin.RANDOM).values_list("first_cue", "start_offset"))
        pool = [mark for mark in pool if (mark.first_cue_id, mark.start_offset) not in taken]
        drawn = random.sample(pool, min(count, len(pool)))
        for mark in drawn:
            mark.label, mark.origin, mark.author = Label.NEGATIVE, Origin.RANDOM, by
        Mark.objects.bulk_create(drawn)
        audit(category.project, by, "Added %(count)s random negatives", count=len(drawn))
    return len(drawn)


def _pool(category: Category, programmes: list[Programme], count: int) -> list[Mark]:
    pool: list[Mark] = []
    while programmes and len(pool) < 3 * count:
        pool += unmarked_candidates(category, programmes.pop())
    return pool


def random_negatives(category: Category, by: User | None) -> QuerySet[Mark]:
    """Those that the user may remove: a researcher all, and an annotator their own."""
    marks = category.marks.filter(origin=Origin.RANDOM, programme__published=True)
    return marks if Can.TRAIN in granted(by, category.project) else marks.filter(author=by)


@transaction.atomic
def remove_random_negatives(category: Category, *, by: User | None) -> int:
    _require_annotator_or_researcher(category, by)
    lock(category.project_id)
    marks = random_negatives(category, by)
    programme_ids = set(marks.values_list("programme", flat=True))
    count = marks.delete()[0]
    for programme_id in programme_ids:
        weigh_marks(programme_id, category.pk)
    audit(category.project, by, "Removed %(count)s random negatives", count=count)
    return count
