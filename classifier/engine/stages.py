from typing import Any

from annotator.text.progress import Progress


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
