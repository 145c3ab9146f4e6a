"""Labelling's one job, and what it does when another part of Togaki reports a change."""

from collections.abc import Sequence
from typing import Any

from django.dispatch import receiver
from django.utils.translation import gettext_lazy as _

from annotator.corpus.publishing import tracks_published
from annotator.jobs.kinds import WorkerQueue, job_kind
from annotator.jobs.models import Job
from annotator.labelling import models, queues, ranking
from annotator.projects.models import Project
from annotator.projects.permissions import Can
from annotator.runs.models import Run
from annotator.runs.tasks import run_ready
from annotator.text.progress import Progress


@job_kind(ranking.KIND, title=_("Ranking candidates"), queue=WorkerQueue.SHORT, needs=Can.TRAIN)
def rank(job: Job, progress: Progress) -> dict[str, Any]:
    category = job.project.categories.filter(pk=job.parameters["category"]).first()
    return {"candidates": ranking.rank(category, progress) if category else 0}


@receiver(run_ready)
def rank_by_new_run(run: Run, **_: Any) -> None:
    if run.category and models.Queue.objects.filter(category=run.category).exists():
        ranking.start_ranking(run.category)


@receiver(tracks_published)
def queue_new_tracks(project: Project, track_ids: Sequence[int], **_: Any) -> None:
    queues.queue_again(project.pk, track_ids)
