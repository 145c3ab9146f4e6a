"""Faults of the machine, which pages, the API and jobs all explain in the same words."""

import errno
import sqlite3

from annotator.text.messages import Message

DISK_FULL = Message("The disk is full. Free some space on the server, then retry.")


def is_disk_full(exception: BaseException) -> bool:
    """A write to a file, to SQLite or to PostgreSQL found no room."""
    cause = exception.__cause__
    return (
        getattr(exception, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        or getattr(cause, "sqlite_errorcode", None) in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_SHMSIZE)
        or getattr(cause, "sqlstate", None) == "53100"
    )
