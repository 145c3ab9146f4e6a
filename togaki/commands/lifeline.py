"""Ends a child process when its parent dies, even by SIGKILL, so that no orphan keeps the port or a job."""

import os
import signal
import threading
import time
from collections.abc import Callable

GRACE_SECONDS = 6


def end_after(parent_ends: Callable[[], object]) -> None:
    def watch() -> None:
        parent_ends()
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(GRACE_SECONDS)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def end_with_supervisor() -> None:
    """`serve` holds the other end of standard input and never writes to it."""
    pipe = os.dup(0)
    end_after(lambda: os.read(pipe, 1))
