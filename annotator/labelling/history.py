"""What happened to each caption and passage, and people's comments on them."""

from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotator.accounts.models import User
from annotator.corpus.models import Cue
from annotator.labelling.intake import lock
from annotator.labelling.models import Activity, Description, Mark
from annotator.labelling.sight import Sight
from annotator.projects.permissions import Can, require
from annotator.text.messages import InputError

__all__ = ["Stale"]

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


def history_of(first: Cue, last: Cue, sight: Sight) -> QuerySet[Activity]:
    cues = Cue.objects.filter(programme=first.programme_id, position__range=(first.position, last.position))
    return sight.activity().filter(cue__in=cues)
