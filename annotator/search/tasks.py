"""Brings the index up to date after an upgrade."""

from typing import Any

from django.db.models import Sum
from django.dispatch import receiver
from django.utils.translation import gettext_lazy as _
from more_itertools import chunked

from annotator.jobs.kinds import WorkerQueue, job_kind
from annotator.jobs.models import ACTIVE, Job
from annotator.jobs.services import split_job, start_job
from annotator.jobs.workers import hour_passed
from annotator.projects.models import Project
from annotator.projects.permissions import Can
from annotator.search.indexing import catch_up, unindexed_tracks
from annotator.text.progress import Progress

# A few seconds' work, which is not worth leaving to a job.
MOST_CUES_AT_ONCE = 50_000
TRACKS_A_PART = 200


def index_small_home() -> None:
    if (unindexed_tracks().aggregate(cues=Sum("cue_count"))["cues"] or 0) <= MOST_CUES_AT_ONCE:
        catch_up(unindexed_tracks())


@receiver(hour_passed)
def start_indexing(**_: Any) -> None:
    projects = Project.objects.filter(pk__in=unindexed_tracks().values("project"))
    for project in projects.exclude(jobs__in=Job.objects.filter(kind="search.index", state__in=ACTIVE)):
        start_job("search.index", project, {}, by=None)


@job_kind("search.index", title=_("Updating the search index"), queue=WorkerQueue.LONG, needs=Can.IMPORT)
def index(job: Job, progress: Progress) -> None:
    ids = unindexed_tracks().filter(project=job.project).order_by("-pk").values_list("pk", flat=True)
    split_job(job, "search.index_part", ({"tracks": some} for some in chunked(list(ids), TRACKS_A_PART)))


@job_kind("search.index_part", title=_("Updating the search index"), queue=WorkerQueue.LONG, needs=Can.IMPORT)
def index_part(job: Job, progress: Progress) -> None:
    catch_up(unindexed_tracks().filter(pk__in=job.parameters["tracks"]), progress)
