"""Removing a project for good, once it can no longer be restored."""

from typing import Any

from django.db.models import F, QuerySet
from django.dispatch import Signal, receiver
from django.utils import timezone

from annotator.corpus.models import Track
from annotator.jobs.kinds import WorkerQueue
from annotator.jobs.models import ACTIVE
from annotator.jobs.services import cancel_job
from annotator.projects.models import UNDO_TIME, Project
from annotator.projects.services import project_deleted
from annotator.runs import archives
from annotator.text.progress import Progress
from annotator.transfer.removal import delete_tracks, delete_uploads

# Sent with `project`, so that a model app can delete the files that it keeps for it.
project_forgotten = Signal()


@receiver(project_deleted)
def stop_long_jobs(project: Project, **_: Any) -> None:
    """Short ones, such as an import, are left to end, so that a restored project has none half done."""
    for job in project.jobs.filter(state__in=ACTIVE, queue=WorkerQueue.LONG, parent=None):
        cancel_job(job, by=None)


def past_restoring() -> QuerySet[Project]:
    return Project.objects.filter(deleted_at__lt=timezone.now() - UNDO_TIME)


def empty_project(project: Project, progress: Progress) -> None:
    """Delete its text, work and files, a little at a time. The job that does it is among the rows that are left."""
    tracks = Track.with_unpublished.filter(project=project).order_by(F("copy_of").asc(nulls_last=True))
    delete_tracks(list(tracks.values_list("pk", flat=True)), progress)
    for record in project.imports.all():
        delete_uploads(record)
    for run in project.runs.all():
        archives.discard(run)
    project_forgotten.send(Project, project=project)
