"""The little that Togaki says to Celery's broker."""

import logging
import sqlite3
from collections.abc import Iterable
from contextlib import closing

from celery import current_app
from django.conf import settings
from kombu.exceptions import OperationalError

from annotator.jobs.kinds import QUICK, WorkerQueue

TASK = "togaki.run_job"

logger = logging.getLogger(__name__)


def publish(job_ids: Iterable[int], queue: str) -> None:
    """A failure loses nothing: the jobs stay queued, and an idle worker announces them again."""
    try:
        for job_id in job_ids:
            current_app.send_task(TASK, [job_id], queue=queue, ignore_result=True)
    except OperationalError as error:
        logger.warning("The broker did not take a message: %s", error)


def declare_queues() -> None:
    """On the SQLite broker, workers and publishers that start together race to make the same queue."""
    if not settings.REDIS_URL:
        with current_app.connection_for_write() as connection:
            for queue in (*WorkerQueue, QUICK):
                connection.default_channel.queue_declare(str(queue))


def delete_delivered_messages() -> None:
    """The SQLite broker only hides them."""
    if not settings.REDIS_URL:
        with closing(sqlite3.connect(settings.HOME / "queue.sqlite3", timeout=30)) as database, database:
            database.execute("DELETE FROM kombu_message WHERE NOT visible")
