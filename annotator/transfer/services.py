"""Starting an import, and each later step with it."""

import re
import time
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from itertools import repeat
from typing import Any, NamedTuple
from uuid import UUID

from django.core.files import File
from django.core.files.base import ContentFile
from django.db import transaction
from django.db.models import F, QuerySet, Sum
from django.urls import reverse
from django.utils import timezone
from more_itertools import chunked

from annotator.accounts.models import User
from annotator.corpus.models import Programme, Track, TrackKind
from annotator.corpus.publishing import hide_tracks
from annotator.formats import limits
from annotator.jobs.models import ACTIVE, Job, State
from annotator.jobs.running import run_job
from annotator.jobs.services import start_job
from annotator.media import places
from annotator.media.pieces import Placed, take_uploads
from annotator.projects.audit import audit
from annotator.projects.models import UNDO_DAYS, Project, Task
from annotator.projects.permissions import Can, require
from annotator.text.messages import InputError, Message, gettext_noop
from annotator.text.progress import SILENT, Progress
from annotator.transfer import tasks  # noqa: F401  (It registers the kinds of job.)
from annotator.transfer.batches import TRACKS_A_QUERY, holding
from annotator.transfer.models import Import, Source, Upload
from annotator.transfer.removal import PEOPLES, delete_uploads, tracks_of, work_held, work_on
from annotator.transfer.undoing import check_undoable
from annotator.transfer.uploads import store_uploads

QUICK_BYTES = 500_000


class InFolder(NamedTuple):
    """A file, and the folder that it is in. Tables tell files of one name apart by that."""

    file: File
    folder: str


class Outdated(InputError):
    """What a page or a warning said is no longer so."""


def in_folders(files: Sequence[File], folders: Sequence[str]) -> list[File]:
    """Browsers and Django drop the folders from an upload's name, so a request sends them apart, or not at all."""
    if folders and len(folders) != len(files):
        raise InputError("Give one folder for each file.")
    return [File(file, f"{folder}/{file.name}") for file, folder in zip(files, folders or repeat(""), strict=False)]


def _path(name: str) -> str:
    text = unicodedata.normalize("NFC", name.replace("\0", "").encode(errors="replace").decode())
    return "/".join(step for step in re.split(r"[/\\]", text) if step not in ("", ".", ".."))[-300:]


def _with_upload(given: File | InFolder | Placed) -> tuple[Upload, File | Placed]:
    file = given.file if isinstance(given, InFolder) else given
    return Upload(name=_path(file.name or "") or "_", folder=_path(getattr(given, "folder", ""))), file


def start_import(
    project: Project,
    files: Iterable[File | InFolder | Placed],
    *,
    preview: bool = False,
    fully_marked: bool = False,
    corrects: Programme | None = None,
    kind: str = "",
    in_pieces: Sequence[UUID] = (),
    by: User | None,
) -> Import:
    """Keep the files, and queue their import or else a preview, which `confirm_import` follows.

    `corrects` is the programme whose text the one caption file replaces, however different they are. `kind` is
    that of the tracks that caption files become, where their language would say otherwise. `in_pieces` are the ids of
    media files that have come so.
    """
    require(by, Can.IMPORT, project)
    if kind == TrackKind.PICTURE and Task.DESCRIPTIONS not in project.tasks:
        raise InputError("The file holds captions to describe, but this project is for segments.")
    uploads, taken = list[Upload](), list[Placed]()
    try:
        store_uploads(map(_with_upload, files), uploads)
        with transaction.atomic():
            if in_pieces and by:
                store_uploads(map(_with_upload, taken := take_uploads(project, in_pieces, by=by)), uploads)
            if not uploads:
                raise InputError("Choose at least one file.")
            name = uploads[0].name[-180:] + (f" +{len(uploads) - 1}" if len(uploads) > 1 else "")
            chosen = {"": corrects.pk} if corrects else {}
            record = project.imports.create(
                name=name[:200], created_by=by, fully_marked=fully_marked, corrects=chosen, track_kind=kind
            )
            for upload in uploads:
                upload.import_record = record
            Upload.objects.bulk_create(uploads, 500)
            _take_step(record, Import.Step.PREVIEW if preview else Import.Step.IMPORT, by)
    except BaseException:
        places.delete(*{upload.place or upload.file.name or "" for upload in uploads} - {each.place for each in taken})
        raise
    return record


@transaction.atomic
def start_cleaning(
    project: Project, programme: Programme | None = None, *, preview: bool = False, by: User | None
) -> Import:
    """Clean a programme's raw text again, or every programme's, as a correction that keeps all work."""
    require(by, Can.IMPORT, project)
    name, subject = (programme.title, programme.pk) if programme else (project.name, None)
    return _start(project, name, preview, by, kind=Import.Kind.CLEANING, subject=subject)


@transaction.atomic
def start_merge(track: Track, corrects: Programme, *, preview: bool = False, by: User | None) -> Import:
    """Say that a track corrects another programme's, which takes its text and work. It then leaves the project."""
    require(by, Can.IMPORT, track.project)
    if track.programme == corrects or track.project_id != corrects.project_id:
        raise InputError("Choose another programme of this project.")
    fields = {"kind": Import.Kind.MERGE, "subject": track.pk, "corrects": {"": corrects.pk}}
    return _start(track.project, f"{track.programme.title[:90]} → {corrects.title[:90]}", preview, by, **fields)


@transaction.atomic
def start_edit(track: Track, edits: Mapping[int, Sequence[str]], *, by: User | None) -> Import:
    """Correct a model's text. `edits` gives for a cue's id its text as it was seen, and as it should be."""
    require(by, Can.IMPORT, track.project)
    if not track.made_by:
        raise InputError("This text came from a file. Correct the file, and import it again.")
    cleaned = {
        pk: [before, limits.check_length("", None, " ".join(text.split()))] for pk, (before, text) in edits.items()
    }
    return _start(
        track.project, track.programme.title, False, by, kind=Import.Kind.EDIT, subject=track.pk, edits=cleaned
    )


def _start(project: Project, name: str, preview: bool, by: User | None, **fields: Any) -> Import:
    record = project.imports.create(name=name[:200], created_by=by, **fields)
    return _take_step(record, Import.Step.PREVIEW if preview else Import.Step.IMPORT, by)


def _locked(record: Import, by: User | None) -> Import:
    require(by, Can.IMPORT, record.project)
    if (current := Import.objects.select_for_update().filter(pk=record.pk).first()) is None:
        raise InputError("This import has been deleted, or has gone on to another step.")
    return current


def _require_idle(record: Import) -> None:
    if record.job and record.job.state in ACTIVE:
        raise InputError("The import is still at work. Cancel it first.")


@transaction.atomic
def choose_correction(record: Import, file: str, programme: Programme, *, by: User | None) -> Import:
    """Say that a file of a preview corrects a programme, and preview again."""
    record = _locked(record, by)
    if record.state != "previewed" or not record.reports.filter(name=file).exists():
        raise InputError("This import has been deleted, or has gone on to another step.")
    record.corrects[file] = programme.pk
    return _take_step(record, Import.Step.PREVIEW, by)


@transaction.atomic
def confirm_import(record: Import, *, seen: str | None = None, by: User | None) -> Import:
    """Import what a preview showed, unless that no longer holds: then it is a preview again. Asking twice imports once.

    `seen` is the `foreseen` of the page from which it was asked.
    """
    record = _locked(record, by)
    if record.step != Import.Step.PREVIEW:
        return record
    if record.state != "previewed":
        raise InputError("Wait until the preview is ready.")
    if seen not in (None, record.foreseen):
        raise Outdated(gettext_noop("The preview has changed since this page was opened. Check it again."))
    record.summary = {}
    return _take_step(record, Import.Step.IMPORT, by)


@transaction.atomic
def discard_preview(record: Import, *, by: User | None) -> None:
    record = _locked(record, by)
    if record.step != Import.Step.PREVIEW:
        raise Outdated(gettext_noop("This preview has been imported meanwhile, so it was not discarded."))
    _require_idle(record)
    delete_uploads(record)
    record.delete()


@transaction.atomic
def delete_import(record: Import, *, seen: Mapping[str, int] | None = None, by: User | None) -> Job | None:
    """Hide its programmes now, and queue the rest. Its corrections stay; `undo_import` takes those back.

    `seen` is the `work_held` of which the person was warned.
    """
    record = _locked(record, by)
    if record.step == Import.Step.PREVIEW:
        discard_preview(record, by=by)
        return None
    if record.deleted_at and record.state in ("deleting", "deleted"):
        return record.job
    _require_idle(record)
    holding(record.project, tracks_of(record).values("pk"))
    if seen not in (None, work_held(record)):
        raise Outdated(gettext_noop("The work on these programmes has changed since you were warned. Check it again."))
    _hide(record)
    record.deleted_at, record.warned = timezone.now(), None
    audit(record.project, by, "Deleted the import %(name)s", name=record.name)
    return _take_step(record, Import.Step.DELETE, by).job


@transaction.atomic
def warn_or_delete(record: Import, confirmed: bool, *, by: User | None) -> dict[str, int] | None:
    """For a script: return the counts if people's work is at stake and it has not confirmed them, and else delete."""
    record = _locked(record, by)
    holding(record.project, tracks_of(record).values("pk"))
    held = work_held(record)
    if any(held[name] for name in PEOPLES) and not (confirmed and record.warned in (None, held)):
        record.warned = held
        record.save(update_fields=["warned"])
        return held
    delete_import(record, by=by)
    return None


@transaction.atomic
def delete_programmes(
    project: Project, programmes: QuerySet[Programme], *, seen: Mapping[str, int] | None = None, by: User | None
) -> Import:
    """Hide them as a deleted import, which `restore_import` brings back. `seen` is the `work_on` them as warned."""
    require(by, Can.IMPORT, project)
    tracks = project.tracks.filter(programme__in=programmes)
    holding(project, tracks.values("pk"))
    held, first = work_on(tracks), programmes.first()
    if first is None:
        raise InputError("These programmes are no longer in the project.")
    if seen not in (None, held):
        raise Outdated(gettext_noop("The work on these programmes has changed since you were warned. Check it again."))
    name, now = first.title[:180] + (f" +{held['programmes'] - 1}" if held["programmes"] > 1 else ""), timezone.now()
    summary = {"programmes": held["programmes"]}
    record = project.imports.create(
        name=name, kind=Import.Kind.DELETION, summary=summary, created_by=by, published_at=now, deleted_at=now
    )
    Source.objects.filter(track__in=tracks).update(came_with=F("import_record"), import_record=record)
    Source.objects.bulk_create(Source(track=each, import_record=record) for each in tracks.filter(source=None))
    _hide(record)
    audit(project, by, "Deleted the programmes %(name)s", name=name)
    return _take_step(record, Import.Step.DELETE, by)


def _hide(record: Import) -> None:
    for batch in chunked(list(tracks_of(record).values_list("pk", flat=True)), TRACKS_A_QUERY):
        hide_tracks(record.project, batch)


@transaction.atomic
def restore_import(record: Import, *, by: User | None) -> Import:
    """Bring a deleted import back, with all the work on it."""
    record = _locked(record, by)
    if not record.deleted_at:
        return record
    _require_idle(record)
    if not record.restore_until:
        raise InputError("That can be undone only for %(days)s days.", days=UNDO_DAYS)
    record.deleted_at = None
    audit(record.project, by, "Restored the import %(name)s", name=record.name)
    return _take_step(record, Import.Step.RESTORE, by)


@transaction.atomic
def undo_import(record: Import, *, by: User | None) -> Import:
    """Undo all that an import did to earlier programmes. The programmes that it added stay."""
    record = _locked(record, by)
    if record.undone_at and (record.state == "undoing" or not record.undo_until):
        return record
    _require_idle(record)
    if not record.undo_until:
        raise InputError("This import changed no earlier programme in the last %(days)s days.", days=UNDO_DAYS)
    check_undoable(record)
    record.undone_at = timezone.now()
    audit(record.project, by, "Undid the changes of %(name)s", name=record.name)
    return _take_step(record, Import.Step.UNDO, by)


def import_files(
    project: Project,
    files: Mapping[str, bytes],
    *,
    fully_marked: bool = False,
    corrects: Programme | None = None,
    kind: str = "",
    by: User | None = None,
) -> Import:
    """Import files, given by name and content, before returning. `reports` and `summary` tell how each fared."""
    given = [ContentFile(data, name) for name, data in files.items()]
    return finish_import(start_import(project, given, fully_marked=fully_marked, corrects=corrects, kind=kind, by=by))


def finish_import(record: Import, echo: Progress = SILENT) -> Import:
    finish_job(record.job, echo)
    record.refresh_from_db()
    return record


def finish_job(job: Job | None, echo: Progress = SILENT) -> None:
    """Do the job here, or wait for the worker that was quicker to take it."""
    while job and job.is_active:
        if not run_job(job.pk, echo):
            time.sleep(0.2)
        job.refresh_from_db()
    if job and job.state != State.FINISHED:
        message = Message(**job.error) if job.error else Message("The import was cancelled.")
        raise InputError(message.template, file=message.file, line=message.line, **message.values)


def _is_quick(record: Import) -> bool:
    size = record.uploads.aggregate(size=Sum("size"))["size"]
    return record.kind == Import.Kind.EDIT or (size is not None and size <= QUICK_BYTES)


def _take_step(record: Import, step: Import.Step, by: User | None) -> Import:
    link = (
        reverse("transfer:imports", args=[record.project_id])
        if step == Import.Step.DELETE
        else record.get_absolute_url()
    )
    record.step = step
    kind, quick = f"transfer.{step.value}", _is_quick(record)
    record.job = start_job(
        kind, record.project, {"import": record.pk}, by=by, subject=record.name, link=link, quick=quick
    )
    record.save()
    return record
