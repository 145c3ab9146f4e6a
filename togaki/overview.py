"""Where a project stands in the loop, and what to do next."""

from typing import NamedTuple

from django.db.models import Sum
from django.urls import reverse
from django.utils.translation import gettext as _

from annotator.labelling.progress import labels_for
from annotator.projects.models import Project
from annotator.projects.permissions import Can
from annotator.review import queue
from annotator.review.results import entries_of


class Step(NamedTuple):
    title: str
    icon: str
    total: int
    unit: str
    advice: str
    url: str  # empty where the reader lacks the role
    role: str
    is_next: bool
    is_capped: bool  # There are more than its total.


def steps_of(project: Project, allowed: frozenset[Can]) -> list[Step]:
    cues = project.tracks.aggregate(cues=Sum("cue_count"))["cues"] or 0
    labels = sum(labels_for(project, task).settled().count() for task in project.tasks)
    runs, waiting, entries = project.runs.ready().count(), queue.count_waiting(project), entries_of(project).count()
    counted = min(waiting, queue.MOST_COUNTED)
    due = [(0, not cues), (1, not labels and not runs), (2, not runs), (3, waiting), (4, entries), (1, True), (2, True)]

    def link(name: str, needs: Can) -> str:
        return reverse(name, args=[project.pk]) if needs in allowed else ""

    annotating = " ".join(str(task.advice) for task in project.tasks)
    rows = [
        (_("Import"), "upload", cues, _("Cues"), _("Bring in caption files, and any labels that you have.")),
        (_("Annotate"), "pen", labels, _("Settled labels"), annotating),
        (_("Train a run"), "flask", runs, _("Runs"), _("A model learns from the labels and scans every programme.")),
        (_("Review"), "inbox", counted, _("Suggestions waiting"), _("Accept, edit or reject what the model found.")),
        (_("Export"), "download", entries, _("Entries"), _("Hand the approved metadata on to other systems.")),
    ]
    places = [
        (link("transfer:imports", Can.IMPORT), _("Manager")),
        (link("labelling:start", Can.ANNOTATE), _("Annotator")),
        (link("runs:train", Can.TRAIN), _("Researcher")),
        (link("review:suggestions", Can.REVIEW), _("Editor")),
        (link("exports:entries", Can.EXPORT), _("Editor")),
    ]
    # The first step that is due, or the first that the reader may take, once there is something to take it on.
    pending = [index for index, is_due in due if is_due]
    own = [index for index in pending if places[index][0] and (runs or index == 1) and cues]
    following = own[0] if own and not places[pending[0]][0] else pending[0]
    return [
        Step(*row, *place, index == following, index == 3 and waiting > counted)
        for index, (row, place) in enumerate(zip(rows, places, strict=True))
    ]
