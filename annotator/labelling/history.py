"""What happened to each caption and passage, and people's comments on them."""

from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from annotator.accounts.models import User
from annotator.corpus.models import Cue
from annotator.labelling.intake import lock
from annotator.labelling.leases import is_blind
from annotator.labelling.models import Activity, Description, Mark
from annotator.projects.models import Project
from annotator.projects.permissions import Can, granted, require
from annotator.text.messages import InputError

NOTES = (Activity.Action.COMMENTED, Activity.Action.SKIPPED)
SHARED = (*NOTES, Activity.Action.SPLIT, Activity.Action.JOINED)
LONGEST_NOTE = 5000
# The same words on the same cue within this time are a request sent twice.
REPEAT = timedelta(hours=12)


class Stale(Exception):
    """An edit did not start from the stored label, which is `current`."""

    def __init__(self, current: Mark | Description) -> None:
        self.current = current


def record(label: Mark | Description, action: Activity.Action, by: User | None) -> None:
    data: dict[str, Any]
    if isinstance(label, Mark):
        project_id, cue_id = label.category.project_id, label.first_cue_id
        data = {"category": label.category.name, "label": label.label, "key": label.key, "text": label.text}
    else:
        project_id, cue_id, data = label.project_id, label.cue_id, {"sentences": label.sentences}
    Activity.objects.create(
        project_id=project_id, programme_id=label.programme_id, cue_id=cue_id, by=by, action=action, data=data
    )


@transaction.atomic
def add_comment(cue: Cue, text: str, *, by: User) -> tuple[Activity, bool]:
    """Returns the comment, and whether it is new."""
    require(by, Can.VIEW, cue.programme.project)
    if not text.strip():
        raise InputError("The comment is empty.")
    if len(text) > LONGEST_NOTE:
        raise InputError("A comment may have up to %(length)s characters.", length=LONGEST_NOTE)
    lock(cue.programme.project_id)
    fields = {"cue": cue, "by": by, "action": Activity.Action.COMMENTED, "note": text}
    if same := Activity.objects.filter(**fields, at__gt=timezone.now() - REPEAT).first():
        return same, False
    return Activity.objects.create(project_id=cue.programme.project_id, programme=cue.programme, **fields), True


def activity_for(project: Project, user: User, programme_id: int | None = None) -> QuerySet[Activity]:
    """What the user may see: annotators their own labels and everybody's notes, and at blind work only their own."""
    rows = Activity.objects.filter(project=project, programme__published=True).select_related("by", "cue", "programme")
    if programme_id is not None and is_blind(programme_id, user):
        return rows.filter(by=user)
    return rows if Can.SEE_ALL in granted(user, project) else rows.filter(Q(by=user) | Q(action__in=SHARED))


def history_of(first: Cue, last: Cue, user: User) -> QuerySet[Activity]:
    cues = Cue.objects.filter(programme=first.programme_id, position__range=(first.position, last.position))
    return activity_for(first.programme.project, user, first.programme_id).filter(cue__in=cues)
