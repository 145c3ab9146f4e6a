"""Training and scanning, as jobs."""

import shutil
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from django.db import transaction
from django.dispatch import Signal, receiver
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from annotator.corpus.models import tracks_for
from annotator.corpus.publishing import tracks_published
from annotator.jobs.kinds import WorkerQueue, job_kind
from annotator.jobs.memory import rare_collections
from annotator.jobs.models import Job
from annotator.projects.models import Project
from annotator.projects.permissions import Can
from annotator.runs import archives, scanning
from annotator.runs.interface import model_app
from annotator.runs.models import Run
from annotator.runs.promoting import deserves_promotion, rival_of
from annotator.runs.services import promote_run, start_scan
from annotator.text.messages import Message
from annotator.text.progress import Progress, Stage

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
    work, why = archives.work_folder(run), None
    if not run.ready_at:
        folder, checkpoints = work / "model", work / "checkpoints"
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        checkpoints.mkdir(exist_ok=True)
        run.data, run.scores = model_app(run.task).train(run, folder, checkpoints, progress)
        progress.step(1, 1)
        archives.pack(run, folder)
        promote, why = _judge(run, progress) if job.parameters["promote"] else (False, None)
        _make_ready(run, promote)
    shutil.rmtree(work, ignore_errors=True)
    return _result(run, why)


def _judge(run: Run, progress: Progress) -> tuple[bool, Message | None]:
    """Again, if another run is promoted meanwhile."""
    while True:
        rival = rival_of(run)
        verdict = deserves_promotion(run, rival, Stage(progress, 1, 1))
        if rival_of(run) == rival:
            return verdict


def _result(run: Run, note: Message | None) -> dict[str, Any]:
    """The run's page shows the note."""
    return {"run": run.pk} | ({"note": asdict(note)} if note else {})


@job_kind("runs.check", title=_("Checking an uploaded run"), queue=WorkerQueue.SHORT, needs=Can.TRAIN)
def check(job: Job, progress: Progress) -> dict[str, Any]:
    run = _run(job)
    model_app(run.task).check_folder(archives.folder_of(run))
    _make_ready(run, promote=rival_of(run) is None)
    other_rules = Message(
        "This run was trained with other rules for its category. It keeps those, and adds this project's key terms, "
        "so its suggestions can differ from those in the project that trained it."
    )
    return _result(run, other_rules if job.parameters.get("other_rules") else None)


@job_kind("runs.scan", title=_("Scan"), queue=WorkerQueue.LONG, needs=Can.TRAIN)
def scan(job: Job, progress: Progress) -> dict[str, Any]:
    run = _run(job)
    scanning.split(job, run)
    return {"run": run.pk}


@job_kind(scanning.PART, title=_("Scan"), queue=WorkerQueue.LONG, needs=Can.TRAIN)
def scan_part(job: Job, progress: Progress) -> None:
    with rare_collections():
        scanning.scan_part(job, _run(job), progress)


@receiver(tracks_published)
def scan_new_tracks(project: Project, track_ids: Sequence[int], **_: Any) -> None:
    for run in project.runs.promoted():
        if tracks_for(project, run.task).filter(pk__in=track_ids).exists():
            start_scan(run, new_only=True, by=None)
