"""Negatives drawn at random from passages that nobody marked."""

import random

from django.db import transaction
from django.db.models import QuerySet

from annotator.accounts.models import User
from annotator.corpus.locks import lock_tracks
from annotator.corpus.models import Category, Track
from annotator.labelling.models import Label, Mark, Origin
from annotator.labelling.queues import unmarked_candidates
from annotator.labelling.settled import finished_tracks, settled_marks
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
    training = settled_marks(category.project, category).filter(track__programme__is_test=False)
    positives = training.filter(label=Label.POSITIVE)
    if count is None:
        count = positives.count() - training.filter(label=Label.NEGATIVE).count()
    if count <= 0:
        raise InputError("There are already as many negatives as positives. Mark more positives first.")
    count = min(count, MOST_RANDOM)
    tracks = list(category.project.tracks.filter(pk__in=positives.values("track")))
    random.shuffle(tracks)
    finished = set(finished_tracks(category).values_list("pk", flat=True))
    pool = _pool(category, [track for track in tracks if track.pk in finished], count)
    if len(pool) < count:
        pool += _pool(category, [track for track in tracks if track.pk not in finished], count)
    if not pool:
        raise InputError("The programmes with positive marks have no unmarked passage with a key term left.")
    with transaction.atomic():
        lock_tracks(mark.track_id for mark in pool)
        taken = set(category.marks.filter(origin=Origin.RANDOM).values_list("first_cue", "start_offset"))
        pool = [mark for mark in pool if (mark.first_cue_id, mark.start_offset) not in taken]
        drawn = random.sample(pool, min(count, len(pool)))
        for mark in drawn:
            mark.label, mark.origin, mark.author = Label.NEGATIVE, Origin.RANDOM, by
        Mark.objects.bulk_create(drawn)
        audit(category.project, by, "Added %(count)s random negatives", count=len(drawn))
    return len(drawn)


def _pool(category: Category, tracks: list[Track], count: int) -> list[Mark]:
    pool: list[Mark] = []
    while tracks and len(pool) < 3 * count:
        pool += unmarked_candidates(category, tracks.pop())
    return pool


def random_negatives(category: Category, by: User | None) -> QuerySet[Mark]:
    """Those that the user may remove: a researcher all, and an annotator their own."""
    marks = category.marks.filter(origin=Origin.RANDOM, track__published=True)
    return marks if Can.TRAIN in granted(by, category.project) else marks.filter(author=by)


@transaction.atomic
def remove_random_negatives(category: Category, *, by: User | None) -> int:
    _require_annotator_or_researcher(category, by)
    marks = random_negatives(category, by)
    track_ids = set(marks.values_list("track", flat=True))
    lock_tracks(track_ids)
    count = marks.filter(track__in=track_ids).delete()[0]
    for track_id in track_ids:
        weigh_marks(track_id, category.pk)
    audit(category.project, by, "Removed %(count)s random negatives", count=count)
    return count
