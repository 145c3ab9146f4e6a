"""Orders quick mode's candidates by how much the latest run would learn from them. A worker does the work."""

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from more_itertools import chunked

from annotator.corpus.locks import lock_tracks
from annotator.corpus.models import Category
from annotator.jobs.models import ACTIVE, State
from annotator.jobs.services import start_job
from annotator.labelling import queues
from annotator.labelling.models import Item, Label, Origin, Queue
from annotator.labelling.settled import finished_tracks
from annotator.runs.interface import segment_app
from annotator.runs.models import Run
from annotator.text.progress import Progress

KIND = "labelling.rank"
POOL = 2000
STEP = 200
# About a minute's search, after which other jobs get their turn. Whoever still waits for a passage starts another.
CUES_A_JOB = 200_000
# Only the best part of the pool is put first. When annotators have used it up, more programmes join the pool.
SERVED = 300
RETRAIN_AFTER = 20


def latest_run(category: Category) -> Run | None:
    return Run.objects.ready().filter(category=category).first()


def is_stale(category: Category) -> bool:
    """Whether there is a newer run than the one that ranked, or the part that it put first is used up."""
    run, queue = latest_run(category), queues.queue_of(category)
    if run is None or queue.ranked_by_id != run.pk:
        return run is not None
    first = _free(queue).filter(is_assigned__in=[False]).order_by("rank").first()
    return first is not None and first.rank >= 0


def start_ranking(category: Category, *, awaited: bool = False) -> None:
    """`awaited` says that an annotator has nothing to do until it finds more."""
    jobs = category.project.jobs.filter(kind=KIND, parameters={"category": category.pk})
    last, run = jobs.first(), latest_run(category)
    # A run that could not rank would fail again at every item.
    gave_up = last and last.state in (State.FAILED, State.CANCELLED) and not (run and run.created_at > last.created_at)
    if (awaited or not gave_up) and not (last and last.state in ACTIVE):
        start_job(KIND, category.project, {"category": category.pk}, by=None, subject=category.name)


def _free(queue: Queue) -> QuerySet[Item]:
    assert queue.category
    items = queue.items.filter(vacancies__gt=0, track__programme__is_test=False, track__published=True)
    return items.filter(~Exists(finished_tracks(queue.category).filter(pk=OuterRef("track"))))


def rank(category: Category, progress: Progress) -> int:
    """Fill the pool and rank it. Returns its size."""
    queue = queues.queue_of(category)
    missing = POOL - _free(queue).count()
    for found in queues.search_tracks(category, CUES_A_JOB, strictly=False):
        if (missing := missing - found) <= 0:
            break
        progress.step(POOL - missing, 2 * POOL)
    pool = list(_free(queue).order_by("is_assigned", "pk").values_list("pk", "text", "key", "is_assigned")[:POOL])
    if (run := latest_run(category)) is None:
        return len(pool)
    worth: list[float] = []
    for batch in chunked(pool, STEP):
        segments = [(text.split("\n"), key) for _, text, key, _ in batch]
        worth += [guess.informativeness for guess in segment_app().guess(run, segments)]
        progress.step(len(pool) + len(worth), 2 * len(pool))
    best = sorted(range(len(pool)), key=lambda index: (pool[index][3], -worth[index]))[:SERVED]
    with transaction.atomic():
        lock_tracks(queue.items.filter(Q(rank__lt=0) | Q(pk__in=[pool[at][0] for at in best])).values("track"))
        queue.items.filter(rank__lt=0).update(rank=1)
        Item.objects.bulk_update([Item(pk=pool[at][0], rank=place - SERVED) for place, at in enumerate(best)], ["rank"])
        Queue.objects.filter(pk=queue.pk).update(ranked_by=run)
    return len(pool)


def labels_since_training(category: Category) -> int:
    marks = category.marks.filter(track__programme__is_test=False, track__published=True, origin=Origin.ANNOTATED)
    runs = Run.objects.filter(
        Q(ready_at__isnull=False) | Q(job__state__in=ACTIVE), category=category, is_uploaded=False
    )
    if run := runs.first():
        marks = marks.filter(updated_at__gt=run.created_at)
    return marks.exclude(label=Label.UNSURE).count()
