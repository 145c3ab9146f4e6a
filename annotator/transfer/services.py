import time
import uuid
from collections.abc import Iterable, Mapping
from datetime import timedelta

from django.core.files import File
from django.core.files.base import ContentFile
from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from annotator.accounts.models import User
from annotator.corpus.models import Programme
from annotator.formats import limits
from annotator.jobs.models import ACTIVE, Job, State
from annotator.jobs.running import run_job
from annotator.jobs.services import start_job
from annotator.projects.audit import audit
from annotator.projects.models import Project
from annotator.projects.permissions import Can, require
from annotator.text.messages import InputError, Message
from annotator.text.progress import SILENT, Progress
from annotator.transfer import tasks  # noqa: F401  (It registers the kinds of job.)
from annotator.transfer.models import Import, Upload
from annotator.transfer.removal import delete_uploads
from annotator.transfer.uploads import base_name

__all__ = ["confirm_import", "delete_import", "import_files", "start_import"]

UNCONFIRMED_DAYS = 7


def start_import(
    project: Project, files: Iterable[File], *, preview: bool = False, fully_marked: bool = False, by: User | None
) -> Import:
    """Keep the files, and queue their import or else a preview, which `confirm_import` follows."""
    require(by, Can.IMPORT, project)
    _forget_old_previews(project)
    uploads: list[Upload] = []
    try:
        for file in files:
            name = base_name(file.name or "").replace("\0", "").encode(errors="replace").decode()[-300:] or "_"
            limits.check_size(name, file.size, limits.UNPACKED_BYTES)
            uploads.append(upload := Upload(name=name, size=file.size))
            upload.file.save(uuid.uuid4().hex, file, save=False)
        if not uploads:
            raise InputError("Choose at least one file.")
        with transaction.atomic():
            name = uploads[0].name[:180] + (f" +{len(uploads) - 1}" if len(uploads) > 1 else "")
            record = project.imports.create(name=name, fully_marked=fully_marked, created_by=by)
            for upload in uploads:
                upload.import_record = record
            Upload.objects.bulk_create(uploads)
            _take_step(record, Import.Step.PREVIEW if preview else Import.Step.IMPORT, by)
    except BaseException:
        for upload in uploads:
            upload.file.delete(save=False)
        raise
    return record


@transaction.atomic
def confirm_import(record: Import, *, by: User | None) -> Import:
    """Import what a preview showed. Asking twice imports once."""
    require(by, Can.IMPORT, record.project)
    record = Import.objects.select_for_update().get(pk=record.pk)
    if record.step == Import.Step.IMPORT:
        return record
    if record.state != "previewed":
        raise InputError("Wait until the preview is ready.")
    record.summary = {}
    _take_step(record, Import.Step.IMPORT, by)
    return record


@transaction.atomic
def delete_import(record: Import, *, by: User | None) -> Job | None:
    """Hide its programmes now, and queue their removal. Corrections and details that it brought stay as they are."""
    require(by, Can.IMPORT, record.project)
    record = Import.objects.select_for_update().get(pk=record.pk)
    if record.state == "deleting":
        return record.job
    if record.job and record.job.state in ACTIVE:
        raise InputError("The import is still at work. Cancel it first.")
    if record.step == Import.Step.PREVIEW:
        delete_uploads(record)
        record.delete()
        return None
    Programme.objects.filter(pk__in=record.sources.values("programme")).update(published=False)
    audit(record.project, by, "Deleted the import %(name)s", name=record.name)
    _take_step(record, Import.Step.DELETE, by)
    return record.job


def import_files(
    project: Project, files: Mapping[str, bytes], *, fully_marked: bool = False, by: User | None = None
) -> Import:
    """Import files, given by name and content, before returning. `reports` and `summary` tell how each fared."""
    given = [ContentFile(data, name) for name, data in files.items()]
    return finish_import(start_import(project, given, fully_marked=fully_marked, by=by))


def finish_import(record: Import, echo: Progress = SILENT) -> Import:
    """Do the import's job here, or wait for the worker that was quicker to take it."""
    job = record.job
    while job and job.is_active:
        if not run_job(job.pk, echo):
            time.sleep(0.2)
        job.refresh_from_db()
    if job and job.state != State.FINISHED:
        message = Message(**job.error) if job.error else Message("The import was cancelled.")
        raise InputError(message.template, file=message.file, line=message.line, **message.values)
    record.refresh_from_db()
    return record


def _take_step(record: Import, step: Import.Step, by: User | None) -> None:
    link = (
        reverse("transfer:imports", args=[record.project_id])
        if step == Import.Step.DELETE
        else record.get_absolute_url()
    )
    record.step = step
    record.job = start_job(
        f"transfer.{step.value}", record.project, {"import": record.pk}, by=by, subject=record.name, link=link
    )
    record.save()


def _forget_old_previews(project: Project) -> None:
    long_ago = timezone.now() - timedelta(days=UNCONFIRMED_DAYS)
    for record in project.imports.filter(step=Import.Step.PREVIEW, created_at__lt=long_ago).exclude(
        job__state__in=ACTIVE
    ):
        delete_import(record, by=None)
