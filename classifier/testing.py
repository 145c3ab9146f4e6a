"""A run's results on the test programmes, which are kept in `Run.scores["test"]`."""

import hashlib
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from annotator.corpus.models import Category
from annotator.labelling.settled import finished_tracks, settled_marks
from annotator.runs.models import Run
from annotator.text.progress import Progress
from classifier.datasets import Tracks
from classifier.engine.judging import judge_scan, score_verdicts
from classifier.engine.metrics import Confusion, Retrieval
from classifier.engine.model import Classifier
from classifier.engine.trees import Example
from classifier.scans import Scanner


class Result(NamedTuple):
    right: str  # A 1 or a 0 for each test mark.
    labels: str  # The same, for whether it is positive.
    scan: Retrieval
    scanned: int
    seen: int  # Test programmes that were set aside only after the run had trained on them.

    @classmethod
    def of(cls, run: Run) -> "Result | None":
        """The stored result. An uploaded run's scores may hold anything."""
        try:
            test = run.scores["test"]
            scan = Retrieval(*map(int, test["scan"]))
            result = cls(str(test["right"]), str(test["labels"]), scan, int(test["scanned"]), int(test["seen"]))
        except (LookupError, TypeError, ValueError, OverflowError):
            return None
        return result if len(result.right) == len(result.labels) else None

    @property
    def confusion(self) -> Confusion:
        right, labels = (np.array([one == "1" for one in text], dtype=bool) for text in (self.right, self.labels))
        return Confusion.of(right == labels, labels)


class HeldBack:
    """A category's test data as it is now."""

    def __init__(self, category: Category) -> None:
        marks = settled_marks(category.project, category, unsure=True).filter(track__programme__is_test=True)
        finished = finished_tracks(category).filter(programme__is_test=True)
        state = list(marks.values_list("pk", "version", "updated_at")), list(finished.values_list("pk", flat=True))
        self.is_empty = not any(state)
        self.fingerprint = hashlib.sha256(repr(state).encode()).hexdigest()

    def result_of(self, run: Run) -> Result | None:
        """The stored result, unless the test data has changed since."""
        result = Result.of(run)
        return result if result and run.scores["test"].get("fingerprint") == self.fingerprint else None


def evaluate(run: Run, classifier: Classifier, trained_on: Sequence[Example], progress: Progress) -> dict[str, Any]:
    assert run.category
    fingerprint, scanner = HeldBack(run.category).fingerprint, Scanner(run, classifier)
    tracks = Tracks(run.category, test=True)
    right, labels, scans = "", "", []
    for done, track in enumerate(tracks):
        progress.step(done, len(tracks))
        for verdict, score in score_verdicts(classifier, track):
            right += str(int((score >= 0.5) == verdict.label))
            labels += str(int(bool(verdict.label)))
        if track.finished:
            scans.append(judge_scan(scanner.scan(track.sentences), track.verdicts, classifier.category))
    test_ids = set() if run.is_uploaded else set(map(str, tracks.ids))
    return {
        "fingerprint": fingerprint,
        "right": right,
        "labels": labels,
        "scan": Retrieval.total(one.counts for one in scans),
        "scanned": len(scans),
        "seen": len(test_ids & {example.programme for example in trained_on}),
    }
