"""Fills the queues with items, a few at a time, as annotators come to need them."""

import random
from collections.abc import Collection, Iterator, Sequence

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from annotator.corpus.models import Category, Cue, Programme, Segment
from annotator.corpus.segments import segment_of_sentences, sentences_of
from annotator.labelling import queries
from annotator.labelling.models import Assignment, Description, Intake, Item, Mark, Origin, Queue, Teamwork, Turn
from annotator.labelling.settled import finished_programmes
from annotator.labelling.sign_offs import unfinished_categories
from annotator.projects.models import Project, Task
from annotator.runs.interface import segment_app

BATCH = 200


def lock(project: Project | int) -> Queue:
    """The project's main queue, held until the transaction ends.

    Whatever changes labels, items or turns takes this first, so PostgreSQL orders them as SQLite's write lock does.
    """
    project_id = project if isinstance(project, int) else project.pk
    while (queue := queries.locked_main_queue(project_id)) is None:
        Queue.objects.get_or_create(project_id=project_id, category=None)
    return queue


def queue_of(category: Category) -> Queue:
    return Queue.objects.get_or_create(project_id=category.project_id, category=category)[0]


def teamwork_of(project_id: int) -> Teamwork:
    return Teamwork.objects.filter(project=project_id).first() or Teamwork(project_id=project_id)


def hints_hidden(programme: Programme) -> bool:
    """Test data gets no hints or drafts by default, or its labels would come to resemble the model's."""
    return programme.is_test and not teamwork_of(programme.project_id).hints_on_test_data


def people_wanted(item: Item, teamwork: Teamwork) -> int:
    # 61 is prime to 100, so the share is exact in any hundred consecutive ids, and evenly spread among them.
    shared = (item.cue_id or item.programme_id) * 61 % 100 < teamwork.overlap_percent
    return teamwork.overlap_people if shared else 1


def take_in(queue: Queue, project: Project) -> bool:
    """Add the main queue's next few items, and say whether there were any. Needs the lock."""
    ahead = project.programmes.filter(pk__gte=queue.cursor)
    imported = Mark.objects.filter(programme=OuterRef("pk"), origin=Origin.IMPORTED)
    items = _missing(queue, project, ahead.exclude(Exists(imported)) if project.task == Task.SEGMENTS else ahead, BATCH)
    if items:
        queue.cursor = items[-1].programme_id
    elif last := ahead.last():
        queue.cursor = last.pk + 1
    queue.save(update_fields=["cursor"])
    if not items and project.task == Task.SEGMENTS:
        # Programmes that came with marks may need no more, so they are offered last.
        items = _missing(queue, project, project.programmes.all(), 1)
    _store(queue, items)
    return bool(items)


def take_in_programmes(queue: Queue, project: Project, programme_ids: Collection[int]) -> None:
    """Add all the items of some programmes ahead of their turn. Needs the lock."""
    _store(queue, _missing(queue, project, project.programmes.filter(pk__in=programme_ids), None))


def take_in_one(queue: Queue, programme: Programme, cue: Cue | None) -> Item | None:
    """Add a caption or a programme ahead of its turn, unless it is done. Needs the lock."""
    if cue.descriptions.exists() if cue else not unfinished_categories(programme).exists():
        return None
    item = Item(queue=queue, programme=programme, cue=cue)
    _store(queue, [item])
    return item


def _missing(queue: Queue, project: Project, programmes: QuerySet[Programme], limit: int | None) -> list[Item]:
    """Unsaved items for what is still to do in these programmes, and has none."""
    if project.task == Task.SEGMENTS:
        unread = programmes.filter(~Exists(Item.objects.filter(programme=OuterRef("pk"), cue=None)), signed_off_at=None)
        return [Item(queue=queue, programme_id=pk) for pk in unread.values_list("pk", flat=True)[:limit]]
    cues = Cue.objects.filter(
        ~Exists(Description.objects.filter(cue=OuterRef("pk"))),
        ~Exists(Item.objects.filter(cue=OuterRef("pk"))),
        programme__in=programmes,
    )
    rows = cues.exclude(text="").values_list("programme", "pk")[:limit]
    return [Item(queue=queue, programme_id=programme_id, cue_id=cue_id) for programme_id, cue_id in rows]


def _store(queue: Queue, items: Sequence[Item]) -> None:
    if not items:
        return
    teamwork = teamwork_of(queue.project_id)
    assignments = Assignment.objects.filter(programme__in={item.programme_id for item in items})
    assigned = set(assignments.values_list("programme", flat=True))
    for item in items:
        item.wanted = item.vacancies = people_wanted(item, teamwork)
        item.is_assigned = item.programme_id in assigned
    Item.objects.bulk_create(items)


def unmarked_candidates(category: Category, programme: Programme) -> Iterator[Mark]:
    """The passages that the classifier would ask about and nobody has marked, as unsaved marks with no label."""
    sentences = sentences_of(programme)
    marks = list(Mark.objects.filter(programme=programme, category=category).select_related("first_cue", "last_cue"))
    marked = [any(mark.overlaps(sentence) for mark in marks) for sentence in sentences]
    if all(marked):
        return
    for first, last, key in segment_app().candidates(category, [sentence.text for sentence in sentences]):
        if not any(marked[first : last + 1]):
            yield Mark(**segment_of_sentences(sentences[first : last + 1]), category=category, key=key[:200])


def take_in_candidates(category: Category, enough: int) -> int:
    """Search programmes until they have given enough candidates. Parsing is slow, so do not hold the lock for this."""
    queue, found = queue_of(category), 0
    finished = Exists(finished_programmes(category).filter(pk=OuterRef("pk")))
    unsearched = category.project.programmes.filter(~finished, is_test=False).exclude(intakes__queue=queue)
    while found < enough and (programmes := list(unsearched[:20])):
        for programme in programmes:
            found += _store_candidates(queue, programme, list(unmarked_candidates(category, programme)))
            if found >= enough:
                break
    return found


@transaction.atomic
def _store_candidates(queue: Queue, programme: Programme, candidates: Sequence[Mark]) -> int:
    lock(queue.project_id)
    still_there = Programme.objects.filter(pk=programme.pk).exists()
    if not still_there or not Intake.objects.get_or_create(queue=queue, programme=programme)[1]:
        return 0
    known = set(queue.items.filter(programme=programme).values_list("cue", "start_offset"))
    items = [
        Item(
            queue=queue,
            programme=programme,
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
    return Mark(
        programme_id=item.programme_id,
        first_cue=item.cue,
        start_offset=item.start_offset,
        last_cue=item.last_cue,
        end_offset=item.end_offset,
        text=item.text,
        start=item.cue.start,
        end=item.last_cue.end,
    )


@transaction.atomic
def queue_again(project: Project | int, programme_ids: Collection[int]) -> None:
    """Have the queues look afresh at programmes that are new, or whose text or labels changed. No work per cue."""
    queue = lock(project)
    Queue.objects.filter(pk=queue.pk).update(cursor=min([queue.cursor, *programme_ids]))
    intakes = Intake.objects.filter(queue__project=queue.project_id)
    if searched := set(intakes.values_list("programme", flat=True)).intersection(programme_ids):
        intakes.filter(programme__in=searched).delete()
        untouched = ~Exists(Turn.objects.filter(item=OuterRef("pk")))
        Item.objects.filter(untouched, programme__in=searched, last_cue__isnull=False).delete()
