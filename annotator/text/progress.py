"""How long work reports back, whether it runs in a notebook, a command or a job."""

import sys
from typing import Any

from annotator.text.messages import Message


class Progress:
    """Reports nothing. A job's subclass raises from `step` when the job is cancelled, so call that often."""

    def step(self, done: float, total: float) -> None:
        """Say how much of the whole work is done. Cheap enough for an inner loop."""

    def log(self, template: str, /, **values: Any) -> None:
        """Add a line to the log, as a `Message` template and its values."""

    def measure(self, curve: str, x: float, y: float) -> None:
        """Add a point to a live curve, such as the loss by step."""


SILENT = Progress()


class Stage(Progress):
    """A piece of a larger work, which fills the bar from `start` to `end`, as shares of the whole."""

    def __init__(self, whole: Progress, start: float, end: float) -> None:
        self.whole, self.start, self.end = whole, start, end

    def step(self, done: float, total: float) -> None:
        self.whole.step(self.start + (self.end - self.start) * done / max(total, 1e-9), 1)

    def log(self, template: str, /, **values: Any) -> None:
        self.whole.log(template, **values)

    def measure(self, curve: str, x: float, y: float) -> None:
        self.whole.measure(curve, x, y)

    def piece(self, index: int, count: int) -> "Stage":
        return Stage(self, index / count, (index + 1) / count)


class ConsoleProgress(Progress):
    """Writes the log to standard error."""

    def log(self, template: str, /, **values: Any) -> None:
        print(Message(template, values), file=sys.stderr, flush=True)
