"""Hands out items, so that no two people get the same one unless overlap asks for it.

An item's `vacancies` is what it wants less its held and done turns. It changes only under the track's lock.
"""

from collections.abc import Collection
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from annotator.accounts.models import User
from annotator.corpus.locks import lock_tracks
from annotator.corpus.models import Category, Cue, Track
from annotator.labelling import queries, queues, ranking
from annotator.labelling.models import Activity, Assignment, Item, Mark, Queue, Turn
from annotator.projects.models import Project, Task
from annotator.projects.permissions import Can, require
from annotator.text.messages import InputError

LEASE = timedelta(minutes=10)
# A track that someone has begun to mark waits for them, because nobody else could carry on from their marks.
BEGUN_LEASE = timedelta(days=7)
# A page holds the item on screen and the one after it. The rest is room for saves that are still on their way.
MOST_HELD = 10
# A lease that is younger than this is not written again.
FRESH = timedelta(seconds=30)
# About half a second's search for candidates.
CUES_A_REQUEST = 2000


class StillSearching(Exception):
    """No candidate is free yet, and a job is looking for more."""


def next_item(
    project: Project, task: Task, category: Category | None = None, *, besides: Collection[int] = (), by: User
) -> Item | None:
    """Lease a caption, a whole track, or with a category a candidate. Whoever holds one gets it again.

    `besides` names items that the caller has in hand, by the ids that `public_id` gives, to fetch one ahead.
    """
    require(by, Can.ANNOTATE, project)
    queue = queues.queue_of(category) if category else queues.main_queue(project.pk, task)
    item = _next(queue, besides, by)
    if category:
        # A worker keeps the pool full. Until it has, a few tracks are searched here, so that few wait for it.
        ran_dry = item is None
        if ran_dry and _has_room(category, by):
            for found in queues.search_tracks(category, CUES_A_REQUEST, strictly=True):
                if found and (item := _next(queue, besides, by)):
                    break
            if item is None and queues.unsearched_tracks(category).exists():
                ranking.start_ranking(category, awaited=True)
                raise StillSearching
        if item and (ran_dry or ranking.is_stale(category)):
            ranking.start_ranking(category)
    return item


def _has_room(category: Category, user: User) -> bool:
    return queues.queue_of(category).turns.filter(expires_at__isnull=False, user=user).count() < MOST_HELD


def public_id(item: Item) -> int:
    """A candidate's own id, a caption's cue's, or a programme's."""
    return item.pk if item.last_cue_id else item.cue_id or item.track.programme_id


def _next(queue: Queue, besides: Collection[int], user: User) -> Item | None:
    """The item is chosen with no lock, and then taken under its track's."""
    may_fill = not queue.category_id
    while True:
        own = _reclaim(queue.turns.all(), user)
        if turn := next((turn for turn in own if public_id(turn.item) not in besides), None):
            return turn.item
        if len(own) >= MOST_HELD:
            return None
        item = queries.first_free_item(queue, user.pk)
        if item is None and may_fill:
            may_fill = queues.take_in(queue)
        elif item is None or _take(item, user):
            return item


def _reclaim(turns: QuerySet[Turn], user: User) -> list[Turn]:
    """Free what other people have let lapse. Renew and return the user's own leases that are still needed."""
    own, now = [], timezone.now()
    held = turns.filter(Q(user=user) | Q(expires_at__lt=now), expires_at__isnull=False).select_related("item__track")
    for turn in sorted(held, key=lambda turn: turn.pk):
        item = turn.item
        if turn.user_id != user.pk or not item.wanted or item.vacancies < 0 or not item.track.published:
            _release(turn)
        elif (turn.expires_at or now) > now + LEASE - FRESH or _renew(turn):
            own.append(turn)
    return own


@transaction.atomic
def _release(turn: Turn) -> None:
    """Unless it has been renewed or ended since it was read."""
    lock_tracks([turn.item.track_id])
    if Turn.objects.filter(pk=turn.pk, expires_at=turn.expires_at).delete()[0]:
        _vacate(turn)


@transaction.atomic
def _renew(turn: Turn) -> bool:
    lock_tracks([turn.item.track_id])
    return bool(Turn.objects.filter(pk=turn.pk, state=Turn.State.HELD).update(expires_at=timezone.now() + LEASE))


@transaction.atomic
def _take(item: Item, user: User) -> bool:
    """False if someone was quicker."""
    lock_tracks([item.track_id])
    free = Item.objects.filter(pk=item.pk, vacancies__gt=0, is_assigned=item.is_assigned).exclude(turns__user=user)
    if taken := free.exists():
        _begin_turn(item, user, Turn.State.HELD)
    return taken


def _expiry(item: Item, user: User) -> datetime:
    begun = not item.cue_id and Mark.objects.filter(track=item.track_id, author=user).exists()
    return timezone.now() + (BEGUN_LEASE if begun else LEASE)


def _begin_turn(item: Item, user: User, state: Turn.State) -> None:
    expires_at = _expiry(item, user) if state == Turn.State.HELD else None
    Turn.objects.create(queue_id=item.queue_id, item=item, user=user, state=state, expires_at=expires_at)
    if state != Turn.State.SKIPPED:
        Item.objects.filter(pk=item.pk).update(vacancies=F("vacancies") - 1)


def _vacate(turn: Turn) -> None:
    Item.objects.filter(pk=turn.item_id, wanted__gt=0).update(vacancies=F("vacancies") + 1)


def end_turn(item: Item, user: User, state: Turn.State = Turn.State.DONE) -> None:
    """Record that the user did or skipped an item, with or without a lease. Needs the track's lock."""
    held = Turn.objects.filter(item=item, user=user, state=Turn.State.HELD)
    if state == Turn.State.SKIPPED or not held.update(state=state, expires_at=None):
        withdraw_turn(item, user)
        _begin_turn(item, user, state)
    if item.is_assigned and not _waiting_assignees(item).exists():
        Item.objects.filter(pk=item.pk).update(is_assigned=False)


def withdraw_turn(item: Item, user: User) -> None:
    """Let the item be served as if the user had never had it. Needs the track's lock."""
    if turn := item.turns.filter(user=user).first():
        if turn.state != Turn.State.SKIPPED:
            _vacate(turn)
        turn.delete()


def _waiting_assignees(item: Item) -> QuerySet[Assignment]:
    ended = item.turns.exclude(state=Turn.State.HELD).values("user")
    return Assignment.objects.filter(programme__tracks=item.track_id).exclude(user__in=ended)


def item_of(subject: Item | Cue | Track) -> Item | None:
    """Of a candidate, a caption or a whole track, whose lock it needs. What was done from the start has none."""
    if isinstance(subject, Item):
        return Item.objects.filter(pk=subject.pk).first()
    track, cue = _track_of(subject), subject if isinstance(subject, Cue) else None
    item = track.items.filter(cue=cue).first()
    return item or queues.take_in_one(track, cue)


def _track_of(subject: Item | Cue | Track) -> Track:
    return subject if isinstance(subject, Track) else subject.track


@transaction.atomic
def hold(subject: Item | Cue | Track, *, by: User) -> bool:
    """Take or renew the lease on something chosen. False when it is in other hands, so that work would be doubled."""
    track = _track_of(subject)
    require(by, Can.ANNOTATE, track.project)
    lock_tracks([track.pk])
    if (item := item_of(subject)) is None:
        return True
    _reclaim(item.turns.all(), by)
    if item.turns.filter(user=by, state=Turn.State.HELD).update(expires_at=_expiry(item, by)):
        return True
    if item.turns.filter(user=by, state=Turn.State.DONE).exists():
        return True
    item.refresh_from_db()
    if item.vacancies <= 0 or (item.is_assigned and not _waiting_assignees(item).filter(user=by).exists()):
        return False
    withdraw_turn(item, by)
    _begin_turn(item, by, Turn.State.HELD)
    return True


@transaction.atomic
def skip(subject: Item | Cue | Track, reason: str, *, by: User) -> bool:
    """Leave an item to others. Says whether this is news, and not a repeated request."""
    track = _track_of(subject)
    require(by, Can.ANNOTATE, track.project)
    if not reason.strip():
        raise InputError("Say why you are skipping it.")
    lock_tracks([track.pk])
    item = item_of(subject)
    if item is None or item.turns.filter(user=by).exclude(state=Turn.State.HELD).exists():
        return False
    end_turn(item, by, Turn.State.SKIPPED)
    Activity.objects.create(
        project_id=track.project_id,
        track=track,
        cue_id=item.cue_id,
        by=by,
        action=Activity.Action.SKIPPED,
        note=reason,
        data={"text": item.text} if item.text else {},
    )
    return True


def leases_held(project: Project, task: Task) -> int:
    return Turn.objects.filter(queue__project=project, queue__task=task, expires_at__gt=timezone.now()).count()
