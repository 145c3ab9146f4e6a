"""The job that gives names to entries from before there were any."""

from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.dispatch import receiver
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from more_itertools import map_reduce

from annotator.accounts.models import User
from annotator.corpus.locks import lock_tracks
from annotator.jobs.kinds import WorkerQueue, job_kind
from annotator.jobs.models import ACTIVE, Job
from annotator.jobs.services import start_job
from annotator.jobs.workers import hour_passed
from annotator.names.proposing import Passage, propose_subjects
from annotator.projects.models import Project
from annotator.projects.permissions import Can, require
from annotator.review.entries import move_entries
from annotator.review.models import Entry
from annotator.review.naming import name_entries
from annotator.text.progress import Progress

NAMING = "names.fill"


def unnamed(project: Project) -> QuerySet[Entry]:
    """Those of hidden tracks too, since they may come back."""
    return project.entries.filter(name=None, category__isnull=False)


@transaction.atomic
def start_naming(project: Project, *, by: User | None) -> Job:
    """Or return the job that is at it already."""
    require(by, Can.REVIEW, project)
    project.lock()
    active = project.jobs.filter(kind=NAMING, state__in=ACTIVE).first()
    return active or start_job(NAMING, project, {}, by=by, link=reverse("names:names", args=[project.pk]))


def _name_track(project: Project, track_id: int) -> int:
    own = unnamed(project).filter(track=track_id)
    entries = list(own.select_related("category").order_by("pk"))
    subjects = propose_subjects([Passage(entry, entry.kind, entry.key) for entry in entries])
    with transaction.atomic():
        lock_tracks([track_id])
        still = set(own.values_list("pk", "key"))
        pairs = [pair for pair in zip(entries, subjects, strict=True) if (pair[0].pk, pair[0].key) in still]
        for category, some in map_reduce(pairs, lambda pair: pair[0].category).items():
            if category:
                name_entries([entry for entry, _ in some], category, [subject for _, subject in some])
        move_entries({entry.pk: entry.name_id for entry, _ in pairs if entry.name_id})
    return len(pairs)


@job_kind(NAMING, title=_("Naming entries"), queue=WorkerQueue.LONG, needs=Can.REVIEW)
def give_names(job: Job, progress: Progress) -> dict[str, Any]:
    track_ids = list(unnamed(job.project).order_by("track_id").values_list("track", flat=True).distinct())
    named = 0
    for done, track_id in enumerate(track_ids):
        progress.step(done, len(track_ids))
        named += _name_track(job.project, track_id)
    return {"named": named}


@receiver(hour_passed)
def name_after_an_upgrade(**_: Any) -> None:
    """Once for each project, so that a job that was cancelled stays so."""
    entries = Entry.objects.filter(project=OuterRef("pk"), name=None, category__isnull=False)
    for project in Project.objects.filter(
        Exists(entries), ~Exists(Job.objects.filter(project=OuterRef("pk"), kind=NAMING))
    ):
        start_naming(project, by=None)
