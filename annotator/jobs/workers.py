"""Which workers are alive, and the sweep by which they look after each other's jobs."""

import logging
import os
import secrets
import socket
import threading
import time
from datetime import datetime, timedelta

from django.conf import settings
from django.db import connection
from django.db.models import F, QuerySet
from django.dispatch import Signal
from django.utils import timezone

from annotator.jobs.broker import delete_delivered_messages, publish
from annotator.jobs.choosing import next_job
from annotator.jobs.kinds import WorkerQueue
from annotator.jobs.models import Job, State, Worker
from annotator.jobs.running import busy
from annotator.jobs.services import end_job
from annotator.text.messages import Message

MOST_LOST_WORKERS = 2

# Sent by each worker of the short queue, when it starts and then every hour, for upkeep.
hour_passed = Signal()

logger = logging.getLogger(__name__)


def _given_up_before() -> datetime:
    return timezone.now() - timedelta(seconds=settings.WORKER_TIMEOUT)


def living_workers() -> QuerySet[Worker]:
    return Worker.objects.filter(heartbeat_at__gte=_given_up_before())


def unserved_queues() -> list[str]:
    served = set(living_workers().values_list("queue", flat=True))
    return [queue.value for queue in WorkerQueue if queue not in served]


def take_back_stale_jobs() -> None:
    """Queue again the jobs whose workers died. One that keeps killing its worker fails instead."""
    stale = Job.objects.filter(state=State.RUNNING, heartbeat_at__lt=_given_up_before())
    for job in stale:
        if job.cancel_requested:
            end_job(job, State.CANCELLED)
        elif job.lost_workers >= MOST_LOST_WORKERS:
            reason = Message("The worker stopped three times during this job. It may have run out of memory.")
            end_job(job, State.FAILED, error=reason)
        else:
            stale.filter(pk=job.pk).update(state=State.QUEUED, heartbeat_at=None, lost_workers=F("lost_workers") + 1)


def announce_queued_jobs(queue: str) -> None:
    """Wake a worker if a job waits, since its message may have been lost or never sent."""
    if waiting := next_job(queue):
        publish([waiting], queue)


class Heartbeat(threading.Thread):
    """Runs beside a worker, which can do nothing else during a task."""

    def __init__(self, queue: str) -> None:
        super().__init__(daemon=True)
        self.queue = queue
        self.worker_name = f"{queue}-{os.getpid()}-{secrets.token_hex(2)}@{socket.gethostname()}"
        self.stopped = threading.Event()

    def run(self) -> None:
        next_beat = next_hour = 0.0
        while not self.stopped.is_set():
            try:
                if time.monotonic() >= next_beat:
                    self.beat()
                    next_beat = time.monotonic() + settings.WORKER_TIMEOUT / 6
                if self.queue == WorkerQueue.SHORT and time.monotonic() >= next_hour:
                    next_hour = time.monotonic() + 3600
                    hour_passed.send(Worker)
                if busy.wait(0.5):
                    self.stopped.wait(0.5)
                else:
                    announce_queued_jobs(self.queue)
            except Exception as error:  # whatever is down, the worker must be there when it comes back
                logger.warning("The worker's heartbeat failed: %s", error)
                connection.close()
                self.stopped.wait(1)
        connection.close()

    def beat(self) -> None:
        Worker.objects.update_or_create(
            name=self.worker_name, defaults={"queue": self.queue, "heartbeat_at": timezone.now()}
        )
        Worker.objects.filter(heartbeat_at__lt=_given_up_before()).delete()
        take_back_stale_jobs()
        delete_delivered_messages()

    def stop(self) -> None:
        self.stopped.set()
        if self.is_alive():
            self.join(2)
        Worker.objects.filter(name=self.worker_name).delete()
