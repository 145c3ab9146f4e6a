"""An import from start to end: read, plan, apply.

New tracks are written in short batches, unpublished. Then come the changes to tracks that are already
there, each applied under a lock. Last, one transaction shows the new tracks. Until the first such change
an import can be stopped without a trace, and after it a second run finishes what the first began.
"""

from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, nullcontext, suppress
from functools import partial
from typing import Any

from django.db import DatabaseError, transaction
from django.utils import timezone
from more_itertools import chunked

from annotator.corpus.publishing import show_tracks
from annotator.jobs.memory import rare_collections
from annotator.jobs.models import Job
from annotator.jobs.pacing import Pacer
from annotator.jobs.running import Interrupted
from annotator.jobs.sharing import helpers, shared_map
from annotator.media.services import attach
from annotator.projects.audit import audit
from annotator.text.progress import SILENT, Progress, Stage
from annotator.transfer.applying import add_tracks, change_tracks, lines_to_index, tokenise_lines
from annotator.transfer.batches import ROWS, TRACKS_A_QUERY
from annotator.transfer.identity import identify
from annotator.transfer.models import Import, Source
from annotator.transfer.parts import Footage, Holds, Part
from annotator.transfer.planning import NEW_A_BATCH, STORED_A_BATCH, Change, batches_of, plan
from annotator.transfer.preparing import prepared
from annotator.transfer.reading import Delivery
from annotator.transfer.removal import delete_tracks, delete_uploads
from annotator.transfer.reports import Draft, FileReport, digest_of, store_reports
from annotator.transfer.stored import read_edited, read_merged, read_raw_text
from annotator.transfer.targets import Target, TargetProgramme
from annotator.transfer.turns import TABLES, claim, wait_for_turn
from annotator.transfer.uploads import incoming_files

# About a second's tokenising, which another worker may do.
ROWS_A_SHARE = 12_000


def preview(record: Import, progress: Progress) -> dict[str, Any]:
    with ExitStack() as open_files:
        delivery = Delivery(record, open_files)
        targets, reports = _read(delivery, Stage(progress, 0, 0.7), None)
        _show(record, _foresee(delivery, targets, reports, Stage(progress, 0.7, 1)))
    return record.summary


def run_import(record: Import, progress: Progress) -> dict[str, Any]:
    """If a preview was confirmed and no longer holds, nothing is imported, and the import is a preview again."""
    if not record.published_at:
        _discard_unpublished(record, progress)
        try:
            with ExitStack() as open_files, rare_collections():
                delivery = Delivery(record, open_files)
                targets, reports = _read(delivery, Stage(progress, 0, 0.45), record.job)
                if record.foreseen:
                    foreseen = _foresee(delivery, targets, reports, Stage(progress, 0.45, 0.5))
                    if digest_of(foreseen) != record.foreseen:
                        _show(record, foreseen, again=True)
                        return record.summary
                _apply(delivery, targets, reports, Stage(progress, 0.5, 1))
                given = dict.fromkeys(target.programme for target in targets)
                media = [(each, delivery.content(each.media)) for each in given if each.media]
            _publish(record, store_reports(record, reports), media)
        except BaseException:
            # Whatever stays is hidden, and goes when the import is retried or deleted.
            with suppress(DatabaseError):
                record.reports.all().delete()
                _discard_unpublished(record, SILENT)
            raise
    delete_uploads(record)
    return record.summary


def _read(delivery: Delivery, progress: Progress, job: Job | None) -> tuple[list[Target], list[FileReport]]:
    """With a job, it waits for its turn before it looks at the project."""
    record = delivery.record
    if record.kind != Import.Kind.FILES:
        if job:
            wait_for_turn(job, progress)
        if record.kind == Import.Kind.EDIT:
            return read_edited(delivery), delivery.reports
        is_merge = record.kind == Import.Kind.MERGE
        return read_merged(delivery) if is_merge else read_raw_text(delivery, progress), delivery.reports
    files = incoming_files(record, delivery.open_files)
    chosen = Source.objects.filter(track__programme__in=record.corrects.values())
    names = {file.name for file in files}.union(*chosen.values_list("name", "track__programme__external_id"))
    if job:
        claim(job, names | {TABLES for file in files if file.may_be_a_table})
    delivery.read_files(files, progress)
    if job:
        wait_for_turn(job, Stage(progress, 1, 1), names.union(*(_names_in(delivery, part) for part in delivery.parts)))
    return identify(delivery)


def _names_in(delivery: Delivery, part: Part) -> list[str]:
    if part.holds == Holds.TEXT:
        return [part.name, part.digest]
    if part.holds == Holds.MEDIA:
        return [part.name]
    return [TABLES, part.name, *([delivery.content(part).external_id] if part.holds == Holds.DETAILS else [])]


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
    new = [target for target in targets if not target.pk]
    is_shared = sum(part.size for target in new for part in target.parts) > 2 * ROWS_A_SHARE and helpers()
    batches = batches_of(new, NEW_A_BATCH, ROWS_A_SHARE if is_shared else ROWS)
    planned = deque[list[Change]]()

    def lines() -> Iterator[list[tuple[Any, ...]]]:
        for batch in batches:
            planned.append(plan(delivery, batch, reports))
            yield lines_to_index(planned[-1])

    def tick() -> None:
        progress.step(done, len(targets))

    # Tokenising happens outside transactions, and so fills the rests between them.
    for words in shared_map(record.job if is_shared else None, tokenise_lines, lines(), tick):
        changes = planned.popleft()
        add_tracks(
            record, changes, words, pacer, Stage(progress, done / len(targets), (done + len(changes)) / len(targets))
        )
        done += len(changes)
    progress.step(done, len(targets))
    Import.objects.filter(pk=record.pk).update(foreseen="")  # A second attempt would not find the same left to do.
    stored = [target for target in targets if target.pk]
    # Correcting a caption file takes a while, so others get their turn after each.
    for batch in batches_of(stored, 1 if any(target.parts_with(Holds.TEXT) for target in stored) else STORED_A_BATCH):
        programmes = [target.programme.pk for target in batch]
        with prepared(record, programmes, partial(_prepare, delivery, batch, reports, pacer), pacer) as (
            changes,
            draft,
        ):
            change_tracks(record, changes, pacer)
        draft.keep()
        done += len(batch)
        # Stopping would leave an import of files half done. Each programme is cleaned by itself.
        with nullcontext() if record.kind == Import.Kind.CLEANING else suppress(Interrupted):
            progress.step(done, len(targets))


def _prepare(
    delivery: Delivery, batch: list[Target], reports: list[FileReport], pacer: Pacer
) -> tuple[list[Change], Draft]:
    changes = plan(delivery, batch, draft := Draft(reports))
    for change in changes:
        if change.track and change.correction:
            change.correction.prepare(change.track, pacer)
    return changes, draft


def _discard_unpublished(record: Import, progress: Progress) -> None:
    delete_tracks(list(record.sources.filter(track__published=False).values_list("track", flat=True)), progress)


@transaction.atomic
def _publish(record: Import, summary: dict[str, int], media: list[tuple[TargetProgramme, Footage]]) -> None:
    record.project.lock()
    record.summary, record.published_at = summary, timezone.now()
    record.save(update_fields=["summary", "published_at"])
    if record.kind == Import.Kind.CLEANING:
        audit(record.project, record.created_by, "Cleaned %(name)s again", name=record.name)
    elif record.kind == Import.Kind.EDIT:
        audit(record.project, record.created_by, "Corrected the text of %(name)s", name=record.name)
    else:
        audit(record.project, record.created_by, "Imported %(name)s", name=record.name)
    for batch in chunked(list(record.sources.values_list("track", flat=True)), TRACKS_A_QUERY):
        show_tracks(record.project, batch)
    for target, (place, facts) in media:
        if programme := record.project.programmes.filter(pk=target.pk or 0, media_original="").first():
            attach(programme, target.media_name, place, facts)
            record.uploads.filter(place=place).delete()  # It is the programme's now.
