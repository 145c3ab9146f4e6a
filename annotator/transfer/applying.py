"""An import's last step: writing what was planned."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from typing import Any

from django.db import connection
from more_itertools import chunked

from annotator.corpus.models import Cue, Programme
from annotator.corpus.storing import insert_cues, insert_rows, insert_sentences
from annotator.labelling.models import Description, Mark
from annotator.labelling.sign_offs import sign_off_imported
from annotator.labelling.storing import store_descriptions, store_marks
from annotator.projects.models import Task
from annotator.search.indexing import cue_tokens, index_cues
from annotator.text.progress import Progress
from annotator.transfer.anchors import Transcript
from annotator.transfer.batches import ROWS, Pacer
from annotator.transfer.corrections import stop_serving
from annotator.transfer.models import Addition, Import, Revision, Source
from annotator.transfer.planning import DETAILS, SOURCE, Change, NewLabel, details_of


def add_programmes(record: Import, changes: Sequence[Change], pacer: Pacer, progress: Progress) -> None:
    """Store new programmes, unpublished."""
    # Tokenising happens outside transactions, and so fills the rests between them.
    cues = [cue for change in changes for cue in change.text.cues]
    tokens = (cue_tokens(batch) for batch in chunked(cues, ROWS))
    if len(cues) > ROWS:
        _store(record, changes, tokens, pacer, progress)
    else:
        ready = list(tokens)
        with pacer.turn():  # A commit costs as much as a hundred cues, so usual files share one.
            _store(record, changes, iter(ready), pacer, progress)


def _store(
    record: Import, changes: Sequence[Change], tokens: Iterator[list[str]], pacer: Pacer, progress: Progress
) -> None:
    texts = [change.text for change in changes]
    with pacer.turn():
        rows = [
            (*map(_plain, map(each.details.get, DETAILS)), len(each.text.cues), each.text.duration) for each in changes
        ]
        ids = insert_rows(Programme, [*DETAILS, "cue_count", "duration"], rows, project=record.project, published=False)
        sources = [(pk, *map(change.details.get, SOURCE)) for pk, change in zip(ids, changes, strict=True)]
        insert_rows(Source, ["programme_id", *SOURCE], sources, import_record=record)
    for pk, text in zip(ids, texts, strict=True):
        text.programme_id = pk
    cues = [(text.programme_id, at, cue) for text in texts for at, cue in enumerate(text.cues)]
    cue_ids: list[int] = []
    for batch, words in zip(chunked(cues, ROWS), tokens, strict=True):
        with pacer.turn():
            new_ids = insert_cues(batch)
            index_cues(record.project_id, zip(new_ids, (row[0] for row in batch), words, strict=True))
        cue_ids += new_ids
        progress.step(len(cue_ids), len(cues))
    first = 0
    for text in texts:
        text.ids, first = cue_ids[first : first + len(text.cues)], first + len(text.cues)
    for some in chunked(
        [(text.programme_id, at, one, text.ids) for text in texts for at, one in enumerate(text.sentences)], ROWS
    ):
        with pacer.turn():
            insert_sentences(some)
        progress.step(1, 1)
    _store_labels(record, changes, pacer)


def _plain(value: object) -> object:
    return connection.ops.adapt_datefield_value(value) if isinstance(value, date) else value


def change_programmes(record: Import, changes: Sequence[Change], pacer: Pacer) -> None:
    """Call it in the transaction in which they were planned."""
    for change in changes:
        assert change.programme
        programme, revision = change.programme, Revision(import_record=record, programme=change.programme)
        if change.correction:
            change.text = change.correction.apply(programme, record, revision)
        elif change.text.cues != change.old.cues:
            revision.actions = [cue.action for cue in change.old.cues]
            set_actions(change.old, [cue.action for cue in change.text.cues])
        if record.kind == Import.Kind.MERGE:
            stop_serving(record.project_id, [record.subject or 0])
            Programme.objects.filter(pk=record.subject or 0).update(published=False, copy_of=programme)
        before = details_of(programme, change.target)
        revision.details = {name: [before[name], value] for name, value in change.details.items()}
        revision.labels = change.replaced
        set_details(programme.pk, change.details)
        if revision.earlier_id or revision.actions or revision.labels or change.details.keys() - {*SOURCE, "file_name"}:
            revision.save()
    added = _store_labels(record, changes, pacer)
    insert_rows(Addition, ["label_id"], [(pk,) for pk in added], import_record=record)


def set_actions(text: Transcript, actions: Sequence[str]) -> None:
    by_action = defaultdict(list)
    for pk, cue, action in zip(text.ids, text.cues, actions, strict=True):
        if action != cue.action:
            by_action[action].append(pk)
    for action, pks in by_action.items():
        Cue.objects.filter(pk__in=pks).update(action=action)


def set_details(programme_id: int, details: dict[str, Any]) -> None:
    for rows, names in (
        (Programme.objects.filter(pk=programme_id), DETAILS),
        (Source.objects.filter(programme=programme_id), SOURCE),
    ):
        if values := {name: details[name] for name in names if name in details}:
            rows.update(**values)


def _store_labels(record: Import, changes: Sequence[Change], pacer: Pacer) -> list[int]:
    """Returns the ids of those that are new."""
    added: list[int] = []
    for batch in chunked([(change.text, label) for change in changes for label in change.labels], 500):
        labels: list[Any] = [_unsaved(text, label) for text, label in batch]
        with pacer.turn():
            if record.project.task == Task.SEGMENTS:
                store_marks(labels)
            else:
                store_descriptions(record.project, labels)
        added += [label.pk for label in labels if label.pk]
    for change in changes:
        if change.signed_off:
            with pacer.turn():
                sign_off_imported(change.text.programme_id, change.signed_off, record.pk)
    return added


def _unsaved(text: Transcript, label: NewLabel) -> Mark | Description:
    if label.category_id:
        place = text.segment_fields(label.span)
        return Mark(
            **place, category_id=label.category_id, key=label.key, label=label.verdict, external_id=label.external_id
        )
    cue_id = text.ids[label.span.start[0]]
    return Description(
        programme_id=text.programme_id, cue_id=cue_id, sentences=label.verdict, external_id=label.external_id
    )
