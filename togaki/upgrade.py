"""Brings the database up to date before a command uses it."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.core.management.sql import emit_post_migrate_signal
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from annotator.jobs.broker import declare_queues
from annotator.jobs.memory import rare_collections
from annotator.search.tasks import index_small_home
from annotator.text.messages import InputError


def upgrade() -> None:
    # A script may add its users while the server is still making the tables.
    with FileLock(settings.HOME / "upgrade.lock"), rare_collections():
        executor = MigrationExecutor(connection)
        if unknown := executor.loader.applied_migrations.keys() - executor.loader.graph.nodes.keys():
            raise InputError(
                "A later release of Togaki has upgraded this database (%(migration)s). Install that release, or "
                "restore a backup from before it into a new home.",
                migration=".".join(max(unknown)),
            )
        if not connection.introspection.table_names():
            make_tables(executor)
        elif executor.migration_plan(executor.loader.graph.leaf_nodes()):
            with _keeping_a_copy():
                call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
            index_small_home()
        _earlier_copy().unlink(missing_ok=True)
        declare_queues()


def make_tables(executor: MigrationExecutor) -> None:
    """In an empty database, as they are now. Replaying every migration takes ten times as long."""
    with connection.schema_editor() as editor, transaction.atomic():
        editor.create_model(executor.recorder.Migration)
        for model in apps.get_models():
            editor.create_model(model)
        for app, name in executor.loader.graph.nodes:
            executor.recorder.Migration.objects.create(app=app, name=name)
    emit_post_migrate_signal(0, False, connection.alias)


def _earlier_copy() -> Path:
    return settings.HOME / "before-upgrade.sqlite3"


def _copy(source: Path | str, target: Path | str) -> None:
    connection.close()
    with closing(sqlite3.connect(source)) as reader, closing(sqlite3.connect(target, timeout=30)) as writer:
        reader.backup(writer)


@contextmanager
def _keeping_a_copy() -> Iterator[None]:
    """Migrations that fail leave a SQLite database as the earlier release had it.

    After a kill the copy stays, and the next start goes on from the last migration that was finished.
    """
    if connection.vendor != "sqlite":
        yield
        return
    draft = _earlier_copy().with_suffix(".partial")
    try:
        if is_fresh := not _earlier_copy().exists():
            _copy(connection.settings_dict["NAME"], draft)
            draft.replace(_earlier_copy())
    except sqlite3.OperationalError as error:
        raise InputError("The database could not be copied before its upgrade: %(cause)s.", cause=str(error)) from None
    finally:
        draft.unlink(missing_ok=True)
    try:
        yield
    except Exception:
        if is_fresh:
            _copy(_earlier_copy(), connection.settings_dict["NAME"])
            _earlier_copy().unlink()
        raise
