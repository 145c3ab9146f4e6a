"""Fills the index. Deleting a track empties its part."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import QuerySet
from django.dispatch import receiver
from more_itertools import chunked, constrained_batches

from annotator.corpus.locks import lock_tracks
from annotator.corpus.models import Category, Cue, Sentence, Track, TrackKind
from annotator.corpus.publishing import tracks_published
from annotator.corpus.rows import copy_rows
from annotator.corpus.storing import CueRow
from annotator.labelling.passages import sentences_corrected
from annotator.review.entries import entries_added, entries_changed, entries_removed
from annotator.review.models import Entry
from annotator.review.naming import subjects_proposed
from annotator.runs.models import Run, Suggestion
from annotator.runs.scanning import suggestions_stored
from annotator.runs.superseding import suggestions_dropped
from annotator.search import backends
from annotator.search.models import BRIEFEST, ROW_MASK, WHOLE_CUE, Document, DocumentKind, UnindexedTrack, brevity
from annotator.search.naming import entry_words, suggestion_words
from annotator.search.words import Tokens, tokenise
from annotator.text.progress import SILENT, Progress
from annotator.text.sentences import JoinedSentence

ROWS_A_STATEMENT = 2000
Tokenise = Callable[..., Tokens]


class _Row(NamedTuple):
    id: int
    track_id: int
    tokens: Tokens
    category_id: int | None = None


def _store(kind: DocumentKind, project_id: int, rows: Iterable[_Row]) -> None:
    """FTS5 writes a segment after each statement, and whenever an id falls. So rows go many at a time, in order."""
    documents = sorted(
        (kind.document_id(project_id, pk, brevity(tokens.length)), track_id, category_id, tokens.text)
        for pk, track_id, tokens, category_id in rows
        if tokens.length or kind != DocumentKind.CUE
    )
    copy_rows("search_document", ["id", "track_id", "category", "tokens"], documents)


def _drop(kind: DocumentKind, project_id: int, rows: Iterable[int]) -> None:
    ids = (kind.document_id(project_id, row, each) for row in rows for each in range(BRIEFEST + 1))
    for some in chunked(ids, 4 * ROWS_A_STATEMENT):
        Document.objects.filter(pk__in=some).delete()


def line_tokens(line: Sentence | JoinedSentence | Cue | CueRow) -> Tokens:
    return tokenise(line.text, line.speaker, line.readings)


def index_sentences(project_id: int, rows: Iterable[tuple[int, int, Tokens]]) -> None:
    """Store (id, track id, its `line_tokens`). Tokenise before the transaction, which this is part of."""
    _store(DocumentKind.CUE, project_id, (_Row(*row) for row in rows))


def index_captions(project_id: int, rows: Iterable[tuple[int, int, Tokens]]) -> None:
    """The same for the cues of the picture, which has no sentences."""
    _store(DocumentKind.CUE, project_id, (_Row(WHOLE_CUE + pk, track_id, tokens) for pk, track_id, tokens in rows))


def drop_lines(track: Track, sentence_ids: Collection[int], caption_ids: Collection[int]) -> None:
    rows = {*sentence_ids, *(WHOLE_CUE + pk for pk in caption_ids)}
    if len(rows) * BRIEFEST < track.cue_count:
        _drop(DocumentKind.CUE, track.project_id, rows)
        return
    ids = Document.objects.filter(track=track, pk__range=DocumentKind.CUE.ids(track.project_id)).values_list("pk")
    for some in chunked(sorted(pk for (pk,) in ids if pk & ROW_MASK in rows), ROWS_A_STATEMENT):
        Document.objects.filter(pk__in=some).delete()


def _speakers(passages: Sequence[Entry | Suggestion]) -> Iterator[str]:
    """Of each one's first sentence."""
    for some in chunked(passages, ROWS_A_STATEMENT):
        spoken = Sentence.objects.filter(
            track__in={one.track_id for one in some}, first_cue__in={one.first_cue_id for one in some}
        ).exclude(speaker="")
        speakers = {row[:2]: row[2] for row in spoken.order_by().values_list("first_cue", "start_offset", "speaker")}
        yield from (speakers.get((one.first_cue_id, one.start_offset), "") for one in some)


@receiver(entries_added)
def index_entries(project_id: int, entries: Sequence[Entry], **_: Any) -> None:
    rows = (
        _Row(entry.pk, entry.track_id, tokenise(entry.wording, speaker, key=entry.key).plus(named), entry.category_id)
        for entry, speaker, named in zip(entries, _speakers(entries), entry_words(entries), strict=True)
    )
    _store(DocumentKind.ENTRY, project_id, rows)


@receiver(entries_removed)
def drop_entries(project_id: int, entries: Sequence[Entry], **_: Any) -> None:
    _drop(DocumentKind.ENTRY, project_id, (entry.pk for entry in entries))


@receiver(entries_changed)
def index_entries_again(project_id: int, entries: Sequence[Entry], **_: Any) -> None:
    drop_entries(project_id, entries)
    index_entries(project_id, entries)


def _store_suggestions(project_id: int, category_id: int | None, suggestions: Sequence[Suggestion]) -> None:
    rows = (
        _Row(one.pk, one.track_id, tokenise(one.wording, speaker, key=one.key).plus(named), category_id)
        for one, speaker, named in zip(
            suggestions, _speakers(suggestions), map(suggestion_words, suggestions), strict=True
        )
    )
    _store(DocumentKind.SUGGESTION, project_id, rows)


@receiver(suggestions_stored)
def index_suggestions(run: Run, suggestions: Sequence[Suggestion], **_: Any) -> None:
    _store_suggestions(run.project_id, run.category_id, suggestions)


@receiver(subjects_proposed)
def index_suggestions_again(category: Category, suggestions: Sequence[Suggestion], **_: Any) -> None:
    _drop(DocumentKind.SUGGESTION, category.project_id, (one.pk for one in suggestions))
    _store_suggestions(category.project_id, category.pk, suggestions)


@receiver(suggestions_dropped)
def drop_superseded(project_id: int, ids: Sequence[int], **_: Any) -> None:
    _drop(DocumentKind.SUGGESTION, project_id, ids)


def drop_suggestions(project_id: int, track_ids: Sequence[int]) -> None:
    Document.objects.filter(track__in=track_ids, pk__range=DocumentKind.SUGGESTION.ids(project_id)).delete()


@receiver(tracks_published)
def settle_after_import(**_: Any) -> None:
    transaction.on_commit(backends.settle, robust=True)


@receiver(sentences_corrected)
def index_sentences_again(track: Track, sentences: Sequence[Sentence], gone: Sequence[int], **_: Any) -> None:
    _drop(DocumentKind.CUE, track.project_id, [*gone, *(one.pk for one in sentences)])
    index_sentences(track.project_id, ((one.pk, track.pk, line_tokens(one)) for one in sentences))


def _lines(model: type[Sentence | Cue], tracks: Sequence[Track], words_of: Tokenise) -> list[tuple[int, int, Tokens]]:
    kind = TrackKind.SPEECH if model is Sentence else TrackKind.PICTURE
    rows = model.objects.filter(track__in=[track.pk for track in tracks if track.kind == kind]).order_by()
    return [
        (pk, track_id, words_of(text, speaker, tuple(map(tuple, readings))))
        for pk, track_id, text, speaker, readings in rows.values_list("pk", "track", "text", "speaker", "readings")
    ]


def _index_lines(tracks: Sequence[Track], words_of: Tokenise = tokenise) -> None:
    index_sentences(tracks[0].project_id, _lines(Sentence, tracks, words_of))
    index_captions(tracks[0].project_id, _lines(Cue, tracks, words_of))


def reindex_cues(track: Track) -> None:
    Document.objects.filter(track=track, pk__range=DocumentKind.CUE.ids(track.project_id)).delete()
    _index_lines([track])


def _index_all(tracks: Sequence[Track], words_of: Tokenise = tokenise) -> None:
    """They are of one project, and have no documents."""
    _index_lines(tracks, words_of)
    suggestions = Suggestion.objects.filter(track__in=tracks).defer("evidence")
    for run in Run.objects.filter(pk__in=suggestions.values("run")).only("project", "category"):
        index_suggestions(run, list(suggestions.filter(run=run)))
    index_entries(tracks[0].project_id, list(Entry.objects.filter(track__in=tracks, track__published=True)))


def _batches(tracks: QuerySet[Track]) -> Iterator[Sequence[Track]]:
    """Each is of one project, and has about `ROWS_A_STATEMENT` cues. The tracks added last come first."""
    for project_id in tracks.order_by("project").values_list("project", flat=True).distinct():
        ids = tracks.filter(project=project_id).order_by("-pk").values_list("pk", flat=True)
        for some in chunked(list(ids), ROWS_A_STATEMENT):
            own = Track.with_unpublished.filter(pk__in=some).order_by("-pk")
            yield from constrained_batches(own, ROWS_A_STATEMENT, get_len=lambda track: track.cue_count, strict=False)


def unindexed_tracks() -> QuerySet[Track]:
    return Track.with_unpublished.filter(pk__in=UnindexedTrack.objects.values("track"))


def catch_up(tracks: QuerySet[Track], progress: Progress = SILENT) -> None:
    """Index some of `unindexed_tracks` in short transactions, while people work on them."""
    done, total = 0, tracks.count()
    for batch in _batches(tracks):
        words_of = cache(tokenise)  # The text is cut here, and read again under the lock in case it has changed.
        for model in (Sentence, Cue):
            _lines(model, batch, words_of)
        with transaction.atomic():
            lock_tracks(track.pk for track in batch)
            UnindexedTrack.objects.filter(track__in=batch).delete()
            Document.objects.filter(track__in=batch).delete()
            _index_all(batch, words_of)
        progress.step(done := done + len(batch), total)


@transaction.atomic
def rebuild_index() -> int:
    """Index every project from nothing, as after a restore. Returns how many documents there are."""
    backends.empty()
    UnindexedTrack.objects.all().delete()
    for batch in _batches(Track.with_unpublished.filter(copy_of=None)):
        _index_all(batch)
    backends.settle()
    return Document.objects.count()
