"""A run's results on the test programmes, which are kept in `Run.scores["test"]`."""

import hashlib
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from annotator.corpus.models import Category
from annotator.labelling.settled import finished_tracks, settled_marks
from annotator.runs.interface import Contest
from annotator.runs.models import Run
from annotator.text.progress import Progress
from classifier import stored
from classifier.datasets import Tracks
from classifier.engine.judging import judge_scan, score_verdicts
from classifier.engine.marked import Marked
from classifier.engine.metrics import Confusion, Retrieval
from classifier.engine.model import Classifier
from classifier.scans import Scanner
from classifier.stored import Stored, fingerprints

# Stock phrases recur, but not in more than this share of a programme's marks.
SEEN_SHARE = 0.3


class Result(NamedTuple):
    right: str  # A 1 or a 0 for each test mark.
    labels: str  # The same, for whether it is positive.
    scan: Retrieval
    scanned: int
    seen: int  # Test programmes whose text the run had trained on.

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


def has_seen(run: Run, saved: Stored, track: Marked) -> bool:
    """By its id, or as in an uploaded run or a repeat broadcast, by the text of its marked passages."""
    if not run.is_uploaded and any(example.programme == track.name for example in saved.examples):
        return True
    passages = [
        fingerprints(one.text for one in track.sentences[each.first : each.last + 1]) for each in track.verdicts
    ]
    return sum(1 for own in passages if own & saved.learnt) > SEEN_SHARE * sum(map(bool, passages))


def _scan_counts(scanner: Scanner, track: Marked) -> Retrieval:
    return judge_scan(scanner.scan(track.sentences), track.verdicts, scanner.classifier.category).counts


def _verdicts_met(classifier: Classifier, track: Marked) -> list[tuple[bool, bool]]:
    """For each mark, whether the classifier agrees, and whether it is positive."""
    return [
        ((score >= 0.5) == verdict.label, bool(verdict.label)) for verdict, score in score_verdicts(classifier, track)
    ]


def evaluate(run: Run, saved: Stored, progress: Progress) -> dict[str, Any]:
    assert run.category
    fingerprint, scanner = HeldBack(run.category).fingerprint, Scanner(run, saved.classifier)
    tracks = Tracks(run.category, test=True)
    met, scans, seen = [], [], 0
    for done, track in enumerate(tracks):
        progress.step(done, len(tracks))
        met += _verdicts_met(saved.classifier, track)
        seen += has_seen(run, saved, track)
        if track.finished:
            scans.append(_scan_counts(scanner, track))
    return {
        "fingerprint": fingerprint,
        "right": "".join(str(int(right)) for right, _ in met),
        "labels": "".join(str(int(label)) for _, label in met),
        "scan": Retrieval.total(scans),
        "scanned": len(scans),
        "seen": seen,
    }


def contest(run: Run, rival: Run, progress: Progress) -> Contest | None:
    """F1 on the test programmes that neither has seen: of a scan if any is finished, and else on their marks.

    With none, the run's cross-validated scan meets the rival's scan of the same programmes, if that has seen none.
    """
    assert run.category
    sides = [(each, stored.load(each)) for each in (run, rival)]
    scanners = [Scanner(each, saved.classifier) for each, saved in sides]
    scans: list[list[Retrieval]] = [[], []]
    met: list[list[tuple[bool, bool]]] = [[], []]
    for track in Tracks(run.category, test=True):
        progress.step(0, 1)
        for at, scanner in () if any(has_seen(*side, track) for side in sides) else enumerate(scanners):
            met[at] += _verdicts_met(scanner.classifier, track)
            scans[at] += [_scan_counts(scanner, track)] if track.finished else []
    if Retrieval.total(scans[0]).marked:
        return Contest("F1", *(Retrieval.total(counts).f1 or 0 for counts in scans))
    if any(label for _, label in met[0]):
        return Contest("F1", *map(_f1_on_marks, met))
    if not (own := scanners[0].held_out()).marked:
        return None
    for track in Tracks(run.category):
        progress.step(0, 1)
        if track.finished and has_seen(*sides[1], track):
            return None
        scans[1] += [_scan_counts(scanners[1], track)] if track.finished else []
    theirs = Retrieval.total(scans[1])
    return Contest("F1", own.f1 or 0, theirs.f1 or 0) if theirs.marked else None


def _f1_on_marks(met: Sequence[tuple[bool, bool]]) -> float:
    found, wrong = sum(right and label for right, label in met), sum(not right for right, _ in met)
    return 2 * found / (2 * found + wrong)
