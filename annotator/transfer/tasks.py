from typing import Any

from django.dispatch import receiver
from django.utils.translation import gettext_lazy as _

from annotator.corpus.models import TrackKind
from annotator.jobs.kinds import WorkerQueue, job_kind
from annotator.jobs.models import ACTIVE, Job, State
from annotator.jobs.services import start_job
from annotator.jobs.workers import hour_passed
from annotator.projects.models import Project
from annotator.projects.permissions import Can
from annotator.text.messages import InputError
from annotator.text.progress import Progress
from annotator.transfer import forgetting, generated, importing, removal, undoing
from annotator.transfer.models import Import
from annotator.transfer.turns import wait_for_turn


def _record(job: Job) -> Import:
    record = job.project.imports.filter(job=job).first()
    if record is None:
        raise InputError("This import has been deleted, or has gone on to another step.")
    return record


@job_kind("transfer.preview", title=_("Preview"), queue=WorkerQueue.SHORT, needs=Can.IMPORT)
def preview(job: Job, progress: Progress) -> dict[str, Any]:
    return importing.preview(_record(job), progress)


@job_kind("transfer.import", title=_("Import"), queue=WorkerQueue.SHORT, needs=Can.IMPORT)
def run_import(job: Job, progress: Progress) -> dict[str, Any]:
    return importing.run_import(_record(job), progress)


@job_kind("media.transcribe", title=_("Transcribing"), queue=WorkerQueue.LONG, needs=Can.IMPORT)
def transcribe(job: Job, progress: Progress) -> dict[str, Any] | None:
    return generated.generate(job, TrackKind.SPEECH, progress)


@job_kind("media.describe", title=_("Describing the shots"), queue=WorkerQueue.LONG, needs=Can.IMPORT)
def describe(job: Job, progress: Progress) -> dict[str, Any] | None:
    return generated.generate(job, TrackKind.PICTURE, progress)


@job_kind("transfer.undo", title=_("Undoing an import's changes"), queue=WorkerQueue.SHORT, needs=Can.IMPORT)
def undo(job: Job, progress: Progress) -> None:
    wait_for_turn(job, progress)
    undoing.undo(_record(job), progress)


@job_kind("transfer.delete", title=_("Deleting an import"), queue=WorkerQueue.SHORT, needs=Can.IMPORT)
def delete(job: Job, progress: Progress) -> None:
    wait_for_turn(job, progress)
    if record := job.project.imports.filter(job=job).first():
        removal.hide_import(record, progress)


@job_kind("transfer.restore", title=_("Restoring an import"), queue=WorkerQueue.SHORT, needs=Can.IMPORT)
def restore(job: Job, progress: Progress) -> None:
    wait_for_turn(job, progress)
    removal.restore_import(_record(job), progress)


@job_kind("transfer.tidy", title=_("Removing what can no longer be undone"), queue=WorkerQueue.SHORT, needs=Can.IMPORT)
def tidy(job: Job, progress: Progress) -> None:
    wait_for_turn(job, progress)
    removal.tidy(job.project, progress)


@job_kind(
    "transfer.forget", title=_("Removing what can no longer be undone"), queue=WorkerQueue.SHORT, needs=Can.MANAGE
)
def forget(job: Job, progress: Progress) -> None:
    if forgetting.past_restoring().filter(pk=job.project_id).exists():
        forgetting.empty_project(job.project, progress)


@receiver(hour_passed)
def forget_projects(**_: Any) -> None:
    for project in forgetting.past_restoring():
        jobs = project.jobs.filter(kind="transfer.forget")
        if jobs.filter(state=State.FINISHED).exists():
            project.delete()
        elif not jobs.filter(state__in=ACTIVE).exists():
            start_job("transfer.forget", project, {}, by=None)


@receiver(hour_passed)
def start_tidying(**_: Any) -> None:
    for project in Project.objects.standing().exclude(
        jobs__in=Job.objects.filter(kind="transfer.tidy", state__in=ACTIVE)
    ):
        if any(rows.exists() for rows in removal.overdue(project)):
            start_job("transfer.tidy", project, {}, by=None)
