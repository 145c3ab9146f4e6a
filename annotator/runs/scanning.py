"""A scan: how it is cut into parts, and the work of each."""

import math
from collections.abc import Sequence
from operator import attrgetter

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.dispatch import Signal
from more_itertools import chunked

from annotator.corpus.locks import lock_tracks
from annotator.corpus.models import Track, tracks_for
from annotator.jobs.models import Job, State
from annotator.jobs.services import end_job, split_job
from annotator.names.proposing import Passage, propose_subjects
from annotator.runs.interface import model_app
from annotator.runs.models import Run, Scan, Suggestion
from annotator.runs.superseding import drop_superseded, superseded_scans
from annotator.text.messages import InputError
from annotator.text.progress import Progress, Stage

PART = "runs.scan_part"
# So many tracks go ahead of other work, so that editors soon have suggestions.
FIRST_TRACKS = 10
MOST_PARTS, LEAST_TRACKS_A_PART = 2000, 8
# How far along another scan's queue a part looks for its own tracks. It allows for as many workers.
PARTS_AHEAD = 64
_PLACE = ("track_id", "first_cue_id", "start_offset", "last_cue_id", "end_offset", "key")

# Sent with `run` and `suggestions`, in the transaction that stores them.
suggestions_stored = Signal()


def _unscanned(run: Run) -> Q:
    return Q(~Exists(run.scans.filter(track=OuterRef("pk"))))


def _queued_parts(job: Job) -> QuerySet[Job]:
    return job.project.jobs.filter(kind=PART, state=State.QUEUED).order_by("pk")


def split(job: Job, run: Run) -> None:
    tracks, wanted, coming = tracks_for(job.project, run.task), _unscanned(run), set[int]()
    if job.parameters["test_only"]:
        tracks = tracks.filter(programme__is_test=True)
    elif job.parameters.get("new_only"):
        parts = _queued_parts(job).filter(parameters__run=run.pk).exclude(parent=job)
        coming = {pk for part in parts.values_list("parameters", flat=True) for pk in part["tracks"]}
    else:
        wanted |= Q(Exists(superseded_scans(run).filter(track=OuterRef("pk"))))
    ids = [pk for pk in tracks.filter(wanted).values_list("pk", flat=True) if pk not in coming]
    size = model_app(run.task).tracks_a_task
    first = list(chunked(ids[:FIRST_TRACKS], size))
    rest = chunked(ids[FIRST_TRACKS:], max(size, LEAST_TRACKS_A_PART, math.ceil(len(ids) / MOST_PARTS)))
    split_job(job, PART, ({"run": run.pk, "tracks": some} for some in (*first, *rest)), quick=len(first))


def scan_part(job: Job, run: Run, progress: Progress) -> None:
    """Other categories' parts for the same tracks are done too, while each track's parse is at hand."""
    along = _parts_alike(job, run)
    batches = list(chunked(job.parameters["tracks"], model_app(run.task).tracks_a_task))
    for number, ids in enumerate(batches):
        stage = Stage(progress, 0, 1).piece(number, len(batches))
        _scan(run, ids, stage)
        for part, other in list(along.items()):
            try:
                _scan(other, ids, stage)
            except InputError:
                del along[part]  # It meets the fault again in its own turn, and its own job reports it.
    for part, other in along.items():
        # A track that was corrected meanwhile still needs that part.
        if not Track.objects.filter(_unscanned(other), pk__in=job.parameters["tracks"]).exists():
            end_job(part, State.FINISHED)


def _parts_alike(job: Job, run: Run) -> dict[Job, Run]:
    alike = {}
    scans = job.project.jobs.filter(kind="runs.scan", state=State.RUNNING).exclude(pk=job.parent_id or 0)
    for scan in scans if run.task.has_categories else ():
        ahead = _queued_parts(job).filter(parent=scan).values_list("pk", "parameters")[:PARTS_AHEAD]
        same = [pk for pk, parameters in ahead if parameters["tracks"] == job.parameters["tracks"]]
        for part in _queued_parts(job).filter(pk__in=same):
            alike[part] = job.project.runs.select_related("category").get(pk=part.parameters["run"])
    return alike


def _scan(run: Run, ids: Sequence[int], progress: Progress) -> None:
    progress.step(0, 1)
    unscanned = Track.objects.filter(_unscanned(run), project=run.project_id, pk__in=ids)
    tracks = list(unscanned)
    suggestions = list(model_app(run.task).suggest(run, tracks, progress)) if tracks else []
    if run.category and suggestions:
        subjects = propose_subjects([Passage(one, run.category.name, one.key) for one in suggestions])
        for suggestion, subject in zip(suggestions, subjects, strict=True):
            suggestion.subject = subject.as_json()
    with transaction.atomic():
        # Meanwhile a track may have been deleted, or scanned by a second job.
        lock_tracks(ids)
        drop_superseded(run, ids)
        still = set(unscanned.values_list("pk", flat=True)) & {track.pk for track in tracks}
        Scan.objects.bulk_create(Scan(run=run, track_id=track_id) for track_id in still)
        # A run that is back in use still has the suggestions that were decided.
        kept, place = set(run.suggestions.filter(track__in=still).values_list(*_PLACE)), attrgetter(*_PLACE)
        if new := [one for one in suggestions if one.track_id in still and place(one) not in kept]:
            suggestions_stored.send(Suggestion, run=run, suggestions=Suggestion.objects.bulk_create(new, 500))
