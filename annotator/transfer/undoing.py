"""Undoing what an import did to earlier tracks: a correction back to their text, so later work is kept."""

import json
from dataclasses import replace
from functools import partial
from typing import Any

from django.core.serializers.json import DjangoJSONEncoder
from django.db.models import Exists, F, OuterRef

from annotator.corpus.models import Track
from annotator.corpus.publishing import free_archive_id, show_tracks
from annotator.jobs.pacing import Pacer
from annotator.labelling.models import Activity, Description, Mark
from annotator.labelling.visibility import CORRECTIONS
from annotator.search.indexing import reindex_cues
from annotator.text.messages import InputError
from annotator.text.progress import Progress
from annotator.transfer import work
from annotator.transfer.alignment import Alignment
from annotator.transfer.anchors import Transcript
from annotator.transfer.applying import set_actions, set_details
from annotator.transfer.corrections import Correction, signers, unplaced_work, with_corrected_sentences
from annotator.transfer.models import Import, Revision
from annotator.transfer.planning import details_of
from annotator.transfer.preparing import prepared
from annotator.transfer.removal import delete_hidden_labels, return_sign_offs, take_back_labels
from annotator.transfer.targets import stored_targets
from annotator.transfer.work import Move, Place


def check_undoable(record: Import) -> None:
    revisions = record.revisions.all()
    if hidden := revisions.filter(track__published=False).first():
        raise InputError(
            "%(title)s is no longer in the project. Bring it back first.", title=hidden.track.programme.title
        )
    texts = revisions.filter(track=OuterRef("track"), pk__lt=OuterRef("pk")).exclude(earlier=None, actions=None)
    if later := Revision.objects.filter(Exists(texts), earlier__isnull=False).exclude(import_record=record).last():
        values: dict[str, Any] = {"title": later.track.programme.title, "name": str(later.import_record or "")}
        raise InputError("%(title)s was corrected again, by %(name)s. Undo that first.", **values)


def undo(record: Import, progress: Progress) -> None:
    check_undoable(record)
    take_back_labels(record, progress)
    delete_hidden_labels(record)
    pacer, ids = Pacer(), list(record.revisions.order_by("-pk").values_list("pk", "track__programme"))
    for done, (pk, programme_id) in enumerate(ids):
        progress.step(done, len(ids))
        with prepared(record, [programme_id], partial(_way_back, record, pk, pacer), pacer) as (revision, correction):
            _undo(record, revision, correction)


def _way_back(record: Import, revision_id: int, pacer: Pacer) -> tuple[Revision, Correction | None]:
    """A correction back to the earlier text, if the text changed. It has no moves yet."""
    revision = Revision.objects.get(pk=revision_id)
    if revision.earlier_id is None:
        return revision, None
    track = revision.track
    now, earlier = Transcript.load(track.pk), Transcript.load(revision.earlier_id)
    alignment = Alignment(now, replace(earlier, ids=(), track_id=0), cleaned=record.kind == Import.Kind.CLEANING)
    if Activity.objects.filter(track=track, action__in=CORRECTIONS, at__gt=revision.created_at).exists():
        alignment.new = with_corrected_sentences(alignment)
    correction = Correction(alignment, [], [], 0)
    # A sign-off that the correction left standing was made on the earlier text.
    copy = Track.with_unpublished.get(pk=revision.earlier_id)
    if alignment.adds_text and not alignment.cleaned and (copy.sign_offs.exists() or not copy.signed_off_at):
        correction.withdrawn = signers(track.pk)
    correction.prepare(track, pacer)
    return revision, correction


def _undo(record: Import, revision: Revision, correction: Correction | None) -> None:
    track = revision.track
    for name, (before, after, *links) in revision.labels.items():
        kind, pk = name.split()
        model, verdict = (Mark, "label") if kind == "mark" else (Description, "sentences")
        earlier = {verdict: before} | ({"links": links[0]} if links else {})
        model.objects.filter(pk=pk, **{verdict: after}).update(**earlier, version=F("version") + 1)
    if revision.earlier and correction:
        _bring_back_text(record, revision, revision.earlier, correction)
    elif revision.actions:
        set_actions(Transcript.load(track.pk), revision.actions)
    _bring_back_details(revision)
    if record.kind == Import.Kind.MERGE and (merged := _merged_track(record)):
        show_tracks(record.project, [merged.pk])
        work.weigh(merged)
        reindex_cues(merged)
    work.weigh(track)
    revision.delete()


def _merged_track(record: Import) -> Track | None:
    """It comes back, unless its own import has been deleted since."""
    return Track.with_unpublished.filter(pk=record.subject or 0, source__import_record__deleted_at=None).first()


def _bring_back_text(record: Import, revision: Revision, copy: Track, correction: Correction) -> None:
    track, alignment, now = revision.track, correction.alignment, correction.alignment.old
    if record.kind == Import.Kind.MERGE and (merged := _merged_track(record)):
        _hand_back(revision, now, Transcript.load(merged.pk))
    moves = [
        _as_it_was(move, revision.places.get(work.name_of(move.row)))
        for move in work.follow(work.work_in(now), alignment)
    ]
    correction.moves = work.in_step(moves)
    for source, rows in unplaced_work(track.pk):
        found = work.follow(rows, Alignment(source, alignment.new))
        moves = [_as_it_was(move, revision.places.get(work.name_of(move.row))) for move in found]
        placed = [move for move in work.in_step(moves) if move.after]
        if source.track_id == copy.pk:  # What stood side by side before is no double.
            newer = [move for move in correction.moves if not revision.places.get(work.name_of(move.row), [None])[0]]
            correction.arrivals += work.without_doubles(placed, newer)
        else:
            correction.bring(placed)
    correction.apply(track, record, Revision())
    return_sign_offs(track, copy)


def _as_it_was(move: Move, places: list[Any] | None) -> Move:
    """Work that nobody has changed since goes back exactly, and so does any that finds no other place."""
    if not places:
        return move
    before, after = (place and Place.from_json(place) for place in places)
    if move.before._replace(text="") == (after or before)._replace(text=""):
        return move._replace(after=before)
    if before and move.after is None and move.before.key in (before.key, (after or before).key):
        own_wording = move.before.wording != move.before.text
        return move._replace(after=before._replace(wording=move.before.wording) if own_wording else before)
    return move


def _hand_back(revision: Revision, now: Transcript, merged: Transcript) -> None:
    """Give a track that was merged the work that it brought."""
    brought = [row for row in work.work_in(now) if work.name_of(row) in revision.absorbed]
    doubles = [
        row for source, rows in unplaced_work(now.track_id) if source.track_id == merged.track_id for row in rows
    ]
    work.carry(work.staying(brought, now), merged)
    work.strike_off(doubles)


def _bring_back_details(revision: Revision) -> None:
    """A detail that someone has changed since stays as they left it."""
    track = revision.track
    present = details_of(track, stored_targets(track.project_id, pk=track.pk)[0])
    present = json.loads(json.dumps(present, cls=DjangoJSONEncoder))
    details = {name: before for name, (before, after) in revision.details.items() if present.get(name) == after}
    if "external_id" in details:
        details["external_id"] = free_archive_id(track.project_id, details["external_id"])
    set_details(track, details)
