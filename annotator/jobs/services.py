from collections.abc import Iterable
from dataclasses import asdict
from functools import partial
from typing import Any

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from annotator.accounts.models import User
from annotator.jobs.broker import publish
from annotator.jobs.kinds import KINDS
from annotator.jobs.models import ACTIVE, Job, State
from annotator.projects.audit import audit
from annotator.projects.models import Project
from annotator.projects.permissions import require
from annotator.text.messages import InputError, Message


def start_job(
    kind: str,
    project: Project,
    parameters: dict[str, Any],
    *,
    by: User | None,
    subject: str = "",
    link: str = "",
    quick: bool = False,
) -> Job:
    """Queue a job. Workers hear of it when the surrounding transaction commits."""
    require(by, KINDS[kind].needs, project)
    job = Job.objects.create(
        project=project,
        kind=kind,
        queue=KINDS[kind].queue,
        is_quick=quick,
        parameters=parameters,
        subject=subject[:200],
        link=link,
        created_by=by,
    )
    transaction.on_commit(partial(publish, [job.pk], job.queue))
    return job


@transaction.atomic
def split_job(job: Job, kind: str, parts: Iterable[dict[str, Any]], *, quick: int = 0) -> None:
    """Hand a running job's work to one part for each set of parameters. Call it last: the job ends with its parts.

    `quick` is how many of the first parts are.
    """
    job.parts.all().delete()
    queue = KINDS[kind].queue
    made = Job.objects.bulk_create(
        (
            Job(project=job.project, kind=kind, queue=queue, is_quick=at < quick, parameters=part, parent=job)
            for at, part in enumerate(parts)
        ),
        500,
    )
    if made:
        own = Job.objects.filter(pk=job.pk, attempt=job.attempt, state=State.RUNNING, cancel_requested=False)
        if not own.update(parts_total=len(made), parts_ended=0, progress=0, heartbeat_at=None):
            transaction.set_rollback(True)
        transaction.on_commit(partial(publish, [made[0].pk], queue))


@transaction.atomic
def end_job(job: Job, state: State, *, error: Message | None = None, **fields: Any) -> None:
    """Record how an attempt ended, unless the job has moved on without it."""
    if state == State.FINISHED:
        fields["progress"] = 1
    own = Job.objects.filter(pk=job.pk, attempt=job.attempt, state__in=ACTIVE, parts_total=0)
    ended = own.update(state=state, error=asdict(error) if error else None, ended_at=timezone.now(), **fields)
    if ended and job.parent_id:
        _count_part(job.parent_id)


def _count_part(parent_id: int) -> None:
    parent = Job.objects.filter(pk=parent_id, state=State.RUNNING, parts_total__gt=0)
    parent.update(parts_ended=F("parts_ended") + 1, progress=(F("parts_ended") + 1.0) / F("parts_total"))
    if parent.filter(parts_ended=F("parts_total")).exists():
        parts = Job.objects.filter(parent=parent_id)
        failed = parts.filter(state=State.FAILED).last()
        state = State.FAILED if failed else State.FINISHED
        parent.update(state=state, error=failed.error if failed else None, ended_at=timezone.now())
        parts.delete()


@transaction.atomic
def cancel_job(job: Job, *, by: User | None) -> None:
    """A queued job ends now; a running one at its next progress report."""
    require(by, KINDS[job.kind].needs, job.project)
    active = Job.objects.filter(pk=job.pk, state__in=ACTIVE)
    job.parts.filter(state=State.QUEUED).delete()
    job.parts.update(cancel_requested=True)
    if active.update(cancel_requested=True):
        active.filter(heartbeat_at=None).update(state=State.CANCELLED, ended_at=timezone.now())
        audit(job.project, by, "Cancelled job %(id)s", id=job.pk)
    job.refresh_from_db()


@transaction.atomic
def retry_job(job: Job, *, by: User | None) -> None:
    require(by, KINDS[job.kind].needs, job.project)
    stopped = Job.objects.filter(pk=job.pk, state__in=(State.FAILED, State.CANCELLED))
    fresh = {"error": None, "ended_at": None, "cancel_requested": False, "lost_workers": 0, "parts_total": 0}
    if not stopped.update(state=State.QUEUED, heartbeat_at=None, progress=0, **fresh):
        raise InputError("Only a failed or cancelled job can be retried.")
    audit(job.project, by, "Retried job %(id)s", id=job.pk)
    transaction.on_commit(partial(publish, [job.pk], job.queue))
    job.refresh_from_db()
