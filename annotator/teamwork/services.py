"""A manager's say in who does what: overlap and assignment."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from typing import Any

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.dispatch import receiver
from more_itertools import chunked

from annotator.accounts.models import User
from annotator.corpus.locks import lock_tracks
from annotator.corpus.models import Programme, Track
from annotator.labelling import queues
from annotator.labelling.leases import withdraw_turn
from annotator.labelling.models import Assignment, Item, Teamwork, Turn
from annotator.labelling.sign_offs import update_sign_off
from annotator.projects.audit import audit
from annotator.projects.models import Project
from annotator.projects.permissions import GRANTS, Can, require
from annotator.projects.services import annotator_left
from annotator.text.messages import InputError

MOST_PROGRAMMES = 1000
MOST_PEOPLE = 10


def annotators_of(project: Project) -> QuerySet[User]:
    roles = [role for role, allowed in GRANTS.items() if Can.ANNOTATE in allowed]
    return User.objects.filter(pk__in=project.memberships.filter(role__in=roles).values("user"), is_active=True)


@transaction.atomic
def change_teamwork(
    project: Project,
    *,
    overlap_percent: int | None = None,
    overlap_people: int | None = None,
    hints_on_test_data: bool | None = None,
    by: User | None,
) -> Teamwork:
    """What is left out stays. A new overlap applies to the items that nobody has finished yet."""
    require(by, Can.MANAGE, project)
    project.lock()
    lock_tracks(Item.objects.filter(queue__project=project, wanted__gt=0).values("track"))
    teamwork = queues.teamwork_of(project.pk)
    if overlap_percent is not None:
        teamwork.overlap_percent = overlap_percent
    if overlap_people is not None:
        teamwork.overlap_people = overlap_people
    if hints_on_test_data is not None:
        teamwork.hints_on_test_data = hints_on_test_data
    if not (0 <= teamwork.overlap_percent <= 100 and 2 <= teamwork.overlap_people <= MOST_PEOPLE):
        raise InputError("Overlap is from 0 to 100 per cent, among 2 to %(most)s people.", most=MOST_PEOPLE)
    teamwork.save()
    done = Turn.objects.filter(item=OuterRef("pk"), state=Turn.State.DONE)
    _recount(project, Item.objects.filter(~Exists(done), queue__project=project, wanted__gt=0))
    audit(
        project,
        by,
        "Set the overlap to %(percent)s per cent, among %(people)s people",
        percent=teamwork.overlap_percent,
        people=teamwork.overlap_people,
    )
    return teamwork


@transaction.atomic
def assign(project: Project, programmes: Collection[Programme], people: Iterable[User], *, by: User | None) -> None:
    """Keep programmes for these people in place of any others. With no people, anyone may take them again.

    They share out its captions and candidates, and each of them reads the whole of its speech.
    """
    require(by, Can.MANAGE, project)
    people, ids = set(people), [programme.pk for programme in programmes]
    if len(ids) > MOST_PROGRAMMES:
        raise InputError("Assign up to %(count)s programmes at a time.", count=MOST_PROGRAMMES)
    if strangers := people - set(annotators_of(project)):
        raise InputError("%(name)s is not an annotator of this project.", name=strangers.pop().username)
    lock_tracks(
        tracks := list(Track.with_unpublished.filter(programme__in=ids, copy_of=None).values_list("pk", flat=True))
    )
    Assignment.objects.filter(programme__in=ids).delete()
    Assignment.objects.bulk_create(Assignment(programme_id=pk, user=user) for pk in set(ids) for user in people)
    queues.take_in_tracks(project, tracks)
    if people:
        held = Turn.objects.filter(item__track__in=tracks, state=Turn.State.HELD).exclude(user__in=people)
        for turn in held.select_related("item", "user"):
            withdraw_turn(turn.item, turn.user)
    items = Item.objects.filter(track__in=tracks, wanted__gt=0)
    assignees_done = Turn.objects.filter(item=OuterRef("pk"), user__in=people).exclude(state=Turn.State.HELD)
    items.update(is_assigned=bool(people))
    if len(people) == 1:
        items.filter(Exists(assignees_done)).update(is_assigned=False)
    _recount(project, items.filter(cue=None))
    for item in items.filter(cue=None).select_related("track"):
        update_sign_off(item.track, by)
    names = ", ".join(sorted(user.username for user in people)) or "–"
    audit(project, by, "Assigned %(count)s programmes to %(names)s", count=len(ids), names=names)


def _recount(project: Project, items: QuerySet[Item]) -> None:
    teamwork = queues.teamwork_of(project.pk)
    assignees = Counter(
        Assignment.objects.filter(programme__project=project).values_list("programme__tracks", flat=True)
    )
    changed = defaultdict(list)
    for item in items.only("track", "cue", "wanted"):
        wanted = max(queues.people_wanted(item, teamwork), 0 if item.cue_id else assignees[item.track_id])
        if wanted != item.wanted:
            changed[wanted].append(item.pk)
    for wanted, pks in changed.items():
        for some in chunked(pks, 1000):
            batch = Item.objects.filter(pk__in=some)
            batch.update(vacancies=F("vacancies") + wanted - F("wanted"), wanted=wanted)


@receiver(annotator_left)
def return_work(project: Project, user: User, **_: Any) -> None:
    """What was assigned or on lease to the person goes to the programme's other people, or else to anyone."""
    teams = defaultdict(list)
    for programme in Programme.with_unpublished.filter(project=project, assignments__user=user):
        teams[frozenset(annotators_of(project).filter(pk__in=programme.assignments.values("user")))].append(programme)
    held = Turn.objects.filter(queue__project=project, user=user, state=Turn.State.HELD)
    kept = Q(programme__assignments__user=user) | Q(pk__in=held.values("item__track"))
    lock_tracks(Track.with_unpublished.filter(kept, project=project).values("pk"))
    for turn in held.select_related("item"):
        withdraw_turn(turn.item, user)
    for people, programmes in teams.items():
        for some in chunked(programmes, MOST_PROGRAMMES):
            assign(project, some, people, by=None)
