"""A run's results on the test programmes, which are kept in `Run.scores["test"]`."""

import hashlib
from collections.abc import Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from django.db.models import QuerySet

from annotator.corpus.models import Category, Programme
from annotator.corpus.segments import sentences_of
from annotator.labelling.models import Label, Mark
from annotator.labelling.settled import settled_marks
from annotator.runs.models import Run
from annotator.text.progress import Progress
from classifier.datasets import marked_examples
from classifier.engine.metrics import LEAST_OVERLAP, Retrieval, Share, count_hits, overlap
from classifier.engine.model import Classifier
from classifier.engine.trees import Example
from classifier.scans import Scanner


class Result(NamedTuple):
    right: str  # A 1 or a 0 for each test mark.
    scan: Retrieval
    seen: int  # Test programmes that were set aside only after the run had trained on them.

    @property
    def accuracy(self) -> Share:
        return Share(self.right.count("1"), len(self.right))


class HeldBack:
    """A category's test data as it is now."""

    def __init__(self, category: Category) -> None:
        self.programmes = category.project.programmes.filter(is_test=True)
        self.signed_off = list(self.programmes.filter(signed_off_at__isnull=False))
        self.marks: QuerySet[Mark] = settled_marks(category.project, category, unsure=True).filter(
            programme__is_test=True
        )
        state = list(self.marks.values_list("pk", "version", "updated_at")), [one.pk for one in self.signed_off]
        self.is_empty = not any(state)
        self.fingerprint = hashlib.sha256(repr(state).encode()).hexdigest()

    def result_of(self, run: Run) -> Result | None:
        """The stored result, unless the test data has changed since."""
        test = run.scores.get("test")
        if not isinstance(test, dict) or test.get("fingerprint") != self.fingerprint:
            return None
        try:
            return Result(str(test["right"]), Retrieval(*map(int, test["scan"])), int(test["seen"]))
        except (LookupError, TypeError, ValueError):
            return None


def evaluate(run: Run, classifier: Classifier, trained_on: Sequence[Example], progress: Progress) -> dict[str, Any]:
    assert run.category
    held_back, scanner = HeldBack(run.category), Scanner(run, classifier)
    examples = marked_examples(held_back.marks.exclude(label=Label.UNSURE), run.category)
    verdicts = zip(examples, classifier.predict(examples), strict=True)
    totals = [0, 0, 0]
    for done, programme in enumerate(held_back.signed_off):
        progress.step(done, len(held_back.signed_off))
        counts = _scan(scanner, programme, held_back.marks)
        totals = [total + count for total, count in zip(totals, counts, strict=True)]
    test_ids = set() if run.is_uploaded else set(map(str, held_back.programmes.values_list("pk", flat=True)))
    return {
        "fingerprint": held_back.fingerprint,
        "right": "".join(str(int((score >= 0.5) == example.label)) for example, score in verdicts),
        "scan": totals,
        "seen": len(test_ids & {example.programme for example in trained_on}),
    }


def _scan(scanner: Scanner, programme: Programme, marks: QuerySet[Mark]) -> Retrieval:
    """Overlap is measured in characters, since a programme may have no times. What is unsure counts neither way."""
    sentences = sentences_of(programme)
    offsets = [0, *accumulate(len(sentence.text) for sentence in sentences)]
    marked: dict[str, list[tuple[float, float]]] = {Label.POSITIVE: [], Label.UNSURE: []}
    for mark in marks.filter(programme=programme, label__in=marked).select_related("first_cue", "last_cue"):
        if touched := [index for index, sentence in enumerate(sentences) if sentence.overlaps(mark)]:
            marked[mark.label].append((offsets[touched[0]], offsets[touched[-1] + 1]))

    def near(span: tuple[float, float], label: str) -> bool:
        return any(overlap(span, other) >= LEAST_OVERLAP for other in marked[label])

    spans = [(offsets[segment.first], offsets[segment.last + 1]) for segment in scanner.scan(sentences)]
    found = [span for span in spans if near(span, Label.POSITIVE) or not near(span, Label.UNSURE)]
    return Retrieval(count_hits(found, marked[Label.POSITIVE]), len(found), len(marked[Label.POSITIVE]))
