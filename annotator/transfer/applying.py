"""An import's last step: writing what was planned."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from datetime import date
from itertools import chain
from operator import attrgetter
from typing import Any

from django.db import connection
from more_itertools import chunked

from annotator.corpus.models import Cue, OwnField, Programme, Track, TrackKind
from annotator.corpus.own_fields import set_fields
from annotator.corpus.publishing import details_changed, hide_tracks
from annotator.corpus.rows import insert_rows
from annotator.corpus.services import follow_clock
from annotator.corpus.storing import insert_sentences, insert_stored_cues, stored_cue
from annotator.jobs.pacing import Pacer
from annotator.labelling.models import Description, Mark
from annotator.labelling.sign_offs import sign_off_imported
from annotator.labelling.storing import store_descriptions, store_marks
from annotator.search.indexing import index_captions, index_sentences
from annotator.search.words import Tokens, tokenise
from annotator.text.progress import Progress
from annotator.transfer.anchors import Transcript
from annotator.transfer.batches import ROWS
from annotator.transfer.corrections import stop_serving
from annotator.transfer.models import Addition, Import, Revision, Source
from annotator.transfer.planning import PROGRAMME, SOURCE, TRACK, Change, NewLabel, details_of, own_fields_in
from annotator.transfer.work import KINDS

Words = list[tuple[str, int]]  # each is `Tokens`


def lines_to_index(changes: Sequence[Change]) -> list[tuple[Any, ...]]:
    """For `tokenise_lines`: the captions of the picture, and then the sentences."""
    pictures = (change.text.cues for change in changes if change.target.kind == TrackKind.PICTURE)
    lines: Iterable[Any] = chain(*pictures, *(change.text.sentences for change in changes))
    return [(line.text, line.speaker, line.readings) for line in lines]


def tokenise_lines(lines: Sequence[tuple[Any, ...]]) -> Words:
    return [tokenise(*line)[:] for line in lines]


def add_tracks(record: Import, changes: Sequence[Change], words: Words, pacer: Pacer, progress: Progress) -> None:
    """Store new tracks, unpublished. `words` are those of their `lines_to_index`."""
    # A commit costs as much as a hundred cues, so usual files share one.
    with pacer.turn() if sum(len(change.text.cues) for change in changes) <= ROWS else nullcontext():
        _store(record, changes, map(Tokens._make, words), pacer, progress)


def _store(
    record: Import, changes: Sequence[Change], tokens: Iterator[Tokens], pacer: Pacer, progress: Progress
) -> None:
    texts = [change.text for change in changes]
    with pacer.turn():
        ids = _insert_tracks(record, changes)
    for pk, text in zip(ids, texts, strict=True):
        text.track_id = pk
    cues = [(text.track_id, at, cue) for text in texts for at, cue in enumerate(text.cues)]
    total = len(cues) + sum(len(text.sentences) for text in texts)
    cue_ids: list[int] = []
    pictures = {change.text.track_id for change in changes if change.target.kind == TrackKind.PICTURE}
    for batch in chunked(cues, ROWS):
        values = [(track_id, at, *stored_cue(cue)) for track_id, at, cue in batch]
        with pacer.turn():
            new_ids = insert_stored_cues(values)
            rows = zip(new_ids, (row[0] for row in batch), strict=True)
            index_captions(record.project_id, [(*row, next(tokens)) for row in rows if row[1] in pictures])
        cue_ids += new_ids
        progress.step(len(cue_ids), total)
    done = 0
    for text in texts:
        text.ids, done = cue_ids[done : done + len(text.cues)], done + len(text.cues)
    sentences = [(text.track_id, at, one, text.ids) for text in texts for at, one in enumerate(text.sentences)]
    for some in chunked(sentences, ROWS):
        with pacer.turn():
            index_sentences(
                record.project_id, zip(insert_sentences(some), (row[0] for row in some), tokens, strict=False)
            )
        progress.step(done := done + len(some), total)
    _store_labels(record, changes, pacer)


def _insert_tracks(record: Import, changes: Sequence[Change]) -> list[int]:
    hidden = {"project": record.project, "published": False}
    first = [change for change in changes if change.target.is_first]
    programmes = [[_plain(change.details[name]) for name in PROGRAMME] for change in first]
    for change, pk in zip(first, insert_rows(Programme, list(PROGRAMME), programmes, **hidden), strict=True):
        change.target.programme.pk = pk
    own = [(each.target.programme.pk, *field) for each in first for field in own_fields_in(each.details).items()]
    insert_rows(OwnField, ["programme_id", "name", "value"], own)
    tracks = [
        (
            target.programme.pk,
            str(target.kind),
            target.language,
            str(target.origin),
            len(text.cues),
            text.duration,
            *map(details.get, TRACK),
        )
        for target, text, details in map(attrgetter("target", "text", "details"), changes)
    ]
    counted = ["cue_count", "duration"]
    ids = insert_rows(Track, ["programme_id", "kind", "language", "origin", *counted, *TRACK], tracks, **hidden)
    sources = [(pk, *map(change.details.get, SOURCE)) for pk, change in zip(ids, changes, strict=True)]
    insert_rows(Source, ["track_id", *SOURCE], sources, import_record=record)
    return ids


def _plain(value: object) -> object:
    return connection.ops.adapt_datefield_value(value) if isinstance(value, date) else value


def change_tracks(record: Import, changes: Sequence[Change], pacer: Pacer) -> None:
    """Call it within `preparing.prepared`."""
    for change in changes:
        assert change.track
        track, revision = change.track, Revision(import_record=record, track=change.track)
        if change.correction:
            change.text = change.correction.apply(track, record, revision)
        elif change.text.cues != change.old.cues:
            revision.actions = [cue.action for cue in change.old.cues]
            set_actions(change.old, [cue.action for cue in change.text.cues])
        if record.kind == Import.Kind.MERGE:
            stop_serving(record.project_id, [record.subject or 0])
            hide_tracks(record.project, [record.subject or 0], copy_of=track)
        before = details_of(track, change.target)
        revision.details = {name: [before.get(name, ""), value] for name, value in change.details.items()}
        revision.labels = change.replaced
        set_details(track, change.details)
        if revision.earlier_id or revision.actions or revision.labels or change.details.keys() - {*SOURCE, "file_name"}:
            revision.save()
    added = _store_labels(record, changes, pacer)
    insert_rows(Addition, ["kind", "label_id"], added, import_record=record)


def set_actions(text: Transcript, actions: Sequence[str]) -> None:
    by_action = defaultdict(list)
    for pk, cue, action in zip(text.ids, text.cues, actions, strict=True):
        if action != cue.action:
            by_action[action].append(pk)
    for action, pks in by_action.items():
        Cue.objects.filter(pk__in=pks).update(action=action)


def set_details(track: Track, details: dict[str, Any]) -> None:
    for rows, names in (
        (Programme.objects.filter(pk=track.programme_id), PROGRAMME),
        (Track.objects.filter(pk=track.pk), TRACK),
        (Source.objects.filter(track=track), SOURCE),
    ):
        if values := {name: details[name] for name in names if name in details}:
            rows.update(**values)
    if own := own_fields_in(details):
        set_fields(track.programme_id, own)
    if details.keys() & {"frame_rate", "start_timecode"}:
        follow_clock(Programme.objects.get(pk=track.programme_id))
    if details.keys() - {*SOURCE, "file_name"}:
        details_changed.send(Programme, programme=track.programme)


def _store_labels(record: Import, changes: Sequence[Change], pacer: Pacer) -> list[tuple[str, int]]:
    """Returns the kind and id of each that is new."""
    added: list[tuple[str, int]] = []
    for batch in chunked([(change.text, label) for change in changes for label in change.labels], 500):
        labels: list[Any] = [_unsaved(text, label) for text, label in batch]
        with pacer.turn():
            if marks := [label for label in labels if isinstance(label, Mark)]:
                store_marks(marks)
            if descriptions := [label for label in labels if isinstance(label, Description)]:
                store_descriptions(record.project, descriptions)
        added += [(KINDS[type(label)], label.pk) for label in labels if label.pk]
    for change in changes:
        if change.signed_off:
            with pacer.turn():
                sign_off_imported(change.text.track_id, change.signed_off, record.pk)
    return added


def _unsaved(text: Transcript, label: NewLabel) -> Mark | Description:
    if label.category_id:
        place = text.segment_fields(label.span)
        return Mark(
            **place, category_id=label.category_id, key=label.key, label=label.verdict, external_id=label.external_id
        )
    cue_id = text.ids[label.span.start[0]]
    return Description(
        track_id=text.track_id, cue_id=cue_id, sentences=label.verdict, links=label.links, external_id=label.external_id
    )
