"""Claims a job and does its work, while a thread reports on it."""

import logging
import math
import threading
from dataclasses import asdict
from typing import Any

from celery import Task, shared_task
from django.db import DatabaseError, InterfaceError, OperationalError, connection
from django.db.models import F
from django.utils import timezone

from annotator.jobs.broker import TASK
from annotator.jobs.choosing import next_job
from annotator.jobs.kinds import KINDS
from annotator.jobs.models import Job, State
from annotator.jobs.services import end_job
from annotator.pages.faults import DISK_FULL, is_disk_full
from annotator.text.messages import InputError, Message
from annotator.text.progress import SILENT, Progress

REPORT_SECONDS = 1.0
MOST_LOG_LINES = 500
MOST_CURVE_POINTS = 1000

logger = logging.getLogger(__name__)

# Set when this process is asked to shut down, and while it is at work on a job.
stopping = threading.Event()
busy = threading.Event()


class Interrupted(BaseException):
    """Unwinds the work of a cancelled job, or of a worker that is shutting down. `except Exception` lets it pass."""


class NotQuick(Exception):
    """Raised by a quick job that would have to wait. It is queued again, as an ordinary one."""


class JobProgress(Progress):
    """Keeps reports in memory. A thread stores them, so they show even while the work holds a transaction open."""

    def __init__(self, job: Job, echo: Progress) -> None:
        self.job, self.echo = job, echo
        self.cancelled, self.done = threading.Event(), threading.Event()

    def step(self, done: float, total: float) -> None:
        self.job.progress = min(1.0, done / total) if total else 0.0
        if self.cancelled.is_set() or stopping.is_set():
            raise Interrupted

    def log(self, template: str, /, **values: Any) -> None:
        self.echo.log(template, **values)
        self.job.log = [*self.job.log[-MOST_LOG_LINES:], asdict(Message(template, values))]

    def measure(self, curve: str, x: float, y: float) -> None:
        if math.isfinite(y):
            # Work that resumes from a checkpoint draws over what it had done since.
            points = [point for point in self.job.curves.get(curve, []) if point[0] < x]
            points = points[::2] if len(points) > MOST_CURVE_POINTS else points
            self.job.curves = self.job.curves | {curve: [*points, [float(x), float(y)]]}

    def fields(self) -> dict[str, Any]:
        return {"progress": self.job.progress, "log": self.job.log, "curves": self.job.curves}

    def report_until_done(self) -> None:
        own = _own(self.job).filter(cancel_requested=False)
        while not self.done.wait(REPORT_SECONDS):
            try:
                if not own.update(heartbeat_at=timezone.now(), **self.fields()):
                    self.cancelled.set()
            except (DatabaseError, InterfaceError) as error:
                logger.warning("Could not report on job %s: %s", self.job.pk, error)
                connection.close()
        connection.close()


def _own(job: Job) -> Any:
    return Job.objects.filter(pk=job.pk, attempt=job.attempt, state=State.RUNNING, parts_total=0)


def run_job(job_id: int, echo: Progress = SILENT) -> bool:
    """Do a queued job here and now. False if someone else has claimed it, so a second delivery does nothing."""
    now = timezone.now()
    queued = Job.objects.filter(pk=job_id, state=State.QUEUED)
    if not queued.update(state=State.RUNNING, attempt=F("attempt") + 1, started_at=now, heartbeat_at=now):
        return False
    job = Job.objects.select_related("project", "created_by").get(pk=job_id)
    progress = JobProgress(job, echo)
    # A caller's open transaction hides the claim from any other connection.
    reporter = threading.Thread(target=None if connection.in_atomic_block else progress.report_until_done, daemon=True)
    reporter.start()
    result, error = None, None
    try:
        result, state = KINDS[job.kind].work(job, progress), State.FINISHED
    except (Interrupted, KeyboardInterrupt):
        state = State.QUEUED if stopping.is_set() else State.CANCELLED
    except NotQuick:
        state = State.QUEUED
        _own(job).update(is_quick=False)
    except Exception as exception:
        state, error = State.FAILED, _explain(job, exception)
    finally:
        progress.done.set()
        reporter.join()
    if not connection.in_atomic_block:
        connection.close_if_unusable_or_obsolete()
    handed_back = state == State.QUEUED and _own(job).filter(cancel_requested=False).update(
        state=State.QUEUED, heartbeat_at=None, **progress.fields()
    )
    # Others take a job back when its heartbeat is late, though its worker may only be slow. Nobody cancelled it.
    was_taken_back = state in (State.QUEUED, State.CANCELLED) and not _own(job).exists()
    if not handed_back and not was_taken_back:
        end_job(
            job, State.CANCELLED if state == State.QUEUED else state, error=error, result=result, **progress.fields()
        )
    return True


def _explain(job: Job, exception: Exception) -> Message:
    if isinstance(exception, InputError):
        return exception.message
    logger.error("Job %s failed", job.pk, exc_info=exception)
    if is_disk_full(exception):
        return DISK_FULL
    if isinstance(exception, OperationalError | InterfaceError):
        return Message("The database stopped answering. Retry once it is back.")
    if isinstance(exception, MemoryError):
        return Message("The worker ran out of memory.")
    return Message(
        "Togaki met an unexpected fault (%(fault)s). The worker's log has the details.",
        {"fault": type(exception).__name__},
    )


@shared_task(name=TASK, bind=True)
def deliver(task: Task, job_id: int) -> None:
    """A message only wakes the worker. The broker knows no order but arrival, so the database says what comes next."""
    queue = task.request.delivery_info["routing_key"]
    busy.set()
    try:
        while not stopping.is_set() and (chosen := next_job(queue)):
            run_job(chosen)
    finally:
        busy.clear()
