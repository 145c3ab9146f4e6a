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
        self.last, self.longest = self.read_clocks(), [0.0, 0.0]

    @staticmethod
    def read_clocks() -> tuple[float, float]:
        return time.monotonic(), time.process_time()

    def step(self, done: float, total: float) -> None:
        now = self.read_clocks()
        self.longest = [max(most, end - start) for most, start, end in zip(self.longest, self.last, now, strict=True)]
        self.last = now


if __name__ == "__main__":
    longest = sorted(read("actions_train.jsonl"), key=lambda pair: -len(pair.caption))[:30]
    training.CHECKPOINT_SECONDS = 5
    stopwatch = Stopwatch()
    with tempfile.TemporaryDirectory() as folder:
        options = Options(*sys.argv[1:], epochs=1)
        models.fit(as_examples(longest), Path(folder), options, stopwatch, checkpoints=Path(folder))
    wall, cpu = stopwatch.longest
    print(json.dumps({"longest_wait_seconds": round(wall, 1), "longest_wait_cpu_seconds": round(cpu, 1)}))
