"""Writing much without holding anyone up. SQLite has one write lock, and those who want it retry now and then."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from django.db import connection, transaction

from annotator.corpus.models import Programme
from annotator.labelling.queues import lock

# Rows in a transaction: a few hundredths of a second.
ROWS = 2000
# The lock is left free for at least this share of the time for which it was held.
REST = 0.5


def holding(project_id: int, programme_ids: Sequence[int | None]) -> None:
    """Keep labels, decisions and scans off these programmes until the transaction ends."""
    lock(project_id)
    list(Programme.with_unpublished.filter(pk__in=[pk for pk in programme_ids if pk]).select_for_update().values("pk"))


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
