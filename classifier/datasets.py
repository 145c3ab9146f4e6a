"""What a run trains on: settled marks, editors' decisions and the shipped samples."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from importlib.resources import files

from django.db.models import QuerySet

from annotator.corpus.models import Category, Segment
from annotator.formats import read_segments
from annotator.labelling.models import Label, Mark
from annotator.labelling.settled import settled_marks
from annotator.review.results import training_examples
from classifier.engine.keys import KeyFinder
from classifier.engine.parsing import parse
from classifier.engine.trees import Example
from classifier.engine.words import normalise
from classifier.rules import rules_of

SAMPLE_FILES = {"place": "places.jsonl", "person": "persons.jsonl"}


def key_in(sentences: Iterable[str], key: str, finder: KeyFinder) -> str:
    """The key if the sentences hold it, or else their likeliest term, or else nothing."""
    texts = [normalise(text) for text in sentences]
    if normalise(key) and any(normalise(key) in text for text in texts):
        return key
    return next((term for parsed in parse(texts) for term in finder.ranked(parsed)), "")


def _example(source: str, segment: Segment, key: str, positive: bool, finder: KeyFinder) -> Iterator[Example]:
    """Nothing for a positive with no key term, since subtrees grow around the key."""
    key = key_in(segment.sentences, key, finder)
    if key or not positive:
        yield Example(segment.sentences, key, positive, str(segment.programme_id), source)


def marked_examples(marks: Iterable[Mark], category: Category) -> list[Example]:
    finder = KeyFinder(rules_of(category))
    return [
        example
        for mark in marks
        for example in _example(f"mark:{mark.pk}", mark, mark.key, mark.label == Label.POSITIVE, finder)
    ]


def training_marks(category: Category) -> QuerySet[Mark]:
    return settled_marks(category.project, category).filter(programme__is_test=False)


def project_examples(category: Category) -> list[Example]:
    """Marks, then decisions. A decision on what a mark already covers with the same key is not counted twice."""
    decisions = list(training_examples(category.project, category))
    marks = training_marks(category)
    marks = marks.select_related("first_cue", "last_cue") if decisions else marks
    examples, finder = marked_examples(marks, category), KeyFinder(rules_of(category))
    marked = defaultdict(list)
    for mark in marks:
        marked[mark.programme_id, mark.key].append(mark)
    for decision_id, segment, key, positive, _ in decisions:
        if not any(mark.overlaps(segment) for mark in marked[segment.programme_id, key]):
            examples += _example(f"decision:{decision_id}", segment, key, positive, finder)
    return examples


def sample_examples(category: Category) -> list[Example]:
    name = SAMPLE_FILES.get(category.name)
    segments = read_segments(name, files("classifier").joinpath("samples", name).read_bytes()) if name else []
    return [
        Example(
            segment.sentences,
            segment.key,
            segment.label == "positive",
            f"sample {segment.programme or segment.id}",
            f"sample:{segment.id}",
        )
        for segment in segments
    ]


def training_set(category: Category, *, samples: bool) -> list[Example]:
    examples = project_examples(category)
    if samples:
        # The demo project has imported these same samples.
        held = {normalise("".join(example.sentences)) for example in examples}
        examples += [one for one in sample_examples(category) if normalise("".join(one.sentences)) not in held]
    return examples
