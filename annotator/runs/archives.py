"""A run's model is one zip in storage, which is also what people download. Each machine unpacks its own copy."""

import json
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import IO, Any

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from filelock import FileLock

from annotator.runs.models import Run
from annotator.text.messages import InputError

FORMAT_VERSION = 1
MANIFEST = "togaki-run.json"
MOST_BYTES = 8 * 2**30
MOST_FILES = 1000
MOST_MANIFEST_BYTES = 64 * 2**20
UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError)


def archive_name(run: Run) -> str:
    return f"runs/{run.key}.zip"


def work_folder(run: Run) -> Path:
    return Path(settings.HOME, "work", str(run.key))


def _unpacked(run: Run) -> Path:
    return Path(settings.HOME, "cache", "runs", str(run.key))


def pack(run: Run, folder: Path) -> None:
    manifest = {
        "format_version": FORMAT_VERSION,
        "task": run.task,
        "category": run.category.name if run.category else None,
        "category_rules": run.category.rules if run.category else {},
        "preset": run.preset,
        "options": run.options,
        "data": run.data,
        "scores": run.scores,
    }
    with tempfile.TemporaryFile(dir=folder.parent) as file:
        with zipfile.ZipFile(file, "w") as archive:  # weights hardly compress
            archive.writestr(MANIFEST, json.dumps(manifest, ensure_ascii=False))
            for path in sorted(folder.rglob("*")):
                archive.write(path, path.relative_to(folder))
        _discard_packed(run)
        default_storage.save(archive_name(run), File(file))


def repacked(run: Run, replacements: Mapping[str, bytes]) -> IO[bytes]:
    """Its archive with other contents for some files, in a temporary file."""
    file = tempfile.TemporaryFile(dir=settings.HOME)  # noqa: SIM115  (The response closes it.)
    with (
        default_storage.open(archive_name(run)) as stored,
        zipfile.ZipFile(stored) as old,
        zipfile.ZipFile(file, "w") as new,
    ):
        for member in old.infolist():
            if member.filename in replacements or member.is_dir():
                new.writestr(member.filename, replacements.get(member.filename, b""))
            else:
                with old.open(member) as source, new.open(member.filename, "w", force_zip64=True) as target:
                    shutil.copyfileobj(source, target)
    file.seek(0)
    return file


def discard(run: Run) -> None:
    shutil.rmtree(work_folder(run), ignore_errors=True)
    _discard_packed(run)


def _discard_packed(run: Run) -> None:
    default_storage.delete(archive_name(run))
    shutil.rmtree(_unpacked(run), ignore_errors=True)


def read_manifest(file: Any, name: str) -> dict[str, Any]:
    """An uploaded archive's manifest, once it is known to be within limits."""
    shape: dict[str, Any] = {"task": str, "category": str | None, "preset": str}
    shape |= dict.fromkeys(("category_rules", "options", "data", "scores"), dict)
    try:
        with zipfile.ZipFile(file) as archive:
            members = archive.infolist()
            large = sum(member.file_size for member in members) > MOST_BYTES or len(members) > MOST_FILES
            if large or archive.getinfo(MANIFEST).file_size > MOST_MANIFEST_BYTES:
                raise InputError("A run holds at most 1,000 files and 8 GB.", file=name)
            manifest = json.loads(archive.read(MANIFEST), parse_constant=lambda _: None)
        if manifest["format_version"] > FORMAT_VERSION:
            raise InputError("This run comes from a later Togaki. Upgrade this one first.", file=name)
        if all(isinstance(manifest[field], kind) for field, kind in shape.items()):
            return dict(manifest)
    except InputError:
        raise
    except (*UNREADABLE, KeyError, TypeError, ValueError):
        pass
    raise InputError("This is not a run. Upload the zip file from a run's Download button.", file=name)


def folder_of(run: Run) -> Path:
    """The model folder on this machine, unpacked from storage if it is missing or has lost a file."""
    folder = _unpacked(run)
    if not _is_whole(folder):
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if not _is_whole(folder):
                _unpack(run, folder)
    return folder


def _listing(folder: Path) -> str:
    stats = {str(path): path.stat() for path in sorted(folder.rglob("*")) if path.is_file()}
    return json.dumps({name: [stat.st_size, stat.st_mtime_ns] for name, stat in stats.items()})


def _is_whole(folder: Path) -> bool:
    listing = folder.with_suffix(".json")
    return listing.exists() and listing.read_text() == _listing(folder)


def _unpack(run: Run, folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    try:
        # zipfile keeps every member inside the folder, makes no links, and checks each file's CRC.
        with default_storage.open(archive_name(run)) as file, zipfile.ZipFile(file) as archive:
            archive.extractall(folder)
    except (*UNREADABLE, FileNotFoundError, FileExistsError, NotADirectoryError, IsADirectoryError):
        raise InputError(
            "The model of run %(number)s is missing or damaged. Restore it from a backup, or train again.",
            number=run.number,
        ) from None
    folder.with_suffix(".json").write_text(_listing(folder))


def is_intact(run: Run) -> bool:
    """Whether the stored archive is there and every file in it matches its checksum."""
    try:
        with default_storage.open(archive_name(run)) as file, zipfile.ZipFile(file) as archive:
            return archive.testzip() is None
    except (*UNREADABLE, FileNotFoundError):
        return False
