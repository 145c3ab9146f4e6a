"""Backups: one zip with every table as JSON Lines, and every stored file.

A backup names the migrations that its rows fit. Restoring builds exactly those tables, fills them and then migrates,
so a backup opens in any later release and on either database.

In format 2 the files are not in the zip. They lie in `files/` beside it, named by their SHA-256, and the backups of
that folder share them.
"""

import hashlib
import json
import os
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import connection, models, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone
from more_itertools import chunked

from annotator.search.indexing import rebuild_index
from annotator.text.messages import InputError
from togaki.upgrade import make_tables

FORMAT_VERSION = 2
MANIFEST = "togaki-backup.json"
# Django makes the first two again, and the search index is built anew for the database that it is restored to.
LEFT_OUT = ("auth.", "contenttypes.", "sessions.", "search.", "jobs.worker", "jobs.parcel", "accounts.signinattempt")

Migration = tuple[str, str]
# By a stored file's name: its size and time of change, and its digest.
Listing = dict[str, list[str]]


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


def write_backup(path: Path, shared: Listing | None = None) -> dict[str, int]:
    """With `shared`, the listing of the last backup in its folder, files are kept beside the zip."""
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
            manifest: dict[str, Any] = {"format_version": 1, "made_at": str(timezone.now()), "migrations": migrations}
            if shared is None:
                counts["files"] = sum(_write_file(archive, name) for name in _stored_files())
            else:
                listing = {name: kept for name in _stored_files() if (kept := _keep(path, name, shared.get(name)))}
                manifest |= {"format_version": 2, "files": listing}
                counts |= {
                    "files": len(listing),
                    "copied": sum(shared.get(name) is not listing[name] for name in listing),
                }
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


def beside(path: Path, digest: str = "") -> Path:
    return path.with_name("files") / PurePosixPath(digest).name


def _digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _keep(path: Path, name: str, before: list[str] | None) -> list[str] | None:
    try:
        version = f"{default_storage.size(name)} {default_storage.get_modified_time(name).timestamp()}"
        if before and before[0] == version and beside(path, before[1]).exists():
            return before
        beside(path).mkdir(mode=0o700, exist_ok=True)
        with default_storage.open(name) as source, (draft := beside(path, "partial")).open("wb") as target:
            shutil.copyfileobj(source, target)
            target.flush()
            os.fsync(target.fileno())
    except FileNotFoundError:  # deleted since it was listed
        return None
    draft.replace(beside(path, digest := _digest_of(draft)))
    return [version, digest]


def read_manifest(path: Path, *, tested: bool = False) -> dict[str, Any]:
    try:
        with zipfile.ZipFile(path) as archive:
            if tested and archive.testzip():
                raise zipfile.BadZipFile
            return dict(json.loads(archive.read(MANIFEST)))
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError):
        raise InputError("This is not a Togaki backup, or it is damaged.", file=str(path)) from None


def verify_backup(path: Path) -> dict[str, Any]:
    """Read every byte of it against its checksum. Returns its manifest."""
    manifest, loader = read_manifest(path, tested=True), MigrationLoader(None)
    migrations = [(app, name) for app, name in manifest.get("migrations", ())]
    if manifest["format_version"] > FORMAT_VERSION or not loader.graph.nodes.keys() >= set(migrations):
        raise InputError("This backup comes from a later Togaki. Upgrade this one first.", file=str(path))
    for name, (_, digest) in manifest.get("files", {}).items():
        if not beside(path, digest).is_file() or _digest_of(beside(path, digest)) != digest:
            raise InputError("Its copy of %(name)s is missing or damaged.", name=name, file=str(beside(path, digest)))
    return manifest


def restore_backup(path: Path) -> dict[str, int]:
    """Fill an installation that has no projects."""
    manifest, executor = verify_backup(path), MigrationExecutor(connection)
    migrations = [(app, name) for app, name in manifest.get("migrations", ())]
    if not executor.loader.applied_migrations.keys() <= set(migrations) or _holds_projects():
        raise InputError("Restoring needs an empty database. Set TOGAKI_HOME or TOGAKI_DATABASE_URL to a new one.")
    # Migrations are numbered, so each app's last is its latest. Naming an earlier one would migrate back to it.
    if executor.loader.graph.nodes.keys() == set(migrations) and not connection.introspection.table_names():
        make_tables(executor)
    else:
        executor.migrate(list(dict(sorted(migrations)).items()))

    tables = _tables(executor, migrations)
    with zipfile.ZipFile(path) as archive:
        inside = [name for name in archive.namelist() if name.startswith("files/")]
        files: dict[str, Any] = {name.removeprefix("files/"): partial(archive.open, name) for name in inside}
        files |= {name: partial(beside(path, kept[1]).open, "rb") for name, kept in manifest.get("files", {}).items()}
        for name, opened in files.items():
            with opened() as file:
                default_storage.delete(name)
                default_storage.save(name, File(file))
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
