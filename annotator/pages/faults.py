"""Faults of the machine, which pages, the API and jobs all explain in the same words."""

import errno
import sqlite3

from annotator.text.messages import Message

DISK_FULL = Message("The disk is full. Free some space on the server, then retry.")
BUSY = Message("The database is busy. Try again in a moment.")


def is_busy(exception: BaseException) -> bool:
    """SQLite's write lock did not come free in time, or PostgreSQL gave up on a lock."""
    cause = exception.__cause__
    code = getattr(cause, "sqlite_errorcode", 0) & 0xFF  # without the extended code
    return code == sqlite3.SQLITE_BUSY or getattr(cause, "sqlstate", None) in ("40P01", "55P03")


def is_disk_full(exception: BaseException) -> bool:
    """A write to a file, to SQLite or to PostgreSQL found no room."""
    cause = exception.__cause__
    return (
        getattr(exception, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        or getattr(cause, "sqlite_errorcode", None) in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_SHMSIZE)
        or getattr(cause, "sqlstate", None) == "53100"
    )
