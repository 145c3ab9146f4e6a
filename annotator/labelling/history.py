"""What happened to each caption and passage."""

from typing import Any

from django.db.models import QuerySet

from annotator.accounts.models import User
from annotator.corpus.models import Cue
from annotator.labelling.models import Activity, Description, Mark
from annotator.labelling.visibility import Visibility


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
        project_id=project_id, track_id=label.track_id, cue_id=cue_id, by=by, action=action, data=data
    )


def history_of(first: Cue, last: Cue, visibility: Visibility) -> QuerySet[Activity]:
    cues = Cue.objects.filter(track=first.track_id, position__range=(first.position, last.position))
    return visibility.activity().filter(cue__in=cues)
