"""A share of a count, and how sure it is."""

from typing import NamedTuple


class Share(NamedTuple):
    right: int
    total: int

    @property
    def value(self) -> float:
        return self.right / self.total if self.total else 0.0

    @property
    def wrong(self) -> int:
        return self.total - self.right

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's, at 95%, which stays honest when nearly all or none are right."""
        from scipy.stats import binomtest  # Half a second that a web process need not spend on starting.

        if not 0 <= self.right <= self.total > 0:
            return 0.0, 1.0
        low, high = binomtest(self.right, self.total).proportion_ci(method="wilson")
        return float(low), float(high)
