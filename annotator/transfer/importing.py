"""An import from start to end: read, plan, apply.

New tracks are written in short batches, unpublished. Then come the changes to tracks that are already
there, each planned and applied under a lock. Last, one transaction shows the new tracks. Until the first such change
an import can be stopped without a trace, and after it a second run finishes what the first began.
"""

import time
from contextlib import ExitStack, nullcontext, suppress
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import DatabaseError, transaction
from django.db.models import Max
from django.utils import timezone
from more_itertools import chunked

from annotator.corpus.publishing import show_tracks
from annotator.jobs.memory import rare_collections
from annotator.jobs.models import Job, State
from annotator.jobs.running import Interrupted
from annotator.projects.audit import audit
from annotator.text.progress import SILENT, Progress, Stage
from annotator.transfer.applying import add_tracks, change_tracks
from annotator.transfer.batches import TRACKS_A_QUERY, Pacer, hold_programmes
from annotator.transfer.identity import identify
from annotator.transfer.models import Import
from annotator.transfer.planning import NEW_A_BATCH, STORED_A_BATCH, batches_of, plan
from annotator.transfer.reading import Delivery, Holds
from annotator.transfer.removal import delete_tracks, delete_uploads
from annotator.transfer.reports import FileReport, digest_of, store_reports
from annotator.transfer.stored import read_merged, read_raw_text
from annotator.transfer.targets import Target

# The jobs that change a project's programmes, which take turns.
WRITING_JOBS = [f"transfer.{step}" for step in ("import", "undo", "delete", "restore", "tidy")]


def preview(record: Import, progress: Progress) -> dict[str, Any]:
    with ExitStack() as open_files:
        delivery = Delivery(record, open_files)
        targets, reports = _read(delivery, Stage(progress, 0, 0.7))
        _show(record, _foresee(delivery, targets, reports, Stage(progress, 0.7, 1)))
    return record.summary


def run_import(record: Import, progress: Progress) -> dict[str, Any]:
    """If a preview was confirmed and no longer holds, nothing is imported, and the import is a preview again."""
    if not record.published_at:
        _discard_unpublished(record, progress)
        try:
            with ExitStack() as open_files, rare_collections():
                delivery = Delivery(record, open_files)
                targets, reports = _read(delivery, Stage(progress, 0, 0.3))
                if record.foreseen:
                    foreseen = _foresee(delivery, targets, reports, Stage(progress, 0.3, 0.35))
                    if digest_of(foreseen) != record.foreseen:
                        _show(record, foreseen, again=True)
                        return record.summary
                _apply(delivery, targets, reports, Stage(progress, 0.35, 1))
            _publish(record, store_reports(record, reports))
        except BaseException:
            # Whatever stays is hidden, and goes when the import is retried or deleted.
            with suppress(DatabaseError):
                record.reports.all().delete()
                _discard_unpublished(record, SILENT)
            raise
    delete_uploads(record)
    return record.summary


def _read(delivery: Delivery, progress: Progress) -> tuple[list[Target], list[FileReport]]:
    if delivery.record.kind == Import.Kind.CLEANING:
        return read_raw_text(delivery, progress), delivery.reports
    if delivery.record.kind == Import.Kind.MERGE:
        return read_merged(delivery), delivery.reports
    delivery.read_files(progress)
    return identify(delivery)


def _foresee(
    delivery: Delivery, targets: list[Target], reports: list[FileReport], progress: Progress
) -> list[FileReport]:
    reports, done = [report.copy() for report in reports], 0
    for batch in batches_of(targets, NEW_A_BATCH):
        progress.step(done, len(targets))
        plan(delivery, batch, reports)
        done += len(batch)
    return reports


def _show(record: Import, reports: list[FileReport], *, again: bool = False) -> None:
    record.summary, record.foreseen = store_reports(record, reports), digest_of(reports)
    record.step, record.asked_again = Import.Step.PREVIEW, again
    record.save(update_fields=["summary", "foreseen", "step", "asked_again"])


def _apply(delivery: Delivery, targets: list[Target], reports: list[FileReport], progress: Progress) -> None:
    record, pacer, done = delivery.record, Pacer(), 0
    for batch in batches_of((target for target in targets if not target.pk), NEW_A_BATCH):
        share = Stage(progress, done / len(targets), (done + len(batch)) / len(targets))
        add_tracks(record, plan(delivery, batch, reports), pacer, share)
        done += len(batch)
    progress.step(done, len(targets))
    Import.objects.filter(pk=record.pk).update(foreseen="")  # A second attempt would not find the same left to do.
    stored = [target for target in targets if target.pk]
    # Correcting a caption file takes a while, so others get their turn after each.
    for batch in batches_of(stored, 1 if any(target.parts_with(Holds.TEXT) for target in stored) else STORED_A_BATCH):
        with pacer.turn():
            hold_programmes(record, [target.programme.pk for target in batch])
            change_tracks(record, plan(delivery, batch, reports), pacer)
        done += len(batch)
        # Stopping would leave an import of files half done. Each programme is cleaned by itself.
        with nullcontext() if record.kind == Import.Kind.CLEANING else suppress(Interrupted):
            progress.step(done, len(targets))


def wait_for_earlier_imports(job: Job, progress: Progress) -> None:
    """Two imports at once would not see each other's programmes, and could double them."""
    running = job.project.jobs.filter(kind__in=WRITING_JOBS, state=State.RUNNING)
    # Claims may commit in another order than their clocks say, so each job takes its place in line under a lock.
    with transaction.atomic():
        job.project.lock()
        last = running.aggregate(last=Max("started_at"))["last"] or timezone.now()
        job.started_at = last + timedelta(microseconds=1)
        running.filter(pk=job.pk).update(started_at=job.started_at)
    earlier = running.filter(started_at__lt=job.started_at)
    while earlier.filter(heartbeat_at__gt=timezone.now() - timedelta(seconds=settings.WORKER_TIMEOUT)).exists():
        progress.step(0, 1)
        time.sleep(0.5)


def _discard_unpublished(record: Import, progress: Progress) -> None:
    delete_tracks(list(record.sources.filter(track__published=False).values_list("track", flat=True)), progress)


@transaction.atomic
def _publish(record: Import, summary: dict[str, int]) -> None:
    record.project.lock()
    record.summary, record.published_at = summary, timezone.now()
    record.save(update_fields=["summary", "published_at"])
    if record.kind == Import.Kind.CLEANING:
        audit(record.project, record.created_by, "Cleaned %(name)s again", name=record.name)
    else:
        audit(record.project, record.created_by, "Imported %(name)s", name=record.name)
    for batch in chunked(list(record.sources.values_list("track", flat=True)), TRACKS_A_QUERY):
        show_tracks(record.project, batch)
