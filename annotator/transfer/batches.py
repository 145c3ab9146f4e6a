"""Writing much without holding anyone up. SQLite has one write lock, and those who want it retry now and then."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from django.db import connection, transaction
from django.db.models import QuerySet

from annotator.corpus.locks import lock_tracks
from annotator.projects.models import Project

# Rows in a transaction: a few hundredths of a second.
ROWS = 2000
TRACKS_A_QUERY = 10_000
# The lock is left free for at least this share of the time for which it was held.
REST = 0.5


def holding(project: Project, track_ids: Iterable[int] | QuerySet[Any]) -> None:
    """Keep labels, decisions and scans off these tracks, and archive ids as they are, until the transaction ends."""
    project.lock()
    lock_tracks(track_ids)


class Pacer:
    def __init__(self) -> None:
        self.free_until = 0.0
        self.within = False

    @contextmanager
    def turn(self) -> Iterator[None]:
        """A transaction, after whatever is left of the rest that the last one earned. Within one, just more of it."""
        if self.within:
            yield
            return
        if connection.vendor == "sqlite" and not connection.in_atomic_block:
            time.sleep(max(0.0, self.free_until - time.monotonic()))
        self.within = True
        try:
            with transaction.atomic():
                began = time.monotonic()
                yield
        finally:
            self.within = False
        now = time.monotonic()
        self.free_until = now + (now - began) * REST
