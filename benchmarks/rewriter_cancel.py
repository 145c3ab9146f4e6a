"""The longest that a training goes without reporting progress, which is the longest that a cancel waits.

python benchmarks/rewriter_cancel.py best

Trains for one epoch on the longest captions, saving a checkpoint every few steps.
"""

import json
import sys
import tempfile
import time
from pathlib import Path

from rewriters import read

from annotator.text.progress import Progress
from rewriter.cli import as_examples
from rewriter.engine import models, training
from rewriter.engine.interface import Options


class Stopwatch(Progress):
    def __init__(self) -> None:
        self.last, self.longest = time.monotonic(), 0.0

    def step(self, done: float, total: float) -> None:
        now = time.monotonic()
        self.last, self.longest = now, max(self.longest, now - self.last)


if __name__ == "__main__":
    longest = sorted(read("actions_train.jsonl"), key=lambda pair: -len(pair.caption))[:60]
    training.CHECKPOINT_SECONDS = 10
    stopwatch = Stopwatch()
    with tempfile.TemporaryDirectory() as folder:
        options = Options(*sys.argv[1:], epochs=1)
        models.fit(as_examples(longest), Path(folder), options, stopwatch, checkpoints=Path(folder))
    print(json.dumps({"longest_wait_seconds": round(stopwatch.longest, 1)}))
