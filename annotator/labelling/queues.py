"""Fills the queues with items, a few at a time, as annotators come to need them."""

import random
from collections.abc import Collection, Iterator, Sequence

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet, Value
from django.db.models.functions import Least

from annotator.corpus.locks import lock_tracks
from annotator.corpus.models import Category, Cue, Segment, Track, tracks_for
from annotator.corpus.segments import segment_fields, segment_of_sentences, sentences_of
from annotator.labelling.models import Assignment, Description, Item, Mark, Origin, Queue, SearchedTrack, Teamwork, Turn
from annotator.labelling.settled import finished_tracks
from annotator.labelling.sign_offs import unfinished_categories
from annotator.pages.ids import LARGEST_ID
from annotator.projects.models import Project, Task
from annotator.runs.interface import segment_app

BATCH = 200
# Searching any track, however short, takes as long as parsing so many cues.
CUES_A_TRACK = 40


def main_queue(project_id: int, task: str) -> Queue:
    return Queue.objects.get_or_create(project_id=project_id, task=task, category=None)[0]


def queue_of(category: Category) -> Queue:
    return Queue.objects.get_or_create(project_id=category.project_id, category=category)[0]


def teamwork_of(project_id: int) -> Teamwork:
    return Teamwork.objects.filter(project=project_id).first() or Teamwork(project_id=project_id)


def hints_hidden(track: Track) -> bool:
    """Test data gets no hints or drafts by default, or its labels would come to resemble the model's."""
    return track.programme.is_test and not teamwork_of(track.project_id).hints_on_test_data


def people_wanted(item: Item, teamwork: Teamwork) -> int:
    # 61 is prime to 100, so the share is exact in any hundred consecutive ids, and evenly spread among them.
    shared = (item.cue_id or item.track_id) * 61 % 100 < teamwork.overlap_percent
    return teamwork.overlap_people if shared else 1


def take_in(queue: Queue) -> bool:
    """Add a main queue's next few items, and say whether there were any. Hold no lock for this."""
    tracks = tracks_for(queue.project_id, queue.task)
    items = _ahead(queue, tracks)
    if not items:  # Tracks that came with marks may need no more, so they are offered last.
        items = _missing(queue, tracks.filter(_came_with_marks()), 1)
    if items:
        with transaction.atomic():
            lock_tracks(ids := {item.track_id for item in items})
            _store(queue, _missing(queue, tracks.filter(pk__in=ids), BATCH))
    return bool(items)


def take_in_tracks(project: Project, track_ids: Collection[int]) -> None:
    """Add all the items of some tracks ahead of their turn. Needs their locks."""
    for task in project.tasks:
        queue = main_queue(project.pk, task)
        _store(queue, _missing(queue, tracks_for(project, task).filter(pk__in=track_ids), None))


def take_in_one(track: Track, cue: Cue | None) -> Item | None:
    """Add a caption or a whole track ahead of its turn, unless it is done. Needs the track's lock."""
    if cue.descriptions.exists() if cue else not unfinished_categories(track).exists():
        return None
    item = Item(queue=main_queue(track.project_id, track.task), track=track, cue=cue)
    _store(item.queue, [item])
    return item


def _missing(queue: Queue, tracks: QuerySet[Track], limit: int | None) -> list[Item]:
    """Unsaved items for what is still to do in these tracks, and has none."""
    return {Task.SEGMENTS: _unread_tracks, Task.DESCRIPTIONS: _undescribed_captions}[Task(queue.task)](
        queue, tracks, limit
    )


def _came_with_marks() -> Exists:
    return Exists(Mark.objects.filter(track=OuterRef("pk"), origin=Origin.IMPORTED))


def _unread_tracks(queue: Queue, tracks: QuerySet[Track], limit: int | None) -> list[Item]:
    unread = tracks.filter(~Exists(Item.objects.filter(track=OuterRef("pk"), cue=None)), signed_off_at=None)
    return [Item(queue=queue, track_id=pk) for pk in unread.values_list("pk", flat=True)[:limit]]


def _undescribed_captions(queue: Queue, tracks: QuerySet[Track], limit: int | None) -> list[Item]:
    cues = Cue.objects.filter(
        ~Exists(Description.objects.filter(cue=OuterRef("pk"))),
        ~Exists(Item.objects.filter(cue=OuterRef("pk"))),
        track__in=tracks,
    )
    rows = cues.exclude(text="").values_list("track", "pk")[:limit]
    return [Item(queue=queue, track_id=track_id, cue_id=cue_id) for track_id, cue_id in rows]


def _store(queue: Queue, items: Sequence[Item]) -> None:
    if not items:
        return
    teamwork = teamwork_of(queue.project_id)
    assignments = Assignment.objects.filter(programme__tracks__in={item.track_id for item in items})
    assigned = set(assignments.values_list("programme__tracks", flat=True))
    for item in items:
        item.wanted = item.vacancies = people_wanted(item, teamwork)
        item.is_assigned = item.track_id in assigned
    Item.objects.bulk_create(items)


def unmarked_candidates(category: Category, track: Track) -> Iterator[Mark]:
    """The passages that the classifier would ask about and nobody has marked, as unsaved marks with no label."""
    sentences = sentences_of(track)
    marks = list(Mark.objects.filter(track=track, category=category).select_related("first_cue", "last_cue"))
    marked = [any(mark.overlaps(sentence) for mark in marks) for sentence in sentences]
    if all(marked):
        return
    for first, last, key in segment_app().candidates(category, [sentence.text for sentence in sentences]):
        if not any(marked[first : last + 1]):
            yield Mark(**segment_of_sentences(sentences[first : last + 1]), category=category, key=key[:200])


def unsearched_tracks(category: Category) -> QuerySet[Track]:
    finished = Exists(finished_tracks(category).filter(pk=OuterRef("pk")))
    searched = Exists(SearchedTrack.objects.filter(queue=queue_of(category), track=OuterRef("pk")))
    return tracks_for(category.project_id, Task.SEGMENTS).filter(~finished, ~searched, programme__is_test=False)


def search_tracks(category: Category, most_cues: int, *, strictly: bool) -> Iterator[int]:
    """Search one track after another, and yield how many candidates each gave. Parsing is slow, so hold no lock.

    It ends after `most_cues`. `strictly` passes over a track that is longer than what is left of them.
    """
    queue, tracks = queue_of(category), unsearched_tracks(category)
    while most_cues > 0 and (track := (tracks.filter(cue_count__lte=most_cues) if strictly else tracks).first()):
        yield _store_candidates(queue, track, list(unmarked_candidates(category, track)))
        most_cues -= max(track.cue_count, CUES_A_TRACK)
        tracks = unsearched_tracks(category).filter(pk__gt=track.pk)


@transaction.atomic
def _store_candidates(queue: Queue, track: Track, candidates: Sequence[Mark]) -> int:
    lock_tracks([track.pk])
    still_there = Track.objects.filter(pk=track.pk).exists()
    if not still_there or not SearchedTrack.objects.get_or_create(queue=queue, track=track)[1]:
        return 0
    known = set(queue.items.filter(track=track).values_list("cue", "start_offset"))
    items = [
        Item(
            queue=queue,
            track=track,
            cue_id=candidate.first_cue_id,
            start_offset=candidate.start_offset,
            last_cue_id=candidate.last_cue_id,
            end_offset=candidate.end_offset,
            key=candidate.key,
            text=candidate.text,
            rank=random.random(),
        )
        for candidate in candidates
        if (candidate.first_cue_id, candidate.start_offset) not in known
    ]
    _store(queue, items)
    return len(items)


def segment_of_item(item: Item) -> Segment:
    """A candidate's place, as an unsaved mark."""
    assert item.cue and item.last_cue
    start, end = (item.cue.pk, item.start_offset), (item.last_cue.pk, item.end_offset)
    mark = Mark(**segment_fields(item.track_id, start, end, item.text, [item.cue, item.last_cue]))
    mark.first_cue, mark.last_cue = item.cue, item.last_cue
    return mark


def queue_again(project_id: int, track_ids: Collection[int]) -> None:
    """Have the queues look afresh at tracks that are new, or whose text or labels changed. Needs their locks."""
    for task in Task:
        queue = Queue.objects.filter(pk=main_queue(project_id, task).pk)
        queue.update(cursor=Least("cursor", Value(min(track_ids, default=LARGEST_ID))))
    searches = SearchedTrack.objects.filter(track__in=track_ids)
    if searched := set(searches.values_list("track", flat=True)):
        searches.delete()
        untouched = ~Exists(Turn.objects.filter(item=OuterRef("pk")))
        Item.objects.filter(untouched, track__in=searched, last_cue__isnull=False).delete()


@transaction.atomic
def _ahead(queue: Queue, tracks: QuerySet[Track]) -> list[Item]:
    """Move the cursor to the first track with something to do. The queue's row keeps `queue_again` out meanwhile."""
    queue = Queue.objects.select_for_update(no_key=True).get(pk=queue.pk)
    ahead = tracks.filter(pk__gte=queue.cursor)
    items = _missing(queue, ahead.exclude(_came_with_marks()), BATCH)
    if items:
        queue.cursor = items[0].track_id
    elif last := ahead.last():
        queue.cursor = last.pk + 1
    queue.save(update_fields=["cursor"])
    return items
