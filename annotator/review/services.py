"""What an editor does to one item."""

from collections.abc import Sequence
from copy import copy
from typing import Any

from django.db import transaction
from django.db.models import prefetch_related_objects
from django.utils import timezone

from annotator.accounts.models import User
from annotator.corpus.locks import lock_tracks
from annotator.corpus.models import Category, Track
from annotator.names.choices import Choice
from annotator.projects.audit import audit
from annotator.projects.permissions import Can, require
from annotator.review import conflicts, naming, overlaps
from annotator.review.entries import delete_decisions, save_entry, store_entries
from annotator.review.kinds import entry_kind, move_to
from annotator.review.models import Decision, Entry, OpenSuggestion, Reason, Verdict
from annotator.runs.models import Suggestion
from annotator.text.messages import InputError, gettext_noop


class SuggestionGone(InputError):
    """Its programme was corrected or deleted while it was being decided."""


def decision_on(suggestion: Suggestion, verdict: Verdict, by: User | None, **fields: Any) -> Decision:
    """An unsaved decision."""
    run = suggestion.run
    decision = Decision(**suggestion.segment_fields(), verdict=verdict, by=by, **fields)
    decision.first_cue, decision.last_cue = suggestion.first_cue, suggestion.last_cue
    decision.project_id, decision.category_id, decision.run = run.project_id, run.category_id, run
    decision.suggestion, decision.key, decision.score = suggestion, suggestion.key, suggestion.score
    return decision


def entry_of(decision: Decision, wording: str, **changes: Any) -> Entry:
    """An unsaved entry, in the decision's place unless `changes` say otherwise."""
    shared = {name: getattr(decision, name) for name in ("project_id", "category_id", "key", "run_id", "score")}
    approval = {"approver_id": decision.by_id, "approved_at": decision.at, "bulk": decision.batch_id is not None}
    return Entry(**decision.segment_fields() | shared | approval | changes, decision=decision, wording=wording)


def _store(decision: Decision, entry: Entry | None) -> Decision:
    """An accepted "None" is a decision without an entry."""
    decision.save()
    if entry is None or not entry.wording:
        decision.refresh_from_db(fields=["entry"])  # it still holds the unsaved one
        overlaps.close([decision], decision.category_id)
    else:
        if entry.pk:
            save_entry(entry)
        else:
            store_entries([entry])
        overlaps.close([decision, entry], decision.category_id)
    return decision


def _claim(suggestion: Suggestion, verdict: Verdict, by: User | None, **fields: Any) -> Decision:
    require(by, Can.REVIEW, suggestion.run.project)
    lock_tracks([suggestion.track_id])
    if not Suggestion.objects.filter(pk=suggestion.pk, track__published=True).exists():
        raise SuggestionGone(gettext_noop("This suggestion is gone, because its programme was corrected or deleted."))
    drawn_from = OpenSuggestion.objects.filter(pk=suggestion.pk).values_list("drawn_from", flat=True).first()
    return decision_on(suggestion, verdict, by, drawn_from=drawn_from, **fields)


def _make_way(suggestion: Suggestion, decision: Decision, entry: Entry | None, version: int | None) -> None:
    """Undo the decision that already covers the item, if `version` names it. Otherwise raise `Stale`."""
    category_id = suggestion.run.category_id
    if (cover := overlaps.decided_as([suggestion], category_id)[0]) is None:
        return
    earlier = cover.decision if isinstance(cover, Entry) else cover
    if earlier.version != version:
        raise conflicts.AlreadyDecided(earlier, decision, entry)
    if earlier.suggestion_id == suggestion.pk:
        decision.drawn_from = earlier.drawn_from
    undo_decision(earlier, by=decision.by)
    if overlaps.decided_as([suggestion], category_id)[0]:
        raise InputError("Several decisions cover this item. Undo them on its programme's timeline first.")


def _check(entry: Entry) -> None:
    entry_kind(entry.task).check(entry)
    if overlaps.entries_like(entry):
        raise InputError("There is already an entry for this passage. Correct or undo that one.")


def _content(item: Entry | Suggestion) -> tuple[object, ...]:
    """All that an edit can change."""
    return item.wording, item.key, item.first_cue_id, item.start_offset, item.last_cue_id, item.end_offset


def _edit(entry: Entry, sentences: Sequence[str] | None, key: str | None, span: tuple[int, int] | None) -> None:
    kind = entry_kind(entry.task)
    kind.move(entry, key, span)
    if sentences is not None:
        entry.wording = kind.wording(sentences)


@transaction.atomic
def accept_suggestion(suggestion: Suggestion, *, version: int | None = None, by: User | None) -> Decision:
    """Make an entry of the suggestion as it stands.

    If the item is already decided, `Stale` is raised, unless `version` names that decision, which is then undone.
    The same holds for an edit and a rejection.
    """
    return edit_suggestion(suggestion, version=version, by=by)


@transaction.atomic
def edit_suggestion(
    suggestion: Suggestion,
    *,
    sentences: Sequence[str] | None = None,
    key: str | None = None,
    span: tuple[int, int] | None = None,
    name: Choice | None = None,
    version: int | None = None,
    by: User | None,
) -> Decision:
    """Accept with other wording, another key term or name, or other first and last sentences. What is left out stays.

    An edit that changes nothing, or only the name, is an accept: the run was right.
    For a description, no sentences means "None".
    """
    decision = _claim(suggestion, Verdict.EDIT, by)
    entry = entry_of(decision, suggestion.wording)
    _edit(entry, sentences, key, span)
    if _content(entry) == _content(suggestion):
        decision.verdict = Verdict.ACCEPT
    _make_way(suggestion, decision, entry, version)
    if decision.verdict == Verdict.EDIT:
        _check(entry)
    entry_kind(entry.task).name(entry, name, suggestion)
    return _store(decision, entry)


@transaction.atomic
def reject_suggestion(
    suggestion: Suggestion, reason: str = Reason.WRONG, *, note: str = "", version: int | None = None, by: User | None
) -> Decision:
    if reason not in Reason.values:
        raise InputError("The reason must be one of: %(known)s.", known=", ".join(Reason.values))
    decision = _claim(suggestion, Verdict.REJECT, by, reason=reason, note=note)
    _make_way(suggestion, decision, None, version)
    return _store(decision, None)


@transaction.atomic
def add_entry(
    track: Track,
    span: tuple[int, int],
    *,
    category: Category | None = None,
    key: str = "",
    sentences: Sequence[str] | None = None,
    name: Choice | None = None,
    by: User | None,
) -> Decision:
    """Add what the model missed. `span` is the positions of the first and last sentence, or twice a caption's."""
    project = track.project
    require(by, Can.REVIEW, project)
    lock_tracks([track.pk])
    kind = entry_kind(track.task)
    passage = kind.segment(track, span)
    category, key, wording = kind.added(track, passage["text"], category, key, sentences)
    decision = Decision(**passage, project=project, category=category, key=key, verdict=Verdict.ADD, by=by)
    entry = entry_of(decision, wording)
    _check(entry)
    kind.name(entry, name)
    return _store(decision, entry)


@transaction.atomic
def correct_entry(
    entry: Entry,
    *,
    sentences: Sequence[str] | None = None,
    key: str | None = None,
    span: tuple[int, int] | None = None,
    name: Choice | None = None,
    version: int | None = None,
    by: User | None,
) -> Entry:
    """Change an entry as `edit_suggestion` would have, and return it as it now is. It keeps its id, run and score.

    Its decision becomes this editor's, and made one by one: it leaves its batch, and the next training reads it.
    `Stale` is raised if a `version` is given that is not the stored one.
    """
    require(by, Can.REVIEW, entry.project)
    lock_tracks([entry.track_id])
    current = Entry.objects.filter(pk=entry.pk, track__published=True).select_related("decision").first()
    if current is None:
        raise InputError("This entry is gone, because its decision was undone.")
    entry, decision, before, earlier_wording = current, current.decision, _content(current), current.wording
    earlier_key = entry.key
    covered = overlaps.covered_by([entry], entry.category_id)
    stored = copy(entry)
    _edit(entry, sentences, key, span)
    earlier_name = entry.name
    if name is not None or (
        entry.key != earlier_key and not (earlier_name and naming.still_fits(earlier_name, entry.key))
    ):
        entry_kind(entry.task).name(entry, name)
    if _content(entry) == before and entry.name == earlier_name:
        return entry
    if version not in (None, stored.version):
        raise conflicts.stale_entry(stored, entry)
    if _content(entry) != before:
        _check(entry)
    if not entry.wording:
        raise InputError("Write at least one action sentence.")
    if decision.verdict == Verdict.ADD:
        move_to(decision, entry.segment_fields())
        decision.key = entry.key
    else:
        as_suggested = decision.suggestion and _content(decision.suggestion) == _content(entry)
        decision.verdict = Verdict.ACCEPT if as_suggested else Verdict.EDIT
    decision.by, decision.at, decision.batch = by, timezone.now(), None
    entry.approver, entry.approved_at, entry.bulk = by, decision.at, False
    _store(decision, entry)
    overlaps.open_uncovered(covered, entry.category_id)
    title = entry.track.programme.title
    audit(entry.project, by, "Corrected an entry in %(title)s: %(text)s", title=title, text=earlier_wording[:80])
    return entry


def remove(decisions: Sequence[Decision]) -> None:
    """Delete decisions of one category with their entries, and queue again what only they covered."""
    category_id = decisions[0].category_id
    lock_tracks(decision.track_id for decision in decisions)
    prefetch_related_objects(list(decisions), *overlaps.CUES)
    entries = list(Entry.objects.filter(decision__in=decisions).select_related(*overlaps.CUES))
    covered = overlaps.covered_by([*decisions, *entries], category_id)
    delete_decisions(decisions)
    overlaps.open_uncovered(covered, category_id)


@transaction.atomic
def undo_decision(decision: Decision, *, version: int | None = None, by: User | None) -> None:
    """Take back any editor's decision. Its entry goes, and its suggestion waits again.

    `Stale` is raised if a `version` is given that is not the stored one.
    """
    require(by, Can.REVIEW, decision.project)
    lock_tracks([decision.track_id])
    if (current := Decision.objects.filter(pk=decision.pk).first()) is None:
        return
    if version not in (None, current.version):
        raise conflicts.stale_undo(current)
    remove([decision])
    if decision.drawn_from is not None:
        OpenSuggestion.objects.filter(pk=decision.suggestion_id or 0).update(drawn_from=decision.drawn_from)
    audit(
        decision.project,
        by,
        "Undid a decision in %(title)s: %(text)s",
        title=decision.track.programme.title,
        text=decision.text[:80],
    )


@transaction.atomic
def undo_own_decision(suggestion: Suggestion, *, version: int | None = None, by: User) -> None:
    """Take back the decision on a suggestion, if it has one. If it has become someone else's, give its `version`."""
    require(by, Can.REVIEW, suggestion.run.project)
    lock_tracks([suggestion.track_id])
    if decision := Decision.objects.filter(suggestion=suggestion).first():
        if version is None and decision.by_id != by.pk:
            raise conflicts.stale_undo(decision)
        undo_decision(decision, version=version, by=by)
