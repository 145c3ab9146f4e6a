"""`togaki worker`: one Celery worker for one queue."""

import os
import warnings
from argparse import SUPPRESS, ArgumentParser, Namespace

from celery.exceptions import SecurityWarning
from celery.signals import worker_ready, worker_shutting_down
from django.db import connections

from annotator.jobs.kinds import QUICK, WorkerQueue
from annotator.jobs.running import stopping
from annotator.jobs.workers import Heartbeat
from togaki import backup_schedule  # noqa: F401  (It connects its receiver.)
from togaki.celery import app
from togaki.commands.lifeline import end_with_supervisor


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "queue",
        choices=[*map(str, WorkerQueue), QUICK],
        help="long: training and scans; short: the rest; quick: only what takes seconds, of either",
    )
    parser.add_argument("--supervised", action="store_true", help=SUPPRESS)
    parser.set_defaults(run=run)


def run(arguments: Namespace) -> None:
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")  # They would break up the log's lines.
    os.environ.setdefault("CELERY_SKIP_CHECKS", "1")  # Django's checks load every page, which doubles the start.
    if arguments.supervised:
        end_with_supervisor()
    # Its advice about root is for workers that accept pickles. This one takes only a number, as JSON.
    warnings.simplefilter("ignore", SecurityWarning)
    heartbeat = Heartbeat(arguments.queue)
    worker_ready.connect(lambda **_: heartbeat.start(), weak=False)
    worker_shutting_down.connect(lambda **_: stopping.set(), weak=False)
    connections.close_all()
    # PyTorch hangs in a forked pool, and the threads pool loses messages when it is killed.
    worker = app.Worker(
        hostname=heartbeat.worker_name,
        queues=[arguments.queue],
        pool="solo",
        concurrency=1,
        quiet=True,
        loglevel="WARNING",
        without_gossip=True,
        without_heartbeat=True,
        without_mingle=True,
    )
    try:
        worker.start()
    finally:
        heartbeat.stop()
