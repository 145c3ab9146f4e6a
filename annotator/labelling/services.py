"""What annotators and researchers do to labels."""

from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.utils import timezone

from annotator.accounts.models import User
from annotator.corpus.locks import lock_tracks
from annotator.corpus.models import Category, Cue, Track
from annotator.labelling.describing import change_from, checked_links, tidy
from annotator.labelling.history import record, stale
from annotator.labelling.leases import end_turn, item_of, withdraw_turn
from annotator.labelling.marking import candidates_under, checked_key, rivals_of, serve_again
from annotator.labelling.models import Activity, Description, Item, Mark, Origin, SignOff
from annotator.labelling.settling import readers_of, weigh_descriptions, weigh_marks
from annotator.labelling.sign_offs import has_signed_off, update_sign_off
from annotator.projects.audit import audit
from annotator.projects.permissions import Can, require
from annotator.text.messages import InputError

LONGEST_NOTE = 5000
# The same words on the same cue within this time are a request sent twice.
REPEAT = timedelta(hours=12)


@transaction.atomic
def save_mark(
    category: Category,
    segment: Mapping[str, Any],
    key: str,
    label: str,
    *,
    uuid: UUID | None = None,
    version: int | None = None,
    by: User,
) -> tuple[Mark, bool]:
    """Store the user's verdict on a `passages.passage`, and say whether the mark is new.

    To change one, give its `uuid` and the `version` that the edit started from. `Stale` is raised if that is not the
    stored one, or if the user has already marked this passage and key term otherwise.
    """
    require(by, Can.ANNOTATE, category.project)
    key = checked_key(segment["text"], key, label)
    lock_tracks([segment["track_id"]])
    own = Mark.objects.filter(author=by, origin=Origin.ANNOTATED, track=segment["track_id"], category=category)
    named = own.filter(uuid=uuid).first() if uuid else None
    twin = own.filter(
        key=key, **{name: segment[name] for name in ("first_cue_id", "start_offset", "last_cue_id", "end_offset")}
    ).first()
    if twin and named and twin != named:
        raise InputError("You have already marked this passage with this key term.")
    if twin and twin.label == label:
        return twin, False
    mark = named or twin
    if mark and mark.version != version:
        raise stale(mark)
    created = mark is None
    if mark is None:
        if uuid and Mark.objects.filter(uuid=uuid).exists():
            raise InputError("This id belongs to another mark.")
        mark = Mark(category=category, author=by, **({"uuid": uuid} if uuid else {}))
    left = candidates_under(named) if named and not twin else []
    if not twin:
        for name, value in segment.items():
            setattr(mark, name, value)
    mark.key, mark.label, mark.version = key, label, (version or 0) + 1
    mark.save()
    serve_again(left, mark, by)
    for item in candidates_under(mark):
        end_turn(item, by)
    weigh_marks(mark.track_id, category.pk)
    record(mark, Activity.Action.ADDED if created else Activity.Action.CHANGED, by)
    mark.refresh_from_db(fields=["standing"])
    return mark, created


@transaction.atomic
def remove_mark(mark: Mark, *, version: int | None = None, by: User) -> None:
    """People remove only their own. Others' are overruled by `settle_mark`."""
    require(by, Can.ANNOTATE if mark.origin == Origin.ANNOTATED else Can.VIEW, mark.category.project)
    if mark.author_id != by.pk:
        raise PermissionDenied
    lock_tracks([mark.track_id])
    if (current := Mark.objects.filter(pk=mark.pk).first()) is None:
        return
    if version not in (None, current.version):
        raise stale(current)
    record(current, Activity.Action.REMOVED, by)
    left = candidates_under(current) if current.origin == Origin.ANNOTATED else []
    current.delete()
    serve_again(left, mark, by)
    weigh_marks(mark.track_id, mark.category_id)


def _check_replacing(stored: Mark | Description, ruling: Mark | Description, version: int | None) -> None:
    if stored.version != version and (version is not None or stored.author_id != ruling.author_id):
        raise stale(stored, ruling)


@transaction.atomic
def settle_mark(mark: Mark, label: str, *, version: int | None = None, by: User | None) -> Mark:
    """Rule that this mark's passage and key term count, with the given label. Unsure keeps it out of training.

    To replace someone else's ruling, give its `version`. Otherwise `Stale` is raised.
    """
    require(by, Can.SETTLE, mark.category.project)
    checked_key(mark.text, mark.key, label)
    lock_tracks([mark.track_id])
    ruling = Mark(
        **mark.segment_fields(), category=mark.category, key=mark.key, label=label, author=by, origin=Origin.RULING
    )
    if earlier := [rival for rival in rivals_of(mark) if rival.origin == Origin.RULING]:
        last = max(earlier, key=lambda rival: rival.updated_at)
        if (last.extent, last.key, last.label) == (mark.extent, mark.key, label):
            return last
        _check_replacing(last, ruling, version)
        Mark.objects.filter(pk__in=[rival.pk for rival in earlier if rival != last]).delete()
        # It keeps its address, at which a colleague may have it open.
        ruling.pk, ruling.uuid, ruling.created_at = last.pk, last.uuid, last.created_at
        ruling.version = last.version + 1
    ruling.save()
    weigh_marks(mark.track_id, mark.category_id)
    record(ruling, Activity.Action.SETTLED, by)
    return ruling


@transaction.atomic
def sign_off(track: Track, fully_marked: bool = True, *, by: User) -> None:
    """Say that the user has marked all of a track, or take that back.

    A track that overlap gave to several people counts as fully marked once they have all said so.
    """
    require(by, Can.ANNOTATE, track.project)
    lock_tracks([track.pk])
    track.refresh_from_db()
    unchanged = has_signed_off(track, by) if fully_marked else by.pk not in readers_of(track.pk)
    if unchanged or (item := item_of(track)) is None:
        return
    track.sign_offs.filter(reader=by).delete()
    if fully_marked:
        end_turn(item, by)
        categories = track.project.categories.all()
        SignOff.objects.bulk_create(SignOff(track=track, category=each, reader=by) for each in categories)
        audit(track.project, by, "Signed %(title)s off as fully marked", title=track.programme.title)
    else:
        withdraw_turn(item, by)
        audit(track.project, by, "Took back the sign-off of %(title)s", title=track.programme.title)
    update_sign_off(track, by)
    for category_id in set(Mark.objects.filter(track=track).values_list("category", flat=True)):
        weigh_marks(track.pk, category_id)


def save_description(
    cue: Cue,
    sentences: Sequence[str],
    *,
    links: Sequence[list[list[int]] | None] | None = None,
    draft: list[str] | None = None,
    version: int | None = None,
    by: User,
) -> tuple[Description, bool]:
    """Store the user's description of a caption, and say whether it is new. No lease is needed, so no work is refused.

    To change one, give the `version` that the edit started from. `Stale` is raised if that is not the stored one.
    A sentence whose `links` are None gets the proposed ones.
    """
    require(by, Can.ANNOTATE, cue.track.project)
    given, sentences = sentences, tidy(sentences)
    links = checked_links(links, cue, given) if sentences else []
    with transaction.atomic():
        lock_tracks([cue.track_id])
        rivals = list(cue.descriptions.all())
        own = next((one for one in rivals if one.author_id == by.pk and one.origin == Origin.ANNOTATED), None)
        if own and own.sentences == sentences:
            if links is not None and links != own.links:
                own.links = links
                own.save(update_fields=["links"])
            return own, False
        if own and own.version != version:
            raise stale(own)
        if own is None and (item := item_of(cue)):
            end_turn(item, by)
        saved = own or Description(project_id=cue.track.project_id, track=cue.track, cue=cue, author=by)
        saved.sentences, saved.links, saved.version = sentences, links, (version or 0) + 1
        saved.draft = saved.draft if draft is None else draft
        saved.draft_change = None if saved.draft is None else change_from(saved.draft, sentences)
        saved.save()
        weigh_descriptions(rivals if own else [*rivals, saved])
        record(saved, Activity.Action.CHANGED if own else Activity.Action.ADDED, by)
    return saved, own is None


@transaction.atomic
def remove_description(cue: Cue, *, version: int | None = None, by: User) -> None:
    """Take back the user's own, if there is one, so that the caption is served again."""
    require(by, Can.ANNOTATE, cue.track.project)
    lock_tracks([cue.track_id])
    if (own := cue.descriptions.filter(author=by, origin=Origin.ANNOTATED).first()) is None:
        return
    if version not in (None, own.version):
        raise stale(own)
    item = item_of(cue)
    record(own, Activity.Action.REMOVED, by)
    own.delete()
    weigh_descriptions(list(cue.descriptions.all()))
    if item:
        withdraw_turn(item, by)


@transaction.atomic
def settle_caption(cue: Cue, sentences: Sequence[str], *, version: int | None = None, by: User | None) -> Description:
    """Say which description of a caption counts. The annotators' own stay as they are.

    To replace someone else's ruling, give its `version`. Otherwise `Stale` is raised.
    """
    require(by, Can.SETTLE, cue.track.project)
    sentences = tidy(sentences)
    lock_tracks([cue.track_id])
    rivals = list(cue.descriptions.all())
    ruling = next((one for one in rivals if one.origin == Origin.RULING), None)
    if ruling and ruling.sentences == sentences:
        return ruling
    if ruling is None:
        ruling = Description(project_id=cue.track.project_id, track=cue.track, cue=cue, version=0)
    else:
        _check_replacing(ruling, Description(sentences=sentences, author=by), version)
    ruling.links = next((one.links for one in rivals if one.sentences == sentences), None)
    ruling.sentences, ruling.author, ruling.origin, ruling.version = sentences, by, Origin.RULING, ruling.version + 1
    ruling.save()
    weigh_descriptions(list(cue.descriptions.all()))
    Item.objects.filter(cue=cue).update(wanted=0, vacancies=0)
    record(ruling, Activity.Action.SETTLED, by)
    return ruling


@transaction.atomic
def add_comment(cue: Cue, text: str, *, by: User) -> tuple[Activity, bool]:
    """Returns the comment, and whether it is new."""
    require(by, Can.VIEW, cue.track.project)
    if not text.strip():
        raise InputError("The comment is empty.")
    if len(text) > LONGEST_NOTE:
        raise InputError("A comment may have up to %(length)s characters.", length=LONGEST_NOTE)
    lock_tracks([cue.track_id])
    fields = {"cue": cue, "by": by, "action": Activity.Action.COMMENTED, "note": text}
    if same := Activity.objects.filter(**fields, at__gt=timezone.now() - REPEAT).first():
        return same, False
    return Activity.objects.create(project_id=cue.track.project_id, track=cue.track, **fields), True
