"""Hands out items, so that no two people get the same one unless overlap asks for it.

An item's `vacancies` is what it wants less its held and done turns. It changes only under `queues.lock`.
"""

from collections.abc import Collection
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from annotator.accounts.models import User
from annotator.corpus.models import Category, Cue, Programme
from annotator.labelling import queries, queues, ranking
from annotator.labelling.models import Activity, Assignment, Item, Mark, Queue, Turn
from annotator.projects.models import Project
from annotator.projects.permissions import Can, require
from annotator.text.messages import InputError

LEASE = timedelta(minutes=10)
# A programme that someone has begun to mark waits for them, because nobody else could carry on from their marks.
BEGUN_LEASE = timedelta(days=7)
# A page holds the item on screen and the one after it. The rest is room for saves that are still on their way.
MOST_HELD = 10


def next_item(
    project: Project, category: Category | None = None, *, besides: Collection[int] = (), by: User
) -> Item | None:
    """Lease a caption, a whole programme, or with a category a candidate. Whoever holds one gets it again.

    `besides` names items that the caller has in hand, by the ids that `public_id` gives, to fetch one ahead.
    """
    require(by, Can.ANNOTATE, project)
    item = _next(project, category, besides, by)
    if category:
        # A worker keeps the pool full. Until it has, one programme is searched here, so that nobody waits for it.
        ran_dry = item is None
        while item is None and _has_room(category, by) and queues.take_in_candidates(category, enough=1):
            item = _next(project, category, besides, by)
        if item and (ran_dry or ranking.is_stale(category)):
            ranking.start_ranking(category)
    return item


def _has_room(category: Category, user: User) -> bool:
    return queues.queue_of(category).turns.filter(expires_at__isnull=False, user=user).count() < MOST_HELD


def public_id(item: Item) -> int:
    """A candidate's own id, a caption's cue's, or a programme's."""
    return item.pk if item.last_cue_id else item.cue_id or item.programme_id


@transaction.atomic
def _next(project: Project, category: Category | None, besides: Collection[int], user: User) -> Item | None:
    main, now = queues.lock(project), timezone.now()
    queue = queues.queue_of(category) if category else main
    own = _reclaim(queue, user, now)
    if own:
        Turn.objects.filter(pk__in=[turn.pk for turn in own], expires_at__lt=now + LEASE).update(expires_at=now + LEASE)
    if turn := next((turn for turn in own if public_id(turn.item) not in besides), None):
        return turn.item
    if len(own) >= MOST_HELD:
        return None
    item = queries.first_free_item(queue, user.pk)
    while item is None and queue is main and queues.take_in(queue, project):
        item = queries.first_free_item(queue, user.pk)
    if item:
        _begin_turn(item, user, Turn.State.HELD)
    return item


def _reclaim(queue: Queue, user: User, now: datetime) -> list[Turn]:
    """Free what other people have let lapse, and return the user's own leases, lapsed or not, that are still needed."""
    own = []
    for turn in queries.held_turns(queue):
        if turn.user_id == user.pk and turn.item.wanted and turn.item.vacancies >= 0:
            own.append(turn)
        elif turn.user_id == user.pk or (turn.expires_at and turn.expires_at < now):
            _vacate(turn)
            turn.delete()
    return own


def _expiry(item: Item, user: User) -> datetime:
    begun = not item.cue_id and Mark.objects.filter(programme=item.programme_id, author=user).exists()
    return timezone.now() + (BEGUN_LEASE if begun else LEASE)


def _begin_turn(item: Item, user: User, state: Turn.State) -> None:
    expires_at = _expiry(item, user) if state == Turn.State.HELD else None
    Turn.objects.create(queue_id=item.queue_id, item=item, user=user, state=state, expires_at=expires_at)
    if state != Turn.State.SKIPPED:
        queries.take_vacancy(item.pk)


def _vacate(turn: Turn) -> None:
    Item.objects.filter(pk=turn.item_id, wanted__gt=0).update(vacancies=F("vacancies") + 1)


def end_turn(item: Item, user: User, state: Turn.State = Turn.State.DONE) -> None:
    """Record that the user did or skipped an item, with or without a lease. Needs the lock."""
    if state == Turn.State.SKIPPED or not queries.finish_held_turn(item.pk, user.pk):
        withdraw_turn(item, user)
        _begin_turn(item, user, state)
    if item.is_assigned and not _waiting_assignees(item).exists():
        Item.objects.filter(pk=item.pk).update(is_assigned=False)


def withdraw_turn(item: Item, user: User) -> None:
    """Let the item be served as if the user had never had it. Needs the lock."""
    if turn := item.turns.filter(user=user).first():
        if turn.state != Turn.State.SKIPPED:
            _vacate(turn)
        turn.delete()


def _waiting_assignees(item: Item) -> QuerySet[Assignment]:
    ended = item.turns.exclude(state=Turn.State.HELD).values("user")
    return Assignment.objects.filter(programme=item.programme_id).exclude(user__in=ended)


def item_of(subject: Item | Cue | Programme) -> Item | None:
    """The item for a candidate, a caption or a programme. What was done from the start has none. Needs the lock."""
    if isinstance(subject, Item):
        return Item.objects.filter(pk=subject.pk).first()
    programme, cue = _programme_of(subject), subject if isinstance(subject, Cue) else None
    item = queries.item_of_caption(cue.pk) if cue else programme.items.filter(cue=None).first()
    return item or queues.take_in_one(queues.lock(programme.project_id), programme, cue)


def _programme_of(subject: Item | Cue | Programme) -> Programme:
    return subject if isinstance(subject, Programme) else subject.programme


@transaction.atomic
def hold(subject: Item | Cue | Programme, *, by: User) -> bool:
    """Take or renew the lease on something chosen. False when it is in other hands, so that work would be doubled."""
    project = _programme_of(subject).project
    require(by, Can.ANNOTATE, project)
    queues.lock(project)
    if (item := item_of(subject)) is None:
        return True
    _reclaim(item.queue, by, timezone.now())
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
def skip(subject: Item | Cue | Programme, reason: str, *, by: User) -> bool:
    """Leave an item to others. Says whether this is news, and not a repeated request."""
    programme = _programme_of(subject)
    require(by, Can.ANNOTATE, programme.project)
    if not reason.strip():
        raise InputError("Say why you are skipping it.")
    queues.lock(programme.project_id)
    item = item_of(subject)
    if item is None or item.turns.filter(user=by).exclude(state=Turn.State.HELD).exists():
        return False
    end_turn(item, by, Turn.State.SKIPPED)
    Activity.objects.create(
        project_id=programme.project_id,
        programme=programme,
        cue_id=item.cue_id,
        by=by,
        action=Activity.Action.SKIPPED,
        note=reason,
        data={"text": item.text} if item.text else {},
    )
    return True


def leases_held(project: Project) -> int:
    return Turn.objects.filter(queue__project=project, expires_at__gt=timezone.now()).count()
