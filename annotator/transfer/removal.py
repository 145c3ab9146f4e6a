"""Deleting an import: its programmes with all the work on them, and the labels that it put on others."""

from collections.abc import Sequence
from typing import Any

from annotator.corpus.models import Cue, Programme
from annotator.labelling.intake import queue_again
from annotator.labelling.models import Description, Mark, Origin, SignOff
from annotator.labelling.sign_offs import update_sign_off
from annotator.review.models import Decision, Entry
from annotator.search.models import Document
from annotator.text.progress import Progress
from annotator.transfer.batches import Pacer, in_batches
from annotator.transfer.labels import added_elsewhere, remove_labels
from annotator.transfer.models import Import

PROGRAMMES_A_TURN = 200
ROWS_A_TURN = 500


def work_held(record: Import) -> dict[str, int]:
    """What deleting an import would take. `marks` and `descriptions` are people's, and `imported` from files."""
    programmes = record.sources.values("programme")
    marks, descriptions = (model.objects.filter(programme__in=programmes) for model in (Mark, Description))
    imported = sum(labels.filter(origin=Origin.IMPORTED).count() for labels in (marks, descriptions))
    return {
        "programmes": record.sources.filter(programme__published=True).count(),
        "marks": marks.exclude(origin=Origin.IMPORTED).count(),
        "descriptions": descriptions.exclude(origin=Origin.IMPORTED).count(),
        "decisions": Decision.objects.filter(programme__in=programmes).count(),
        "entries": Entry.objects.filter(programme__in=programmes).count(),
        "imported": imported + added_elsewhere(record).count(),
    }


def remove_import(record: Import, progress: Progress) -> None:
    pacer = Pacer()
    while labels := list(added_elsewhere(record)[:ROWS_A_TURN]):
        with pacer.turn():
            remove_labels(record.project, labels)
        progress.step(0, 1)
    with pacer.turn():
        signed = list(Programme.objects.filter(sign_offs__import_id=record.pk).distinct())
        queue_again(record.project, [programme.pk for programme in signed])
        SignOff.objects.filter(import_id=record.pk).delete()
        for programme in signed:
            update_sign_off(programme)
    delete_programmes(list(record.sources.values_list("programme", flat=True)), progress)
    delete_uploads(record)
    record.delete()


def delete_programmes(ids: Sequence[int], progress: Progress) -> None:
    """Delete unpublished programmes in short transactions, starting with what points to their cues."""
    pacer = Pacer()
    on_cues = [field.related_model for field in Cue._meta.get_fields(include_hidden=True) if field.one_to_many]
    in_order: list[Any] = [Document, *dict.fromkeys(on_cues), Cue]
    for done, batch in enumerate(in_batches(ids, PROGRAMMES_A_TURN)):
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
