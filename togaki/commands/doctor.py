"""`togaki doctor`: one line for each thing checked, with what to do where something is wrong."""

import shutil
import socket
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from datetime import timedelta
from typing import Any, NamedTuple

from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from annotator.jobs.workers import living_workers, unserved_queues
from annotator.media.engine.hub import is_here
from annotator.runs.archives import is_intact
from annotator.runs.models import Run
from annotator.text.messages import InputError
from togaki.backup_schedule import last_backup
from togaki.celery import app

LEAST_FREE_BYTES = 2 * 2**30


class Finding(NamedTuple):
    status: str  # ok, warning or error
    detail: str


def database() -> Finding:
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        return Finding("error", "The tables are missing or out of date. Run `togaki migrate` or `togaki serve`.")
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            if cursor.execute("PRAGMA quick_check").fetchone() != ("ok",):
                return Finding("error", "The database file is damaged. Restore a backup into a new TOGAKI_HOME.")
    return Finding("ok", f"{connection.display_name} answers and is up to date.")


def broker() -> Finding:
    with app.connection_for_write() as link:
        link.ensure_connection(max_retries=0, timeout=5)
    return Finding("ok", "Redis answers." if settings.REDIS_URL else "Jobs are queued in a SQLite file.")


def workers() -> Finding:
    if missing := unserved_queues():
        commands = " and ".join(f"`togaki worker {queue}`" for queue in missing)
        return Finding("error", f"Jobs will wait. Run `togaki serve`, or {commands}.")
    return Finding("ok", f"{living_workers().count()} workers are alive.")


def local_worker() -> Finding:
    if living_workers().filter(name__endswith=f"@{socket.gethostname()}").exists():
        return Finding("ok", "A worker on this machine is alive.")
    return Finding("error", "No worker on this machine has reported lately. Start it again.")


def disk() -> Finding:
    free = shutil.disk_usage(settings.HOME).free
    if free < LEAST_FREE_BYTES:
        return Finding("error", f"Only {free // 2**20} MB is free in {settings.HOME}. Training needs about 2 GB.")
    return Finding("ok", f"{free // 2**30} GB is free in {settings.HOME}.")


def storage() -> Finding:
    default_storage.delete(default_storage.save("doctor.txt", ContentFile(b"")))
    return Finding("ok", "Files can be stored.")


def runs() -> Finding:
    promoted = Run.objects.promoted()
    if damaged := [f"run {run.number} of project {run.project_id}" for run in promoted if not is_intact(run)]:
        return Finding("error", f"Missing or damaged: {', '.join(damaged)}. Restore a backup, or train again.")
    return Finding("ok", f"Promoted runs with a whole model: {len(promoted)}.")


def models() -> Finding:
    from rewriter.engine import english
    from togaki.pretrained import configured_models

    try:
        english.require()
    except InputError as error:
        return Finding("warning", str(error))
    absent = [f"{name} (for {use})" for name, use in configured_models().items() if not is_here(name)]
    if absent:
        advice = "Each is downloaded on first use; on a closed network, bring them in with `togaki fetch-models`."
        return Finding("warning", f"Not on this machine: {', '.join(absent)}. {advice}")
    return Finding("ok", "Every pretrained model is on this machine.")


def backups() -> Finding:
    last = last_backup()
    said = f"The last backup succeeded at {timezone.localtime(last):%Y-%m-%d %H:%M}." if last else "No backup is known."
    if not settings.BACKUP_FOLDER:
        return Finding("ok" if last else "warning", f"{said} Set TOGAKI_BACKUP_FOLDER to have them made.")
    if last and timezone.now() - last > timedelta(hours=2 * settings.BACKUP_HOURS + 1):
        return Finding("error", f"{said} The short worker makes them, and its log has the cause.")
    return Finding("ok" if last else "warning", said)


ASK_DATABASE = "Check that the database runs, and TOGAKI_DATABASE_URL."
# Each check, and what to do if it cannot even be made.
CHECKS: dict[str, tuple[Callable[[], Finding], str]] = {
    "database": (database, ASK_DATABASE),
    "broker": (broker, "Check that Redis runs, and TOGAKI_REDIS_URL."),
    "workers": (workers, "Mend the database first."),
    "disk": (disk, "Check TOGAKI_HOME."),
    "storage": (storage, "Check the permissions of TOGAKI_HOME, or the TOGAKI_S3_ variables."),
    "runs": (runs, "Mend the database and the storage first."),
    "models": (models, "Install Togaki again."),
    "backups": (backups, "Check TOGAKI_BACKUP_FOLDER."),
    "local-worker": (local_worker, ASK_DATABASE),
}


def add_arguments(parser: ArgumentParser) -> None:
    usual = [name for name in CHECKS if name != "local-worker"]
    parser.add_argument("--only", nargs="+", choices=CHECKS, default=usual, help="local-worker suits a health check")
    parser.set_defaults(run=run, migrate=False)


def run(arguments: Namespace) -> Iterator[dict[str, Any]]:
    failed = []
    for name in arguments.only:
        check, advice = CHECKS[name]
        try:
            finding = check()
        except Exception as error:  # each library fails in its own way, and every check must get its turn
            finding = Finding("error", f"{advice} ({' '.join(str(error).split())})")
        if finding.status == "error":
            failed.append(name)
        yield {"check": name, **finding._asdict()}
    if failed:
        raise InputError("These need attention: %(names)s.", names=", ".join(failed))
