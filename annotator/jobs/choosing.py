"""Which job a free worker takes."""

from django.db.models import Exists, F, OuterRef

from annotator.jobs.kinds import EITHER, QUICK
from annotator.jobs.models import Job, State


def next_job(queue: str) -> int | None:
    """Quick jobs first, then whole jobs, then the parts of the job that has fewest. Among equals, the oldest."""
    waiting = Job.objects.filter(state=State.QUEUED)
    waiting = waiting.filter(is_quick=True) if queue == QUICK else waiting.filter(queue__in=[queue, EITHER])
    # What was asked for after a quick job may build on it, as marks do on their programme.
    awaited = Job.objects.filter(
        state=State.RUNNING,
        queue=OuterRef("queue"),
        project=OuterRef("project"),
        pk__lt=OuterRef("pk"),
        is_quick=True,
        parent=None,
        parts_total=0,
    )
    order = ("-is_quick", F("parent__parts_total").asc(nulls_first=True), "pk")
    return waiting.filter(~Exists(awaited)).order_by(*order).values_list("pk", flat=True).first()
