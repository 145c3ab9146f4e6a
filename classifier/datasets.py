"""What a run trains on: settled marks, editors' decisions, and whatever is unmarked in finished programmes."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from django.db.models import QuerySet

from annotator.corpus.models import Category, Segment, Sentence, Track
from annotator.corpus.segments import sentences_of
from annotator.labelling.models import Label, Mark, Origin, Standing
from annotator.labelling.settled import finished_tracks, settled_marks
from annotator.review.results import training_examples
from classifier.engine.keys import KeyFinder, same_name
from classifier.engine.marked import Marked, PassageLabel
from classifier.engine.parsing import parse
from classifier.engine.trees import Example
from classifier.engine.words import normalise
from classifier.rules import rules_of

CUES = ("first_cue", "last_cue")
# A segment, its key, its label or None for a doubt, and an id such as `mark:12`.
Judged = tuple[Segment, str, bool | None, str]


def key_in(sentences: Iterable[str], key: str, finder: KeyFinder) -> str:
    """The key if the sentences hold it, or else their likeliest term, or else nothing."""
    texts = [normalise(text) for text in sentences]
    if normalise(key) and any(normalise(key) in text for text in texts):
        return key
    return next((term for parsed in parse(texts) for term in finder.ranked(parsed)), "")


def training_marks(category: Category) -> QuerySet[Mark]:
    return settled_marks(category.project, category).filter(track__programme__is_test=False)


def _labels(category: Category, marks: QuerySet[Mark], *, decisions: bool) -> dict[int, list[Judged]]:
    """By track. A decision on what a mark already covers with the same name is not counted twice."""
    rules = rules_of(category)
    finder, labels = KeyFinder(rules), defaultdict[int, list[Judged]](list)
    for mark in marks.select_related(*CUES):
        positive = mark.label == Label.POSITIVE
        key = mark.key or (key_in(mark.sentences, "", finder) if positive else "")
        labels[mark.track_id].append((mark, key, positive, f"mark:{mark.pk}"))
    for decision_id, segment, key, positive, _ in training_examples(category.project, category) if decisions else ():
        key, near = key_in(segment.sentences, key, finder), labels[segment.track_id]
        if not any(same_name(key, other_key, rules) and segment.overlaps(other) for other, other_key, *_ in near):
            near.append((segment, key, positive, f"decision:{decision_id}"))
    return labels


def project_examples(category: Category) -> list[Example]:
    """Each label as a segment on its own. A positive with no key term is left out: subtrees grow around the key."""
    finder = KeyFinder(rules_of(category))
    return [
        Example(segment.sentences, key, label, str(track_id), name)
        for track_id, labels in _labels(category, training_marks(category), decisions=True).items()
        for segment, given, label, name in labels
        if (key := key_in(segment.sentences, given, finder)) or not label
    ]


class Tracks:
    """A category's labelled and finished tracks, for training or else those set aside, loaded one at a time.

    Random negatives may hide introductions that nobody has marked yet, so a run takes them only if it asks.
    """

    def __init__(self, category: Category, *, test: bool = False, random_negatives: bool = False) -> None:
        marks = settled_marks(category.project, category).filter(track__programme__is_test=test)
        marks = marks if random_negatives else marks.exclude(origin=Origin.RANDOM)
        self.category, self.labels = category, _labels(category, marks, decisions=not test)
        self.finished = set(finished_tracks(category).filter(programme__is_test=test).values_list("pk", flat=True))
        self.ids = sorted(self.finished | self.labels.keys())

    def __len__(self) -> int:
        return len(self.ids)

    def __iter__(self) -> Iterator[Marked]:
        for pk in self.ids:
            if track := Track.objects.filter(pk=pk).first():
                sentences, finished = sentences_of(pk), pk in self.finished
                judged = [*self.labels.get(pk, ()), *(self._doubts(track) if finished else ())]
                yield Marked(str(pk), sentences, list(_verdicts(sentences, judged)), finished, track.programme.series)

    def _doubts(self, track: Track) -> Iterator[Judged]:
        """What has no label and still is no negative: unsure and disputed marks, and what editors let through."""
        marks = Mark.objects.filter(track=track, category=self.category).select_related(*CUES)
        unsettled = marks.filter(standing=Standing.SETTLED, label=Label.UNSURE) | marks.filter(
            standing=Standing.DISPUTED
        )
        entries = self.category.entries.filter(track=track).select_related(*CUES)
        yield from ((mark, mark.key, None, "") for mark in unsettled)
        yield from ((entry, entry.key, None, "") for entry in entries)


def _verdicts(sentences: Sequence[Sentence], judged: Iterable[Judged]) -> Iterator[PassageLabel]:
    starts, ends = [one.extent[0] for one in sentences], [one.extent[1] for one in sentences]
    for segment, key, label, name in judged:
        first, last = bisect_right(ends, segment.extent[0]), bisect_left(starts, segment.extent[1]) - 1
        if first <= last:
            yield PassageLabel(first, last, key, label, name)
