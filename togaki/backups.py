"""Backups: one zip with every table as JSON Lines, and every stored file.

A backup names the migrations that its rows fit. Restoring builds exactly those tables, fills them and then migrates,
so a backup opens in any later release and on either database.
"""

import json
import shutil
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Any

from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import connection, models, transaction
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone
from more_itertools import chunked

from annotator.search.indexing import rebuild_index
from annotator.text.messages import InputError
from togaki.upgrade import make_tables

FORMAT_VERSION = 1
MANIFEST = "togaki-backup.json"
# Django makes the first two again, and the search index is built anew for the database that it is restored to.
LEFT_OUT = ("auth.", "contenttypes.", "sessions.", "search.", "jobs.worker", "jobs.parcel", "accounts.signinattempt")

Migration = tuple[str, str]


def _tables(executor: MigrationExecutor, migrations: list[Migration]) -> list[type[models.Model]]:
    every = executor.loader.project_state(migrations).apps.get_models(include_auto_created=True)
    return [model for model in every if model._meta.managed and not model._meta.label_lower.startswith(LEFT_OUT)]


def _member(model: type[models.Model]) -> str:
    return f"tables/{model._meta.label_lower}.jsonl"


@contextmanager
def _snapshot() -> Iterator[None]:
    """A transaction that sees one moment and holds up no writer."""
    with connection.cursor() as cursor:
        cursor.execute("BEGIN" if connection.vendor == "sqlite" else "BEGIN ISOLATION LEVEL REPEATABLE READ")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def _stored_files(folder: str = "") -> Iterator[str]:
    try:
        folders, files = default_storage.listdir(folder)
    except FileNotFoundError:
        return
    yield from (str(PurePosixPath(folder, name)) for name in files)
    for name in folders:
        yield from _stored_files(str(PurePosixPath(folder, name)))


def write_backup(path: Path) -> dict[str, int]:
    if path.exists():
        raise InputError("This file exists. Name a new one.", file=str(path))
    executor = MigrationExecutor(connection)
    migrations = sorted(executor.loader.applied_migrations)
    counts = {"rows": 0, "files": 0}
    draft = path.with_name(f"{path.name}.partial")
    draft.touch(mode=0o600)
    try:
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            with _snapshot():
                for model in _tables(executor, migrations):
                    counts["rows"] += _write_table(archive, model)
            # After the rows, so that every file that a row names is there.
            for name in _stored_files():
                counts["files"] += _write_file(archive, name)
            manifest = {"format_version": FORMAT_VERSION, "made_at": str(timezone.now()), "migrations": migrations}
            archive.writestr(MANIFEST, json.dumps(manifest))
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    return counts


def _write_table(archive: zipfile.ZipFile, model: type[models.Model]) -> int:
    names = [field.attname for field in model._meta.concrete_fields]
    count = 0
    with archive.open(_member(model), "w", force_zip64=True) as file:
        for row in model._base_manager.order_by().values(*names).iterator():
            file.write(json.dumps(row, default=str, ensure_ascii=False).encode() + b"\n")
            count += 1
    return count


def _write_file(archive: zipfile.ZipFile, name: str) -> bool:
    try:
        source = default_storage.open(name)
    except FileNotFoundError:  # deleted since it was listed
        return False
    # A ZipInfo stores its member as it is: video and weights hardly compress.
    with source, archive.open(zipfile.ZipInfo(f"files/{name}"), "w", force_zip64=True) as target:
        shutil.copyfileobj(source, target)
    return True


def restore_backup(path: Path) -> dict[str, int]:
    """Fill an installation that has no projects."""
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = json.loads(archive.read(MANIFEST))
            if archive.testzip():
                raise zipfile.BadZipFile
    except (zipfile.BadZipFile, KeyError, ValueError):
        raise InputError("This is not a Togaki backup, or it is damaged.", file=str(path)) from None
    executor = MigrationExecutor(connection)
    migrations = [(app, name) for app, name in manifest.get("migrations", ())]
    if manifest["format_version"] > FORMAT_VERSION or not executor.loader.graph.nodes.keys() >= set(migrations):
        raise InputError("This backup comes from a later Togaki. Upgrade this one first.", file=str(path))
    if not executor.loader.applied_migrations.keys() <= set(migrations) or _holds_projects():
        raise InputError("Restoring needs an empty database. Set TOGAKI_HOME or TOGAKI_DATABASE_URL to a new one.")
    # Migrations are numbered, so each app's last is its latest. Naming an earlier one would migrate back to it.
    if executor.loader.graph.nodes.keys() == set(migrations) and not connection.introspection.table_names():
        make_tables(executor)
    else:
        executor.migrate(list(dict(sorted(migrations)).items()))

    tables = _tables(executor, migrations)
    with zipfile.ZipFile(path) as archive:
        files = [name for name in archive.namelist() if name.startswith("files/")]
        for name in files:
            with archive.open(name) as file:
                default_storage.delete(name.removeprefix("files/"))
                default_storage.save(name.removeprefix("files/"), File(file))
        with transaction.atomic(), connection.cursor() as cursor:
            for model in tables:  # a first start leaves its administrator behind
                cursor.execute(f"DELETE FROM {connection.ops.quote_name(model._meta.db_table)}")
            rows = sum(_read_table(archive, model) for model in tables)
            for statement in connection.ops.sequence_reset_sql(no_style(), tables):
                cursor.execute(statement)
    call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
    rebuild_index()
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("ANALYZE")
    return {"rows": rows, "files": len(files)}


def _holds_projects() -> bool:
    with connection.cursor() as cursor:
        if "projects_project" not in connection.introspection.table_names(cursor):
            return False
        cursor.execute("SELECT 1 FROM projects_project LIMIT 1")
        return cursor.fetchone() is not None


def _read_table(archive: zipfile.ZipFile, model: type[models.Model]) -> int:
    """Plain SQL, because saving models would stamp their `auto_now` fields with the present time."""
    fields, quote = model._meta.concrete_fields, connection.ops.quote_name
    columns, blanks = ", ".join(quote(str(field.column)) for field in fields), ", ".join(["%s"] * len(fields))
    statement = f"INSERT INTO {quote(model._meta.db_table)} ({columns}) VALUES ({blanks})"

    def prepare(row: dict[str, Any]) -> list[Any]:
        return [field.get_db_prep_save(field.to_python(row[field.attname]), connection) for field in fields]

    count = 0
    with archive.open(_member(model)) as file, connection.cursor() as cursor:
        for batch in chunked((prepare(json.loads(line)) for line in file), 2000):
            cursor.executemany(statement, batch)
            count += len(batch)
    return count
