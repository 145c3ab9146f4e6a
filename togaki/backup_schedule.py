"""A folder of backups that share their files, of which the short worker makes one when it is due."""

import logging
import threading
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import connection
from django.dispatch import receiver
from django.utils import timezone
from filelock import FileLock, Timeout

from annotator.jobs.workers import hour_passed
from annotator.text.messages import InputError
from togaki.backups import Listing, beside, read_manifest, write_backup

_NAME = "togaki-%Y-%m-%dT%H%M%S.%fZ.zip"

logger = logging.getLogger(__name__)


def _backups_in(folder: Path) -> list[Path]:
    """Oldest first. A file that a person named is none of them, and is never deleted."""
    return sorted(folder.glob("togaki-????-??-??T??????.??????Z.zip"))


def note_success() -> None:
    Path(settings.HOME, "last-backup").touch()


def last_backup() -> datetime | None:
    """Into the scheduled folder, if there is one."""
    if settings.BACKUP_FOLDER:
        made = _backups_in(settings.BACKUP_FOLDER)
        return datetime.strptime(made[-1].name, _NAME).replace(tzinfo=UTC) if made else None
    note = Path(settings.HOME, "last-backup")
    return datetime.fromtimestamp(note.stat().st_mtime, UTC) if note.exists() else None


def _listing(path: Path) -> Listing:
    with suppress(InputError):
        return dict(read_manifest(path).get("files", {}))
    return {}


def back_up_into(folder: Path) -> dict[str, Any]:
    """Only after it has succeeded do the oldest go, and the files that no backup in the folder lists."""
    with FileLock(folder / ".lock"):
        for draft in folder.glob("togaki-*Z.zip.partial"):
            draft.unlink()
        earlier, path = _backups_in(folder), folder / timezone.now().strftime(_NAME)
        counts = write_backup(path, _listing(earlier[-1]) if earlier else {})
        for old in [*earlier, path][: -settings.BACKUPS_KEPT]:
            old.unlink()
        needed = {digest for each in folder.glob("*.zip") for _, digest in _listing(each).values()}
        for file in beside(path).glob("[0-9a-f]" * 64):
            if file.name not in needed:
                file.unlink()
    return {"file": str(path), **counts}


def back_up_if_due(folder: Path) -> None:
    try:
        with suppress(Timeout), FileLock(folder / ".scheduled", timeout=0):
            # Workers ask once an hour, and a minute too early must not put it off for another.
            interval, last = timedelta(hours=settings.BACKUP_HOURS, minutes=-5), last_backup()
            if last is None or timezone.now() - last >= interval:
                logger.info("Made the backup %(file)s.", back_up_into(folder))
    except Exception:
        logger.exception("The scheduled backup failed.")
    finally:
        connection.close()


@receiver(hour_passed)
def start_backup(**_: Any) -> None:
    if settings.BACKUP_FOLDER:
        threading.Thread(target=back_up_if_due, args=[settings.BACKUP_FOLDER], daemon=True).start()
