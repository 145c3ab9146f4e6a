"""Fills the index. Deleting a track empties its part."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

from django.db import connection, transaction
from django.db.models import QuerySet
from django.dispatch import receiver
from more_itertools import chunked

from annotator.corpus.models import Cue, Track
from annotator.corpus.storing import CueRow
from annotator.projects.models import Project
from annotator.review.entries import entries_added, entries_changed, entries_removed
from annotator.review.models import Entry
from annotator.review.services import suggested_wording
from annotator.runs.models import Run, Suggestion
from annotator.runs.tasks import suggestions_stored
from annotator.search import backends
from annotator.search.models import Document, DocumentKind
from annotator.search.words import tokenise

ROWS_A_STATEMENT = 2000


def _store(documents: Sequence[tuple[int, int, int | None, str]]) -> None:
    """Many rows to a statement: FTS5 writes a segment after each one, so `executemany` is several times slower."""
    with connection.cursor() as cursor:
        for some in chunked(documents, ROWS_A_STATEMENT):
            values = ",".join(["(%s,%s,%s,%s)"] * len(some))
            cursor.execute(
                f"INSERT INTO search_document (id, track_id, category, tokens) VALUES {values}",
                list(chain.from_iterable(some)),
            )


def cue_tokens(cues: Iterable[Cue | CueRow]) -> list[str]:
    """A cue is also found by who speaks, and by the readings that it gave in brackets."""
    return tokenise(" ".join([cue.text, cue.speaker, *(kana for _, kana in cue.readings)]) for cue in cues)


def index_cues(project_id: int, rows: Iterable[tuple[int, int, str]]) -> None:
    """Store (cue id, track id, its `cue_tokens`). Tokenise before the transaction, which this is part of."""
    first = DocumentKind.CUE.first_id(project_id)
    _store([(first + cue_id, track_id, None, tokens) for cue_id, track_id, tokens in rows])


def _index(kind: DocumentKind, project_id: int, rows: Sequence[tuple[Any, int | None, str]]) -> None:
    """The key term is indexed beside the wording, so that what is about a word ranks above what mentions it."""
    first, texts = kind.first_id(project_id), tokenise(f"{row.key} {wording}" for row, _, wording in rows)
    _store(
        [
            (first + row.pk, row.track_id, category_id, tokens)
            for (row, category_id, _), tokens in zip(rows, texts, strict=True)
        ]
    )


@receiver(entries_added)
def index_entries(project_id: int, entries: Sequence[Entry], **_: Any) -> None:
    _index(DocumentKind.ENTRY, project_id, [(entry, entry.category_id, entry.wording) for entry in entries])


@receiver(entries_removed)
def drop_entries(project_id: int, entries: Sequence[Entry], **_: Any) -> None:
    first = DocumentKind.ENTRY.first_id(project_id)
    Document.objects.filter(pk__in=[first + entry.pk for entry in entries]).delete()


@receiver(entries_changed)
def index_entries_again(project_id: int, entries: Sequence[Entry], **_: Any) -> None:
    drop_entries(project_id, entries)
    index_entries(project_id, entries)


@receiver(suggestions_stored)
def index_suggestions(run: Run, suggestions: Sequence[Suggestion], **_: Any) -> None:
    _index(
        DocumentKind.SUGGESTION, run.project_id, [(one, run.category_id, suggested_wording(one)) for one in suggestions]
    )


def _batches(rows: QuerySet[Any]) -> Iterable[list[Any]]:
    last = 0
    while batch := list(rows.filter(pk__gt=last).order_by("pk")[:ROWS_A_STATEMENT]):
        yield batch
        last = batch[-1].pk


def _index_cues(project_id: int, cues: QuerySet[Cue]) -> None:
    for some in _batches(cues.only("track", "text", "speaker", "readings")):
        texts = cue_tokens(some)
        index_cues(project_id, [(cue.pk, cue.track_id, text) for cue, text in zip(some, texts, strict=True)])


def _index_all(project_id: int, **where: Any) -> None:
    _index_cues(project_id, Cue.objects.filter(**where))
    for run in Run.objects.filter(project=project_id):
        for suggestions in _batches(run.suggestions.filter(**where).defer("evidence")):
            index_suggestions(run, suggestions)
    for entries in _batches(Entry.objects.filter(**where, track__published=True)):
        index_entries(project_id, entries)


def drop_suggestions(project_id: int, track_ids: Sequence[int]) -> None:
    Document.objects.filter(track__in=track_ids, pk__range=DocumentKind.SUGGESTION.ids(project_id)).delete()


def reindex_cues(track: Track) -> None:
    Document.objects.filter(track=track, pk__range=DocumentKind.CUE.ids(track.project_id)).delete()
    _index_cues(track.project_id, track.cues.all())


@transaction.atomic
def rebuild_index() -> int:
    """Index every project from nothing, as after a restore. Returns how many documents there are."""
    backends.empty()
    for project in Project.objects.all():
        _index_all(project.pk, track__project=project, track__copy_of=None)
    return Document.objects.count()
