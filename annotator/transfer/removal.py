"""Deleting an import, bringing it back, and forgetting it. Until it is forgotten, all that it held is only hidden."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import timedelta
from functools import partial
from itertools import chain
from typing import Any

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone
from more_itertools import chunked

from annotator.corpus.models import Cue, Programme, Track
from annotator.corpus.publishing import show_tracks
from annotator.jobs.models import ACTIVE
from annotator.jobs.pacing import Pacer
from annotator.labelling.marking import close_again
from annotator.labelling.models import Activity, Description, Mark, Origin, SignOff
from annotator.labelling.sign_offs import update_sign_off
from annotator.labelling.visibility import CORRECTIONS
from annotator.media import places
from annotator.projects.models import UNDO_TIME, Project
from annotator.review.models import Decision, Entry
from annotator.search.models import Document
from annotator.text.progress import Progress
from annotator.transfer import work
from annotator.transfer.alignment import Alignment
from annotator.transfer.anchors import Transcript
from annotator.transfer.batches import holding
from annotator.transfer.corrections import stop_serving
from annotator.transfer.models import Import, Revision, Source, UnplacedWork
from annotator.transfer.preparing import prepared
from annotator.transfer.rewriting import copy_text

TRACKS_A_TURN = 200
ROWS_A_TURN = 500
UNCONFIRMED_TIME = timedelta(days=7)
# The counts of `work_held` that are people's doing.
PEOPLES = ("marks", "descriptions", "decisions", "sign_offs", "comments", "sentences", "media", "unplaced")


def tracks_of(record: Import) -> QuerySet[Track]:
    """Those that it added, but for any that has been merged into another."""
    return Track.with_unpublished.filter(source__import_record=record, copy_of=None)


def added_elsewhere(record: Import, **where: Any) -> list[QuerySet[Any]]:
    """The marks, and the descriptions, that an import put on other imports' tracks."""
    return [
        model._default_manager.filter(
            pk__in=record.additions.filter(kind=kind).values("label_id"), origin=Origin.IMPORTED, **where
        )
        for kind, model in work.LABELS.items()
    ]


def work_held(record: Import) -> dict[str, int]:
    """What deleting an import would take."""
    held = work_on(tracks_of(record).filter(published=True))
    held["imported"] += sum(rows.count() for rows in added_elsewhere(record, track__published=True))
    return held


def work_on(tracks: QuerySet[Track]) -> dict[str, int]:
    """`marks` and `descriptions` are people's, and `imported` from files."""
    # Counted here: before it has statistics, PostgreSQL takes minutes over the same as nested subqueries.
    going = Counter(tracks.values_list("programme", flat=True))
    shown = Track.objects.filter(programme__in=tracks.values("programme")).values_list(
        "programme", "programme__media_original"
    )
    whole = [(pk, media) for (pk, media), count in Counter(shown).items() if count == going[pk]]

    def held(model: Any) -> QuerySet[Any]:
        return model.objects.filter(track__in=tracks)

    marks, descriptions, activity = held(Mark), held(Description), held(Activity)
    imported = sum(labels.filter(origin=Origin.IMPORTED).count() for labels in (marks, descriptions))
    return {
        "programmes": len(whole),
        "tracks": going.total() - sum(going[pk] for pk, _ in whole),
        "marks": marks.exclude(origin=Origin.IMPORTED).count(),
        "descriptions": descriptions.exclude(origin=Origin.IMPORTED).count(),
        "decisions": held(Decision).count(),
        "entries": held(Entry).count(),
        "imported": imported,
        "sign_offs": held(SignOff).exclude(reader=None).values("track", "reader").distinct().count(),
        "comments": activity.filter(action=Activity.Action.COMMENTED).count(),
        "sentences": activity.filter(action__in=CORRECTIONS).count(),
        "media": sum(1 for _, media in whole if media and not places.is_outside(media)),
        "unplaced": held(UnplacedWork).count(),
    }


def hide_import(record: Import, progress: Progress) -> None:
    """Finish deleting an import, whose tracks are already unpublished."""
    take_back_labels(record, progress)
    pacer = Pacer()
    for batch in chunked(list(tracks_of(record).values_list("pk", flat=True)), TRACKS_A_TURN):
        progress.step(0, 1)
        with pacer.turn():
            holding(record.project, batch)
            stop_serving(record.project_id, batch)
    delete_uploads(record)
    if not record.published_at:
        _forget(record, progress)


def take_back_labels(record: Import, progress: Progress) -> None:
    """Move the labels and sign-offs that an import put on earlier tracks to hidden copies of those."""
    pacer = Pacer()
    work.strike_off(list(chain(*added_elsewhere(record, track__copy_of__isnull=False))))
    signed = SignOff.objects.filter(import_id=record.pk).exclude(track__source__import_record=record)
    ids = {
        pk
        for rows in (*added_elsewhere(record), signed)
        for pk in rows.filter(track__copy_of=None).values_list("track", flat=True)
    }
    for done, pk in enumerate(sorted(ids)):
        progress.step(done, len(ids))
        programmes = Track.with_unpublished.filter(pk=pk).values_list("programme", flat=True)
        with prepared(record, list(programmes), partial(_with_a_copy, pk, pacer), pacer) as (track, text, copy):
            work.carry(work.staying(chain(*added_elsewhere(record, track=pk)), text), copy, shown=False)
            SignOff.objects.filter(import_id=record.pk, track=pk).update(track=copy.track_id)
            update_sign_off(track)
            work.weigh(track)


def _with_a_copy(track_id: int, pacer: Pacer) -> tuple[Track, Transcript, Transcript]:
    track, text = Track.with_unpublished.get(pk=track_id), Transcript.load(track_id)
    return track, text, copy_text(track, text, pacer)


def return_sign_offs(track: Track, copy: Track, **where: Any) -> None:
    """Give a track the sign-offs that a copy holds, but for those of imports that have been taken back."""
    standing = Import.objects.filter(deleted_at=None, undone_at=None).values("pk")
    was_signed_off = track.signed_off_at
    if copy.sign_offs.filter(Q(import_id=None) | Q(import_id__in=standing), **where).update(track=track):
        close_again(track)
        if track.signed_off_at and copy.signed_off_at and not was_signed_off:
            track.signed_off_at, track.signed_off_by = copy.signed_off_at, copy.signed_off_by
            track.save(update_fields=["signed_off_at", "signed_off_by"])


def restore_import(record: Import, progress: Progress) -> None:
    pacer, ids = Pacer(), list(tracks_of(record).filter(published=False).values_list("pk", flat=True))
    for done, batch in enumerate(chunked(ids, TRACKS_A_TURN)):
        progress.step(done * TRACKS_A_TURN, len(ids))
        with pacer.turn():
            holding(record.project, batch)
            show_tracks(record.project, batch)
    record.sources.filter(came_with__isnull=False, came_with__deleted_at=None).update(
        import_record=F("came_with"), came_with=None
    )
    for copy in _copies_with_labels(record):
        progress.step(1, 1)
        with pacer.turn():
            _return_labels(record, copy)


def _copies_with_labels(record: Import) -> Iterator[Track]:
    held = [*added_elsewhere(record), SignOff.objects.filter(import_id=record.pk)]
    holders = Q.create([("pk__in", rows.values("track")) for rows in held], Q.OR)
    return iter(Track.with_unpublished.filter(holders, copy_of__isnull=False))


def _return_labels(record: Import, copy: Track) -> None:
    assert copy.copy_of
    track = copy.copy_of
    while track.copy_of:  # It has been merged into another.
        track = track.copy_of
    holding(record.project, [track.pk])
    alignment = Alignment(Transcript.load(copy.pk), Transcript.load(track.pk))
    present = work.staying(work.work_in(alignment.new), alignment.new)
    moves = work.follow(chain(*added_elsewhere(record, track=copy)), alignment)
    unplaced, moves = [move for move in moves if not move.after], [move for move in moves if move.after]
    work.carry(work.without_doubles(moves, present), alignment.new)
    work.list_unplaced(unplaced, track, record)
    if not alignment.adds_text:
        return_sign_offs(track, copy, import_id=record.pk)
    work.weigh(track)


def overdue(project: Project) -> tuple[QuerySet[Import], QuerySet[Revision], QuerySet[Track]]:
    """The imports and revisions that can no longer be undone or confirmed, and the copies that nothing needs."""
    now = timezone.now()
    long_ago, imports = now - UNDO_TIME, project.imports.exclude(job__state__in=ACTIVE)
    unconfirmed = Q(step=Import.Step.PREVIEW, created_at__lt=now - UNCONFIRMED_TIME)
    revisions = Revision.objects.filter(track__project=project, created_at__lt=long_ago)
    revisions = revisions.exclude(import_record__published_at__gte=long_ago)
    copies = Track.with_unpublished.filter(project=project, copy_of__isnull=False)
    here = OuterRef("pk")
    needs = [
        Revision.objects.filter(
            Q(earlier=here) | Q(import_record__subject=here, import_record__kind=Import.Kind.MERGE)
        ),
        SignOff.objects.filter(track=here, import_id__in=project.imports.exclude(deleted_at=None).values("pk")),
        Activity.objects.filter(track=here, action=Activity.Action.COMMENTED),
        Track.with_unpublished.filter(copy_of=here),
        *(model._default_manager.filter(track=here) for model in (Mark, Description, Decision)),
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
    delete_tracks(list(copies.values_list("pk", flat=True)), progress)


def delete_hidden_labels(record: Import) -> None:
    pacer = Pacer()
    for hidden in added_elsewhere(record, track__copy_of__isnull=False):
        while pks := list(hidden.values_list("pk", flat=True)[:ROWS_A_TURN]):
            with pacer.turn():
                hidden.filter(pk__in=pks).delete()
    record.additions.all().delete()


def _forget(record: Import, progress: Progress) -> None:
    delete_hidden_labels(record)
    SignOff.objects.filter(import_id=record.pk).delete()
    ids = list(tracks_of(record).values_list("pk", flat=True))
    copies = Track.with_unpublished.filter(Q(copy_of__in=tracks_of(record)) | Q(copy_of__copy_of__in=tracks_of(record)))
    delete_tracks([*copies.order_by("-pk").values_list("pk", flat=True), *ids], progress)
    Source.objects.filter(import_record=record).delete()
    delete_uploads(record)
    record.delete()


def delete_tracks(ids: Sequence[int], progress: Progress) -> None:
    """Delete unpublished tracks in short transactions, starting with what points to their cues."""
    pacer = Pacer()
    on_cues = [field.related_model for field in Cue._meta.get_fields(include_hidden=True) if field.one_to_many]
    in_order: list[Any] = [Document, *dict.fromkeys(on_cues), Cue]
    for done, batch in enumerate(chunked(ids, TRACKS_A_TURN)):
        for model in in_order:
            rows = model._default_manager.filter(track__in=batch).order_by()
            while pks := list(rows.values_list("pk", flat=True)[:ROWS_A_TURN]):
                some = model._default_manager.filter(pk__in=pks)
                with pacer.turn():
                    if model is Cue:  # Nothing points to them now, so Django need not look.
                        some._raw_delete(some.db)
                    else:
                        some.delete()
                progress.step(done * TRACKS_A_TURN, len(ids))
        with pacer.turn():
            tracks = Track.with_unpublished.filter(pk__in=batch)
            programmes = Programme.with_unpublished.filter(pk__in=list(tracks.values_list("programme", flat=True)))
            tracks.delete()
            programmes.filter(~Exists(Track.with_unpublished.filter(programme=OuterRef("pk")))).delete()


def delete_uploads(record: Import) -> None:
    places.delete(*chain(*record.uploads.values_list("file", "place")))
    record.uploads.all().delete()
