"""Waiting for a library without going deaf to a cancel."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

T = TypeVar("T")


def while_ticking(work: Callable[[], T], tick: Callable[[], None]) -> T:
    """Run a call that reports nothing, such as a download, and `tick` twice a second until it ends."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    # An executor's thread would keep the process alive until an abandoned download ended.
    threading.Thread(target=run, daemon=True).start()
    while not wait([future], timeout=0.5).done:
        tick()
    return future.result()
