"""Batches as jobs, and the queue kept in step with scans."""

from collections.abc import Sequence
from typing import Any

from django.db.models import prefetch_related_objects
from django.dispatch import receiver
from django.utils.translation import gettext_lazy as _
from more_itertools import chunked

from annotator.jobs.kinds import WorkerQueue, job_kind
from annotator.jobs.models import Job
from annotator.projects.permissions import Can
from annotator.review import batches, overlaps
from annotator.review.models import Batch
from annotator.runs.models import Run, Suggestion
from annotator.runs.scanning import suggestions_stored
from annotator.text.progress import Progress


@job_kind("review.accept", title=_("Accepting in bulk"), queue=WorkerQueue.SHORT, needs=Can.REVIEW)
def accept(job: Job, progress: Progress) -> None:
    batches.fill(Batch.objects.get(pk=job.parameters["batch"]), job.parameters["last"], progress)


@job_kind("review.undo", title=_("Undoing a batch"), queue=WorkerQueue.SHORT, needs=Can.REVIEW)
def undo(job: Job, progress: Progress) -> None:
    batches.empty(Batch.objects.get(pk=job.parameters["batch"]), progress)


@receiver(suggestions_stored)
def queue_new_suggestions(run: Run, suggestions: Sequence[Suggestion], **kwargs: Any) -> None:
    for some in chunked(suggestions, overlaps.IDS_A_QUERY):
        if run.project.decisions.exists():
            prefetch_related_objects(some, *overlaps.CUES)
        overlaps.open_uncovered(some, run.category_id)
