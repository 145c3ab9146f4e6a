"""Brings the database up to date before a command uses it."""

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from annotator.jobs.broker import declare_queues
from annotator.search.tasks import index_small_home


def upgrade() -> None:
    # A script may add its users while the server is still making the tables.
    with FileLock(settings.HOME / "upgrade.lock"):
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
            index_small_home()
        declare_queues()
