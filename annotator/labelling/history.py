"""What happened to each caption and passage."""

from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from annotator.accounts.models import User
from annotator.corpus.models import Cue
from annotator.labelling.models import Activity, Description, Mark
from annotator.labelling.visibility import Visibility
from annotator.pages.stale import Stale


def lines_of(label: Mark | Description) -> list[str]:
    """A label as a person reads it."""
    if isinstance(label, Mark):
        return [" · ".join(filter(None, [label.get_label_display(), label.key])), label.text]
    return label.sentences or [_("None")]


def stale(current: Mark | Description, mine: Mark | Description | None = None) -> Stale:
    return Stale(
        current, current.version, current.author, theirs=lines_of(current), mine=lines_of(mine) if mine else ()
    )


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
