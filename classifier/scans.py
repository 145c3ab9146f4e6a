"""A run's scan, with the options that it was trained with and the project's present key terms."""

from collections.abc import Sequence
from typing import Any

from annotator.runs.models import Run
from classifier.engine.metrics import Retrieval
from classifier.engine.model import Classifier
from classifier.engine.scanning import Found, scan
from classifier.engine.transcript import TimedSentence
from classifier.rules import known_terms


def _share(value: Any) -> float | None:
    """An uploaded run's options may hold anything."""
    return value if isinstance(value, int | float) and 0 <= value <= 1 else None


class Scanner:
    def __init__(self, run: Run, classifier: Classifier) -> None:
        self.run, self.classifier = run, classifier
        self.share = min(_share(run.options.get("positive_share")) or classifier.usual_share, 0.999)
        threshold = _share(run.options.get("threshold"))
        self.threshold = classifier.best_threshold(self.share) if threshold is None else threshold
        self._terms: list[str] | None = None

    def held_out(self) -> Retrieval:
        return self.classifier.held_out_scan(self.share, self.threshold)

    def scan(self, sentences: Sequence[TimedSentence]) -> list[Found]:
        if self._terms is None:
            self._terms = known_terms(self.run.category) if self.run.category else []
        return scan(self.classifier, sentences, positive_share=self.share, threshold=self.threshold, terms=self._terms)
