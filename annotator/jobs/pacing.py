"""Writing much without holding anyone up. SQLite has one write lock, and those who want it retry now and then."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection, transaction

# The lock is left free for at least this share of the time for which it was held.
REST = 0.5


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
