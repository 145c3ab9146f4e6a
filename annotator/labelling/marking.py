"""Making, removing and settling marks, random negatives, and signing a programme off."""

import random
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any
from uuid import UUID

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import QuerySet

from annotator.accounts.models import User
from annotator.corpus.models import Category, Programme
from annotator.labelling.history import Stale, record
from annotator.labelling.intake import lock, segment_of_item, unmarked_candidates
from annotator.labelling.leases import end_turn, item_of, withdraw_turn
from annotator.labelling.models import Activity, Item, Label, Mark, Origin, SignOff, Turn
from annotator.labelling.settled import finished_programmes, settled_marks
from annotator.labelling.sign_offs import has_signed_off, update_sign_off
from annotator.labelling.standing import marks_in, readers_of, rival_marks, weigh_marks
from annotator.projects.audit import audit
from annotator.projects.permissions import Can, granted, require
from annotator.text.messages import InputError

__all__ = ["add_random_negatives", "remove_random_negatives", "settle_mark", "sign_off"]

PLACE = ("first_cue", "start_offset", "last_cue", "end_offset")
MOST_RANDOM = 1000


def _key_in(text: str, key: str, label: str) -> str:
    """The key term as the passage spells it. One typed at another width is found too."""
    if label not in Label.values:
        raise InputError("The label must be one of: %(known)s.", known=", ".join(Label.values))
    spellings = (key.strip(), unicodedata.normalize("NFKC", key).strip())
    found = next((spelling for spelling in spellings if spelling in text and "\n" not in spelling), None)
    if found is None:
        raise InputError("The key term “%(key)s” is not in the passage.", key=key)
    if not found and label == Label.POSITIVE:
        raise InputError("A positive mark needs a key term.")
    return found


def _candidates_under(mark: Mark) -> list[Item]:
    items = Item.objects.filter(
        programme=mark.programme_id,
        queue__category=mark.category_id,
        cue__position__lte=mark.last_cue.position,
        last_cue__position__gte=mark.first_cue.position,
    )
    return [item for item in items.select_related("cue", "last_cue") if segment_of_item(item).overlaps(mark)]


def _serve_again(items: Sequence[Item], mark: Mark, user: User) -> None:
    """Give back the candidates that a mark has left, unless another of the user's marks covers them."""
    marks = marks_in(mark.programme_id, mark.category_id) if items else []
    own = [other for other in marks if other.author_id == user.pk and other.origin == Origin.ANNOTATED]
    for item in items:
        if not any(map(segment_of_item(item).overlaps, own)):
            withdraw_turn(item, user)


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
    key = _key_in(segment["text"], key, label)
    lock(category.project_id)
    own = Mark.objects.filter(author=by, origin=Origin.ANNOTATED, programme=segment["programme_id"], category=category)
    named = own.filter(uuid=uuid).first() if uuid else None
    twin = own.filter(key=key, **{name: segment[name] for name in PLACE}).first()
    if twin and named and twin != named:
        raise InputError("You have already marked this passage with this key term.")
    if twin and twin.label == label:
        return twin, False
    mark = named or twin
    if mark and mark.version != version:
        raise Stale(mark)
    created = mark is None
    if mark is None:
        if uuid and Mark.objects.filter(uuid=uuid).exists():
            raise InputError("This id belongs to another mark.")
        mark = Mark(category=category, author=by, **({"uuid": uuid} if uuid else {}))
    left = _candidates_under(named) if named and not twin else []
    if not twin:
        for name, value in segment.items():
            setattr(mark, name, value)
    mark.key, mark.label, mark.version = key, label, (version or 0) + 1
    mark.save()
    _serve_again(left, mark, by)
    for item in _candidates_under(mark):
        end_turn(item, by)
    weigh_marks(mark.programme_id, category.pk)
    record(mark, Activity.Action.ADDED if created else Activity.Action.CHANGED, by)
    mark.refresh_from_db(fields=["standing"])
    return mark, created


@transaction.atomic
def remove_mark(mark: Mark, *, version: int | None = None, by: User) -> None:
    """People remove only their own. Others' are overruled by `settle_mark`."""
    require(by, Can.ANNOTATE if mark.origin == Origin.ANNOTATED else Can.VIEW, mark.category.project)
    if mark.author_id != by.pk:
        raise PermissionDenied
    lock(mark.category.project_id)
    if (current := Mark.objects.filter(pk=mark.pk).first()) is None:
        return
    if version not in (None, current.version):
        raise Stale(current)
    record(current, Activity.Action.REMOVED, by)
    left = _candidates_under(current) if current.origin == Origin.ANNOTATED else []
    current.delete()
    _serve_again(left, mark, by)
    weigh_marks(mark.programme_id, mark.category_id)


def rivals_of(mark: Mark) -> list[Mark]:
    """Every mark on the same subject, this one included."""
    groups = rival_marks(marks_in(mark.programme_id, mark.category_id))
    return next((group for group in groups if mark in group), [])


@transaction.atomic
def settle_mark(mark: Mark, label: str, *, by: User | None) -> Mark:
    """Rule that this mark's passage and key term count, with the given label. Unsure keeps it out of training."""
    require(by, Can.SETTLE, mark.category.project)
    _key_in(mark.text, mark.key, label)
    lock(mark.category.project_id)
    earlier = [rival for rival in rivals_of(mark) if rival.origin == Origin.RULING]
    if earlier and (earlier[0].extent, earlier[0].key, earlier[0].label) == (mark.extent, mark.key, label):
        return earlier[0]
    Mark.objects.filter(pk__in=[ruling.pk for ruling in earlier]).delete()
    ruling = Mark.objects.create(
        **mark.segment_fields(), category=mark.category, key=mark.key, label=label, author=by, origin=Origin.RULING
    )
    weigh_marks(mark.programme_id, mark.category_id)
    record(ruling, Activity.Action.SETTLED, by)
    return ruling


def _require_annotator_or_researcher(category: Category, by: User | None) -> None:
    if Can.TRAIN not in granted(by, category.project):
        require(by, Can.ANNOTATE, category.project)


def add_random_negatives(category: Category, count: int | None = None, *, by: User | None) -> int:
    """Draw negatives from unmarked passages that hold a key term, by default as many as balance the classes.

    Programmes that are signed off come first, because what is unmarked there is known not to be positive.
    """
    _require_annotator_or_researcher(category, by)
    training = settled_marks(category.project, category).filter(programme__is_test=False)
    positives = training.filter(label=Label.POSITIVE)
    if count is None:
        count = positives.count() - training.filter(label=Label.NEGATIVE).count()
    if count <= 0:
        raise InputError("There are already as many negatives as positives. Mark more positives first.")
    count = min(count, MOST_RANDOM)
    programmes = list(category.project.programmes.filter(pk__in=positives.values("programme")))
    random.shuffle(programmes)
    finished = set(finished_programmes(category).values_list("pk", flat=True))
    pool = _pool(category, [programme for programme in programmes if programme.pk in finished], count)
    if len(pool) < count:
        pool += _pool(category, [programme for programme in programmes if programme.pk not in finished], count)
    if not pool:
        raise InputError("The programmes with positive marks have no unmarked passage with a key term left.")
    with transaction.atomic():
        lock(category.project_id)
        taken = set(category.marks.filter(origin=Origin.RANDOM).values_list("first_cue", "start_offset"))
        pool = [mark for mark in pool if (mark.first_cue_id, mark.start_offset) not in taken]
        drawn = random.sample(pool, min(count, len(pool)))
        for mark in drawn:
            mark.label, mark.origin, mark.author = Label.NEGATIVE, Origin.RANDOM, by
        Mark.objects.bulk_create(drawn)
        audit(category.project, by, "Added %(count)s random negatives", count=len(drawn))
    return len(drawn)


def _pool(category: Category, programmes: list[Programme], count: int) -> list[Mark]:
    pool: list[Mark] = []
    while programmes and len(pool) < 3 * count:
        pool += unmarked_candidates(category, programmes.pop())
    return pool


def random_negatives(category: Category, by: User | None) -> QuerySet[Mark]:
    """Those that the user may remove: a researcher all, and an annotator their own."""
    marks = category.marks.filter(origin=Origin.RANDOM, programme__published=True)
    return marks if Can.TRAIN in granted(by, category.project) else marks.filter(author=by)


@transaction.atomic
def remove_random_negatives(category: Category, *, by: User | None) -> int:
    _require_annotator_or_researcher(category, by)
    lock(category.project_id)
    marks = random_negatives(category, by)
    programme_ids = set(marks.values_list("programme", flat=True))
    count = marks.delete()[0]
    for programme_id in programme_ids:
        weigh_marks(programme_id, category.pk)
    audit(category.project, by, "Removed %(count)s random negatives", count=count)
    return count


@transaction.atomic
def sign_off(programme: Programme, fully_marked: bool = True, *, by: User) -> None:
    """Say that the user has marked all of a programme, or take that back.

    A programme that overlap gave to several people counts as fully marked once they have all said so.
    """
    require(by, Can.ANNOTATE, programme.project)
    lock(programme.project_id)
    programme.refresh_from_db()
    unchanged = has_signed_off(programme, by) if fully_marked else by.pk not in readers_of(programme.pk)
    if unchanged or (item := item_of(programme)) is None:
        return
    programme.sign_offs.filter(reader=by).delete()
    if fully_marked:
        end_turn(item, by)
        categories = programme.project.categories.all()
        SignOff.objects.bulk_create(SignOff(programme=programme, category=each, reader=by) for each in categories)
        audit(programme.project, by, "Signed %(title)s off as fully marked", title=programme.title)
    else:
        withdraw_turn(item, by)
        audit(programme.project, by, "Took back the sign-off of %(title)s", title=programme.title)
    update_sign_off(programme, by)
    for category_id in set(Mark.objects.filter(programme=programme).values_list("category", flat=True)):
        weigh_marks(programme.pk, category_id)


def reopen(programme: Programme) -> None:
    """Take back the turns of those who signed a programme off, once their `SignOff`s are gone. Needs the lock."""
    signers = programme.sign_offs.exclude(reader=None).values("reader")
    for turn in Turn.objects.filter(item__programme=programme, item__cue=None, state=Turn.State.DONE).exclude(
        user__in=signers
    ):
        withdraw_turn(turn.item, turn.user)
    update_sign_off(programme)


def close_again(programme: Programme) -> None:
    """The reverse of `reopen`, once the `SignOff`s are back. Needs the lock."""
    for reader in User.objects.filter(pk__in=programme.sign_offs.values("reader")):
        if item := item_of(programme):
            end_turn(item, reader)
    update_sign_off(programme)
