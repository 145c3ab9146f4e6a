"""An import from start to end.

New programmes are written in short batches, unpublished. Then come the changes to programmes that are already
there, each in a transaction of its own. Last, one update shows the new programmes. Until the first such change an
import can be stopped without a trace, and after it a second run finishes what the first began.
"""

import gc
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict
from datetime import timedelta
from itertools import islice
from typing import Any

from django.conf import settings
from django.db import DatabaseError, transaction
from django.db.models import Max
from django.utils import timezone

from annotator.corpus.models import Programme
from annotator.corpus.storing import programmes_published
from annotator.formats.records import Document, ManifestRow
from annotator.jobs.models import Job, State
from annotator.labelling.intake import lock
from annotator.labelling.sign_offs import sign_off_imported
from annotator.projects.audit import audit
from annotator.projects.models import Task
from annotator.text.messages import InputError
from annotator.text.progress import SILENT, Progress
from annotator.transfer.batches import in_batches
from annotator.transfer.details import import_actions, import_manifest
from annotator.transfer.intake import FileImport, Session, Stage
from annotator.transfer.models import Import, Report
from annotator.transfer.pairs import import_pairs
from annotator.transfer.removal import delete_programmes, delete_uploads
from annotator.transfer.segments import import_marks, import_segments
from annotator.transfer.transcripts import import_cues
from annotator.transfer.uploads import Incoming, incoming_files, stem

COUNTS = (
    "files",
    "failed",
    "unchanged",
    "programmes",
    "cues",
    "sentences",
    "marks",
    "descriptions",
    "signed_off",
    "corrected",
    "relabelled",
    "updated",
    "left_out",
    "lost",
)
_TABLES = (".csv", ".tsv", ".tab", ".txt", ".xlsx")


def preview(record: Import, progress: Progress) -> dict[str, Any]:
    record.summary = _read_all(Session(record, progress, Stage.PREVIEW))
    record.save(update_fields=["summary"])
    return record.summary


def run_import(record: Import, progress: Progress) -> dict[str, Any]:
    if not record.published_at:
        session = Session(record, progress, Stage.ADD)
        _discard_unpublished(record, progress)
        try:
            with _rare_collections():
                summary = _read_all(session)
            session.step()
            _publish(session, summary)
        except BaseException:
            # Whatever stays is hidden, and goes when the import is retried or deleted.
            with suppress(DatabaseError):
                record.reports.all().delete()
                _discard_unpublished(record, SILENT)
            raise
    delete_uploads(record)
    return record.summary


def wait_for_earlier_imports(job: Job, progress: Progress) -> None:
    """Two imports at once would not see each other's programmes, and could double them."""
    running = job.project.jobs.filter(kind__in=("transfer.import", "transfer.delete"), state=State.RUNNING)
    # Claims may commit in another order than their clocks say, so each job takes its place in line under a lock.
    with transaction.atomic():
        lock(job.project)
        last = running.aggregate(last=Max("started_at"))["last"] or timezone.now()
        job.started_at = last + timedelta(microseconds=1)
        running.filter(pk=job.pk).update(started_at=job.started_at)
    earlier = running.filter(started_at__lt=job.started_at)
    while earlier.filter(heartbeat_at__gt=timezone.now() - timedelta(seconds=settings.WORKER_TIMEOUT)).exists():
        progress.step(0, 1)
        time.sleep(0.5)


def _discard_unpublished(record: Import, progress: Progress) -> None:
    delete_programmes(
        list(record.sources.filter(programme__published=False).values_list("programme", flat=True)), progress
    )


def _read_all(session: Session) -> dict[str, Any]:
    session.record.reports.all().delete()
    totals: Counter[str] = Counter()
    with ExitStack() as open_files:
        reports = _reports(incoming_files(session.record, open_files), session)
        while batch := list(islice(reports, 100)):
            with session.pacer.turn():
                Report.objects.bulk_create(batch)
            for report in batch:
                totals.update(report.counts | {"files": 1, report.outcome: 1})
    return {name: totals[name] for name in COUNTS}


@contextmanager
def _rare_collections() -> Iterator[None]:
    """An import makes millions of small objects and no cycles. Searching them would take a fifth of its time."""
    usual = gc.get_threshold()
    gc.set_threshold(200_000)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def _reports(files: list[Incoming], session: Session) -> Iterator[Report]:
    manifest = _manifest(files, session)
    # What refers to programmes comes after what makes them.
    files.sort(key=lambda file: file.rank or {".json": 1, ".jsonl": 2, ".ndjson": 2}.get(file.suffix, 0))
    session.total = 1.05 * sum(file.size for file in files) + 1
    later = []
    for file in files:
        work = FileImport(session, file)
        _read(work, manifest)
        if work.has_changes and not work.report.error:
            later.append(work)
        else:
            yield work.finished_report()
    session.stage = Stage.CHANGE
    for work in later:
        _read(work, manifest)
        yield work.finished_report()


def _manifest(files: list[Incoming], session: Session) -> dict[str, ManifestRow]:
    """Look ahead through the tables and JSON, since a manifest says how to read other files and whose they are."""
    rows: dict[str, ManifestRow] = {}
    for file in files if len(files) > 1 else ():
        session.step()
        with suppress(InputError):  # It is reported in its turn.
            if file.suffix in _TABLES or file.suffix == ".json":
                document, _ = next(file.documents())
                rows |= {stem(row.file or row.external_id): row for row in document.manifest}
                file.rank = 4 if document.marks else 3 if document.manifest or document.actions else 0
    return rows


def _read(work: FileImport, manifest: dict[str, ManifestRow]) -> None:
    session, details = work.session, manifest.get(stem(work.file.name))
    first_reading, began = session.stage != Stage.CHANGE, session.done
    try:
        for document, size in work.file.documents(details.rate if details else None):
            work.report.format, work.part_size = document.format, size * first_reading
            session.step(work.part_size / 3)
            if first_reading:
                for note in document.notes:
                    work.note(note)
                work.report.more_notes += document.more_notes
            _import_document(work, document, details)
    except InputError as error:
        work.report.error = asdict(error.message) | {"file": work.file.name}
        delete_programmes(list(work.own), SILENT)
    session.done = began + work.file.size * first_reading


def _import_document(work: FileImport, document: Document, details: ManifestRow | None) -> None:
    name = work.file.name
    if work.project.task == Task.SEGMENTS and (document.pairs or document.actions):
        if document.format in ("CSV", "xlsx"):
            raise InputError("The table has no column of start times.", file=name, line=1)
        raise InputError("The file holds captions to describe, but this project is for segments.", file=name)
    if work.project.task == Task.DESCRIPTIONS and (document.segments or document.marks):
        raise InputError("The file holds segments or marks, but this project is for descriptions.", file=name)
    if document.programmes or not any(
        (document.pairs, document.segments, document.marks, document.manifest, document.actions)
    ):
        import_cues(work, document.programmes, details)
    if document.pairs:
        import_pairs(work, document.pairs)
    if document.segments:
        import_segments(work, document.segments)
    if document.manifest:
        import_manifest(work, document.manifest)
    if document.marks:
        import_marks(work, document.marks)
    if document.actions:
        import_actions(work, document.actions)


@transaction.atomic
def _publish(session: Session, summary: dict[str, Any]) -> None:
    record = session.record
    new = Programme.with_unpublished.filter(pk__in=record.sources.values("programme"))
    ids = list(record.sources.values_list("programme", flat=True))
    new.update(published=True)
    if record.fully_marked and session.categories:
        lock(record.project)
        finished = record.project.programmes.filter(pk__in=session.programmes - session.incomplete)
        for pk in finished.values_list("pk", flat=True):
            sign_off_imported(pk, session.categories, record.pk)
        summary["signed_off"] = finished.count()
    record.summary = summary | {"lost": record.lost_work.count()}
    record.published_at = timezone.now()
    record.save(update_fields=["summary", "published_at"])
    audit(record.project, record.created_by, "Imported %(name)s", name=record.name)
    for batch in in_batches(ids, 10_000):
        programmes_published.send(Programme, project=record.project, programme_ids=batch)
