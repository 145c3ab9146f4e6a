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


class ConsoleProgress(Progress):
    """Writes the log to standard error."""

    def log(self, template: str, /, **values: Any) -> None:
        print(Message(template, values), file=sys.stderr, flush=True)
