"""Deleting an import, bringing it back, and forgetting it. Until it is forgotten, all that it held is only hidden."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from more_itertools import chunked

from annotator.corpus.models import Cue, Programme
from annotator.corpus.services import free_archive_id
from annotator.corpus.storing import programmes_published
from annotator.jobs.models import ACTIVE
from annotator.labelling.marking import close_again
from annotator.labelling.models import Activity, Description, Mark, Origin, SignOff
from annotator.labelling.sign_offs import update_sign_off
from annotator.labelling.visibility import CORRECTIONS
from annotator.projects.models import Project, Task
from annotator.review.models import Decision, Entry
from annotator.review.services import entries_added, entries_removed
from annotator.search.models import Document
from annotator.text.progress import Progress
from annotator.transfer import work
from annotator.transfer.alignment import Alignment
from annotator.transfer.anchors import Transcript
from annotator.transfer.batches import Pacer, holding
from annotator.transfer.corrections import stop_serving
from annotator.transfer.models import UNDO_TIME, Import, Revision, Source, UnplacedWork

PROGRAMMES_A_TURN = 200
ROWS_A_TURN = 500
UNCONFIRMED_TIME = timedelta(days=7)
# The counts of `work_held` that are people's doing.
PEOPLES = ("marks", "descriptions", "decisions", "sign_offs", "comments", "sentences", "media", "unplaced")


def programmes_of(record: Import) -> QuerySet[Programme]:
    """Those that it added, but for any that has been merged into another."""
    return Programme.with_unpublished.filter(source__import_record=record, copy_of=None)


def added_elsewhere(record: Import) -> QuerySet[Any]:
    """The labels that an import put on other imports' programmes."""
    model = Mark if record.project.task == Task.SEGMENTS else Description
    return model.objects.filter(pk__in=record.additions.values("label_id"), origin=Origin.IMPORTED)


def work_held(record: Import) -> dict[str, int]:
    """What deleting an import would take. `marks` and `descriptions` are people's, and `imported` from files."""
    programmes = programmes_of(record).filter(published=True)

    def held(model: Any) -> QuerySet[Any]:
        return model.objects.filter(programme__in=programmes)

    marks, descriptions, activity = held(Mark), held(Description), held(Activity)
    imported = sum(labels.filter(origin=Origin.IMPORTED).count() for labels in (marks, descriptions))
    return {
        "programmes": programmes.count(),
        "marks": marks.exclude(origin=Origin.IMPORTED).count(),
        "descriptions": descriptions.exclude(origin=Origin.IMPORTED).count(),
        "decisions": held(Decision).count(),
        "entries": held(Entry).count(),
        "imported": imported + added_elsewhere(record).filter(programme__published=True).count(),
        "sign_offs": held(SignOff).exclude(reader=None).values("programme", "reader").distinct().count(),
        "comments": activity.filter(action=Activity.Action.COMMENTED).count(),
        "sentences": activity.filter(action__in=CORRECTIONS).count(),
        "media": programmes.exclude(media="").count(),
        "unplaced": held(UnplacedWork).count(),
    }


def hide_import(record: Import, progress: Progress) -> None:
    """Finish deleting an import, whose programmes are already unpublished."""
    take_back_labels(record, progress)
    pacer = Pacer()
    for batch in chunked(list(programmes_of(record).values_list("pk", flat=True)), PROGRAMMES_A_TURN):
        progress.step(0, 1)
        with pacer.turn():
            holding(record.project_id, batch)
            stop_serving(record.project_id, batch)
            entries_removed.send(
                Entry, project_id=record.project_id, entries=list(Entry.objects.filter(programme__in=batch))
            )
    delete_uploads(record)
    if not record.published_at:
        _forget(record, progress)


def take_back_labels(record: Import, progress: Progress) -> None:
    """Move the labels and sign-offs that an import put on earlier programmes to hidden copies of those."""
    labels, pacer = added_elsewhere(record), Pacer()
    work.strike_off(list(labels.filter(programme__copy_of__isnull=False)))
    signed = SignOff.objects.filter(import_id=record.pk).exclude(programme__source__import_record=record)
    ids = {
        pk
        for rows in (labels, signed)
        for pk in rows.filter(programme__copy_of=None).values_list("programme", flat=True)
    }
    for done, pk in enumerate(sorted(ids)):
        progress.step(done, len(ids))
        with pacer.turn():
            holding(record.project_id, [pk])
            programme, text = Programme.with_unpublished.get(pk=pk), Transcript.load(pk)
            copy = work.copy_text(programme, text)
            work.carry(record.project_id, work.staying(labels.filter(programme=pk), text), copy, shown=False)
            SignOff.objects.filter(import_id=record.pk, programme=pk).update(programme=copy.programme_id)
            update_sign_off(programme)
            work.weigh(programme)


def return_sign_offs(programme: Programme, copy: Programme, **where: Any) -> None:
    """Give a programme the sign-offs that a copy holds, but for those of imports that have been taken back."""
    standing = Import.objects.filter(deleted_at=None, undone_at=None).values("pk")
    was_signed_off = programme.signed_off_at
    if copy.sign_offs.filter(Q(import_id=None) | Q(import_id__in=standing), **where).update(programme=programme):
        close_again(programme)
        if programme.signed_off_at and copy.signed_off_at and not was_signed_off:
            programme.signed_off_at, programme.signed_off_by = copy.signed_off_at, copy.signed_off_by
            programme.save(update_fields=["signed_off_at", "signed_off_by"])


def restore_import(record: Import, progress: Progress) -> None:
    """A programme whose archive id has been taken meanwhile gets a number after it."""
    pacer, ids = Pacer(), list(programmes_of(record).filter(published=False).values_list("pk", flat=True))
    for done, batch in enumerate(chunked(ids, PROGRAMMES_A_TURN)):
        progress.step(done * PROGRAMMES_A_TURN, len(ids))
        with pacer.turn():
            holding(record.project_id, batch)
            hidden = Programme.with_unpublished.filter(pk__in=batch)
            names = set(hidden.values_list("external_id", flat=True)) - {""}
            for taken in record.project.programmes.filter(external_id__in=names).values_list("external_id", flat=True):
                others = programmes_of(record).values_list("external_id", flat=True)
                hidden.filter(external_id=taken).update(
                    external_id=free_archive_id(record.project_id, taken, set(others))
                )
            hidden.update(published=True)
            entries = list(Entry.objects.filter(programme__in=batch))
            for signal in (entries_removed, entries_added):  # The index may have been rebuilt with them in it.
                signal.send(Entry, project_id=record.project_id, entries=entries)
            programmes_published.send(Programme, project=record.project, programme_ids=batch)
    for copy in _copies_with_labels(record):
        progress.step(1, 1)
        with pacer.turn():
            _return_labels(record, copy)


def _copies_with_labels(record: Import) -> Iterator[Programme]:
    holders = Q(pk__in=added_elsewhere(record).values("programme")) | Q(
        pk__in=SignOff.objects.filter(import_id=record.pk).values("programme")
    )
    return iter(Programme.with_unpublished.filter(holders, copy_of__isnull=False))


def _return_labels(record: Import, copy: Programme) -> None:
    assert copy.copy_of
    programme = copy.copy_of
    while programme.copy_of:  # It has been merged into another.
        programme = programme.copy_of
    holding(record.project_id, [programme.pk])
    alignment = Alignment(Transcript.load(copy.pk), Transcript.load(programme.pk))
    present = work.staying(work.work_in(alignment.new), alignment.new)
    moves = work.follow(added_elsewhere(record).filter(programme=copy), alignment)
    unplaced, moves = [move for move in moves if not move.after], [move for move in moves if move.after]
    work.carry(record.project_id, work.without_doubles(moves, present), alignment.new)
    work.list_unplaced(unplaced, programme, record)
    if not alignment.adds_text:
        return_sign_offs(programme, copy, import_id=record.pk)
    work.weigh(programme)


def overdue(project: Project) -> tuple[QuerySet[Import], QuerySet[Revision], QuerySet[Programme]]:
    """The imports and revisions that can no longer be undone or confirmed, and the copies that nothing needs."""
    now = timezone.now()
    long_ago, imports = now - UNDO_TIME, project.imports.exclude(job__state__in=ACTIVE)
    unconfirmed = Q(step=Import.Step.PREVIEW, created_at__lt=now - UNCONFIRMED_TIME)
    revisions = Revision.objects.filter(programme__project=project, created_at__lt=long_ago)
    revisions = revisions.exclude(import_record__published_at__gte=long_ago)
    copies = Programme.with_unpublished.filter(project=project, copy_of__isnull=False)
    here = OuterRef("pk")
    needs = [
        Revision.objects.filter(Q(earlier=here) | Q(import_record__subject=here)),
        SignOff.objects.filter(programme=here, import_id__in=project.imports.exclude(deleted_at=None).values("pk")),
        Activity.objects.filter(programme=here, action=Activity.Action.COMMENTED),
        Programme.with_unpublished.filter(copy_of=here),
        *(model._default_manager.filter(programme=here) for model in (Mark, Description, Decision)),
    ]
    return (
        imports.filter(Q(deleted_at__lt=long_ago) | unconfirmed),
        revisions,
        copies.filter(*(~Exists(rows) for rows in needs)),
    )


def tidy(project: Project, progress: Progress) -> None:
    imports, revisions, copies = overdue(project)
    for record in imports:
        _forget(record, progress)
    revisions.delete()
    delete_programmes(list(copies.values_list("pk", flat=True)), progress)


def delete_hidden_labels(record: Import) -> None:
    pacer, hidden = Pacer(), added_elsewhere(record).filter(programme__copy_of__isnull=False)
    while pks := list(hidden.values_list("pk", flat=True)[:ROWS_A_TURN]):
        with pacer.turn():
            hidden.filter(pk__in=pks).delete()
    record.additions.all().delete()


def _forget(record: Import, progress: Progress) -> None:
    delete_hidden_labels(record)
    SignOff.objects.filter(import_id=record.pk).delete()
    ids = list(programmes_of(record).values_list("pk", flat=True))
    copies = Programme.with_unpublished.filter(
        Q(copy_of__in=programmes_of(record)) | Q(copy_of__copy_of__in=programmes_of(record))
    )
    delete_programmes([*copies.order_by("-pk").values_list("pk", flat=True), *ids], progress)
    Source.objects.filter(import_record=record).delete()
    delete_uploads(record)
    record.delete()


def delete_programmes(ids: Sequence[int], progress: Progress) -> None:
    """Delete unpublished programmes in short transactions, starting with what points to their cues."""
    pacer = Pacer()
    on_cues = [field.related_model for field in Cue._meta.get_fields(include_hidden=True) if field.one_to_many]
    in_order: list[Any] = [Document, *dict.fromkeys(on_cues), Cue]
    for done, batch in enumerate(chunked(ids, PROGRAMMES_A_TURN)):
        for model in in_order:
            rows = model._default_manager.filter(programme__in=batch).order_by()
            while pks := list(rows.values_list("pk", flat=True)[:ROWS_A_TURN]):
                some = model._default_manager.filter(pk__in=pks)
                with pacer.turn():
                    if model is Cue:  # Nothing points to them now, so Django need not look.
                        some._raw_delete(some.db)
                    else:
                        some.delete()
                progress.step(done * PROGRAMMES_A_TURN, len(ids))
        with pacer.turn():
            Programme.with_unpublished.filter(pk__in=batch).delete()


def delete_uploads(record: Import) -> None:
    for upload in record.uploads.all():
        upload.file.delete(save=False)
    record.uploads.all().delete()
