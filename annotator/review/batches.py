"""Accepting everything above a score, and taking that back. Jobs do both in short transactions."""

from dataclasses import asdict

from django.db import transaction
from django.db.models import Max
from django.urls import reverse
from django.utils import timezone

from annotator.accounts.models import User
from annotator.corpus.locks import lock_tracks
from annotator.jobs.models import Job
from annotator.jobs.pacing import Pacer
from annotator.jobs.services import start_job
from annotator.projects.audit import audit
from annotator.projects.permissions import Can, require
from annotator.review import naming, overlaps
from annotator.review.entries import store_entries
from annotator.review.models import Batch, Decision, Verdict
from annotator.review.precision import estimates
from annotator.review.services import decision_on, entry_of, remove
from annotator.runs.models import Run, Suggestion
from annotator.text.messages import InputError
from annotator.text.progress import Progress

ROWS_A_TRANSACTION = 50


def _start(kind: str, batch: Batch, by: User | None, **parameters: int) -> Job:
    run = batch.run
    link = f"{reverse('review:bulk', args=[run.project_id])}?run={run.pk}"
    return start_job(kind, run.project, {"batch": batch.pk, **parameters}, by=by, subject=f"#{run.number}", link=link)


def accept_above(run: Run, min_score: float, *, by: User | None) -> Batch:
    """Start accepting the run's waiting suggestions that score at least this. Later scans add nothing to the batch."""
    require(by, Can.REVIEW, run.project)
    expected = estimates(run, [min_score])[0]
    if not expected.waiting:
        raise InputError("No waiting suggestion scores %(score)s or more.", score=min_score)
    with transaction.atomic():
        batch = Batch.objects.create(run=run, min_score=min_score, expected=asdict(expected), by=by)
        batch.job = _start("review.accept", batch, by, last=run.waiting.aggregate(last=Max("pk"))["last"] or 0)
        batch.save(update_fields=["job"])
        audit(run.project, by, "Accepted all of run %(number)s from %(score)s up", number=run.number, score=min_score)
    return batch


@transaction.atomic
def undo_batch(batch: Batch, *, by: User | None) -> None:
    """Start removing the batch's entries and queueing their suggestions again. One that is still running stops."""
    run = batch.run
    require(by, Can.REVIEW, run.project)
    if not Batch.objects.filter(pk=batch.pk, undone_at=None).update(undone_at=timezone.now()):
        raise InputError("This batch has already been undone.")
    batch.refresh_from_db()
    batch.job = _start("review.undo", batch, by)
    batch.save(update_fields=["job"])
    audit(run.project, by, "Undid accepting run %(number)s from %(score)s up", number=run.number, score=batch.min_score)


def _accept_some(batch: Batch, rows: list[tuple[int, int]]) -> bool:
    """Accept those of these (suggestion, track) that still wait. False once the batch has been undone."""
    run = batch.run
    batch = Batch.objects.select_for_update(no_key=True).get(pk=batch.pk)
    if batch.undone_at:
        return False
    lock_tracks(track_id for _, track_id in rows)
    still = run.suggestions.filter(waiting__in=[pk for pk, _ in rows], track__published=True).select_related(
        *overlaps.CUES
    )
    suggestions: list[Suggestion] = list(still.defer("evidence").order_by("-score"))
    doubles = overlaps.overlapping_in(suggestions, run.category_id)
    suggestions = sorted((one for one in suggestions if one.pk not in doubles), key=lambda one: one.pk)
    decisions = Decision.objects.bulk_create(
        decision_on(suggestion, Verdict.ACCEPT, batch.by, batch=batch) for suggestion in suggestions
    )
    entries = [entry_of(decision, one.wording) for decision, one in zip(decisions, suggestions, strict=True)]
    if run.category:
        naming.name_entries(entries, run.category, naming.subjects_of(suggestions, run.category))
    store_entries([entry for entry in entries if entry.wording])
    overlaps.close(decisions, run.category_id)
    batch.count += len(decisions)
    batch.save(update_fields=["count"])
    return True


def fill(batch: Batch, last: int, progress: Progress) -> None:
    waiting = batch.run.waiting.filter(score__gte=batch.min_score, pk__lte=last).order_by("pk")
    done, reached, pacer = 0, 0, Pacer()
    while rows := list(waiting.filter(pk__gt=reached).values_list("pk", "track")[:ROWS_A_TRANSACTION]):
        progress.step(done, batch.expected["waiting"])
        if category := batch.run.category:  # For old suggestions this is too slow to be left to the transaction.
            old = batch.run.suggestions.filter(pk__in=[pk for pk, _ in rows], subject__isnull=True)
            naming.subjects_of(list(old.defer("evidence")), category)
        with pacer.turn():
            if not _accept_some(batch, rows):
                return
        done, reached = done + len(rows), rows[-1][0]


def _undo_some(batch: Batch, rows: list[tuple[int, int]]) -> None:
    """Undo those of these (decision, track) that an editor has not corrected or undone in the meantime."""
    lock_tracks(track_id for _, track_id in rows)
    if still := list(batch.decisions.filter(pk__in=[pk for pk, _ in rows]).select_related(*overlaps.CUES)):
        remove(still)


def empty(batch: Batch, progress: Progress) -> None:
    done, pacer = 0, Pacer()
    while rows := list(batch.decisions.values_list("pk", "track")[:ROWS_A_TRANSACTION]):
        progress.step(done, batch.count)
        with pacer.turn():
            _undo_some(batch, rows)
        done += len(rows)
