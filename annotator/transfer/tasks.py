from typing import Any

from django.utils.translation import gettext_lazy as _

from annotator.jobs.kinds import Queue, job_kind
from annotator.jobs.models import Job
from annotator.projects.permissions import Can
from annotator.text.messages import InputError
from annotator.text.progress import Progress
from annotator.transfer import importing, removal
from annotator.transfer.models import Import


def _record(job: Job) -> Import:
    record = job.project.imports.filter(job=job).first()
    if record is None:
        raise InputError("This import has been deleted, or has gone on to another step.")
    return record


@job_kind("transfer.preview", title=_("Preview"), queue=Queue.SHORT, needs=Can.IMPORT)
def preview(job: Job, progress: Progress) -> dict[str, Any]:
    return importing.preview(_record(job), progress)


@job_kind("transfer.import", title=_("Import"), queue=Queue.SHORT, needs=Can.IMPORT)
def run_import(job: Job, progress: Progress) -> dict[str, Any]:
    importing.wait_for_earlier_imports(job, progress)
    return importing.run_import(_record(job), progress)


@job_kind("transfer.delete", title=_("Deleting an import"), queue=Queue.SHORT, needs=Can.IMPORT)
def delete(job: Job, progress: Progress) -> None:
    importing.wait_for_earlier_imports(job, progress)
    if record := job.project.imports.filter(job=job).first():
        removal.remove_import(record, progress)
