"""Training and scanning, as jobs."""

import shutil
from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.dispatch import Signal, receiver
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from more_itertools import chunked

from annotator.corpus.storing import programmes_published
from annotator.jobs.kinds import WorkerQueue, job_kind
from annotator.jobs.models import Job
from annotator.jobs.services import split_job
from annotator.projects.models import Project
from annotator.projects.permissions import Can
from annotator.runs import archives
from annotator.runs.interface import model_app
from annotator.runs.models import Run, Scan, Suggestion
from annotator.runs.services import promote_run, start_scan
from annotator.text.progress import Progress

# Sent with `run` and `suggestions`, in the transaction that stores them.
suggestions_stored = Signal()
# Sent with `run`, in the transaction that makes it ready.
run_ready = Signal()


def _run(job: Job) -> Run:
    return job.project.runs.select_related("category").get(pk=job.parameters["run"])


@transaction.atomic
def _make_ready(run: Run, promote: bool) -> None:
    run.ready_at = timezone.now()
    run.save(update_fields=["data", "scores", "ready_at"])
    run_ready.send(Run, run=run)
    if promote:
        promote_run(run, by=None)


@job_kind("runs.train", title=_("Training"), queue=WorkerQueue.LONG, needs=Can.TRAIN)
def train(job: Job, progress: Progress) -> dict[str, Any]:
    run = _run(job)
    work = archives.work_folder(run)
    if not run.ready_at:
        folder, checkpoints = work / "model", work / "checkpoints"
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        checkpoints.mkdir(exist_ok=True)
        run.data, run.scores = model_app(job.project).train(run, folder, checkpoints, progress)
        progress.step(1, 1)
        archives.pack(run, folder)
        _make_ready(run, job.parameters["promote"])
    shutil.rmtree(work, ignore_errors=True)
    return {"run": run.pk}


@job_kind("runs.check", title=_("Checking an uploaded run"), queue=WorkerQueue.SHORT, needs=Can.TRAIN)
def check(job: Job, progress: Progress) -> dict[str, Any]:
    run = _run(job)
    model_app(job.project).check_folder(archives.folder_of(run))
    _make_ready(run, promote=not job.project.runs.promoted().filter(category=run.category).exists())
    return {"run": run.pk}


@job_kind("runs.scan", title=_("Scan"), queue=WorkerQueue.LONG, needs=Can.TRAIN)
def scan(job: Job, progress: Progress) -> dict[str, Any]:
    run = _run(job)
    programmes = job.project.programmes.exclude(pk__in=run.scans.values("programme"))
    if job.parameters["test_only"]:
        programmes = programmes.filter(is_test=True)
    ids, size = list(programmes.values_list("pk", flat=True)), model_app(job.project).programmes_a_task
    parts = ({"run": run.pk, "programmes": some} for some in chunked(ids, size))
    split_job(job, "runs.scan_part", parts)
    return {"run": run.pk}


@job_kind("runs.scan_part", title=_("Scan"), queue=WorkerQueue.LONG, needs=Can.TRAIN)
def scan_part(job: Job, progress: Progress) -> None:
    run = _run(job)
    unscanned = job.project.programmes.filter(pk__in=job.parameters["programmes"]).exclude(scans__run=run)
    programmes = list(unscanned)
    if not programmes:
        return
    suggestions = list(model_app(job.project).suggest(run, programmes, progress))
    with transaction.atomic():
        # Meanwhile a programme may have been deleted, or scanned by a second job.
        list(job.project.programmes.filter(pk__in=job.parameters["programmes"]).select_for_update(no_key=True))
        still = set(unscanned.values_list("pk", flat=True)) & {programme.pk for programme in programmes}
        Scan.objects.bulk_create(Scan(run=run, programme_id=programme_id) for programme_id in still)
        stored = Suggestion.objects.bulk_create((one for one in suggestions if one.programme_id in still), 500)
        suggestions_stored.send(Suggestion, run=run, suggestions=stored)


@receiver(programmes_published)
def scan_new_programmes(project: Project, programme_ids: Sequence[int], **_: Any) -> None:
    for run in project.runs.promoted():
        start_scan(run, by=None)
