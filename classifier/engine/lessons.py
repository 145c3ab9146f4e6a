"""What a fit learns from: labelled segments, or the mentions of marked programmes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from annotator.text.messages import InputError
from annotator.text.progress import SILENT, Progress
from classifier.engine import starter
from classifier.engine.categories import Category
from classifier.engine.extents import Step, steps_of
from classifier.engine.keys import same_name
from classifier.engine.marked import Marked
from classifier.engine.setting import in_setting
from classifier.engine.transcript import Mention, ParsedTranscript
from classifier.engine.trees import Example, Tree, build_trees, check_enough
from classifier.engine.words import normalise

# Past this many mentions, further finished programmes teach only what is marked in them. It bounds time and memory.
MOST_MENTIONS = 15_000
# Beside a project's own finished programmes, the starter's say less about what a scan will meet.
STARTER_MASS = 0.2


class Programmes(Protocol):
    """A list, or anything that loads them one at a time."""

    def __len__(self) -> int: ...

    def __iter__(self) -> Iterator[Marked]: ...


class Lesson(NamedTuple):
    """`is_whole` says that its programme teaches with every candidate, so that positives have their real share."""

    example: Example
    tree: Tree
    is_own: bool = True  # not the starter's
    is_whole: bool = False
    is_candidate: bool = True  # a scan would meet it


@dataclass
class Lessons:
    rows: list[Lesson] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    series: dict[str | None, str] = field(default_factory=dict)  # of each programme that has one
    are_mentions: bool = True

    @property
    def examples(self) -> list[Example]:
        return [row.example for row in self.rows]

    @property
    def labels(self) -> NDArray[np.bool_]:
        return np.array([row.example.label for row in self.rows], dtype=bool)

    @property
    def mass(self) -> NDArray[np.float64]:
        """How much each counts in setting the probabilities. Only whole programmes show how rare positives are."""
        whole = self.mask("is_whole")
        if not whole.any():
            return np.ones(len(whole))
        own = self.mask("is_own")
        return np.where(whole, np.where(own, 1.0, STARTER_MASS if (own & whole).any() else 1.0), 0.0)

    def mask(self, name: str) -> NDArray[np.bool_]:
        return np.array([getattr(row, name) for row in self.rows], dtype=bool)

    @classmethod
    def of_segments(cls, examples: Sequence[Example], category: Category, parser: str) -> "Lessons":
        check_enough(examples)
        trees = build_trees(examples, category, parser)
        for example, tree in zip(examples, trees, strict=True):
            if example.label and not tree.has_key:
                raise InputError('The key term "%(key)s" is not in its segment.', key=example.key)
        return cls(list(map(Lesson, examples, trees)), are_mentions=False)

    @classmethod
    def of_programmes(
        cls,
        programmes: Programmes,
        category: Category,
        parser: str = "fugashi",
        progress: Progress = SILENT,
        *,
        with_starter: bool = True,
    ) -> "Lessons":
        lessons = cls()
        for done, programme in enumerate(programmes):
            progress.step(done, len(programmes))
            lessons.add(programme, category, parser)
        for programme in starter.programmes(category.name) if with_starter else ():
            lessons.add(programme, category, parser, is_own=False)
        return lessons

    def add(self, programme: Marked, category: Category, parser: str, *, is_own: bool = True) -> None:
        transcript = ParsedTranscript(programme.sentences, category, parser)
        is_whole = programme.finished and (not is_own or len(self.rows) < MOST_MENTIONS)
        labels, passages = _labels(programme, transcript, is_whole)
        candidates = set(transcript.mentions)
        if programme.series:
            self.series[programme.name] = programme.series
        for mention, (label, name) in sorted(labels.items()):
            if label is not None:
                texts = [programme.sentences[index].text for index in transcript.window(mention)]
                example = Example(texts, mention.key, label, programme.name, name if is_own else "sample:")
                tree = in_setting(transcript, mention)
                self.rows.append(Lesson(example, tree, is_own, is_whole, mention in candidates))
        for mention, (first, last) in passages.items():
            self.steps += steps_of(transcript, mention, first, last)


def _labels(
    programme: Marked, transcript: ParsedTranscript, is_whole: bool
) -> tuple[dict[Mention, tuple[bool | None, str]], dict[Mention, tuple[int, int]]]:
    """Each mention's label with its verdict's id, and for each positive the sentences of its passage.

    A positive passage teaches by the first use of its name. Later uses, and all in an unsure passage, teach nothing.
    """
    by_sentence = defaultdict(list)
    for mention in transcript.mentions:
        by_sentence[mention.sentence].append(mention)
    labels: dict[Mention, tuple[bool | None, str]] = {}
    if is_whole:
        labels = {mention: (False, f"unmarked:{mention.sentence}") for mention in transcript.mentions}
    anchors, passages = {}, {}
    for verdict in sorted(programme.verdicts, key=lambda verdict: verdict.label is not False):
        key, within = normalise(verdict.key), range(verdict.first, verdict.last + 1)
        uses = [
            mention
            for index in within
            for mention in by_sentence[index]
            if not key or same_name(mention.key, key, transcript.category)
        ]
        labels |= dict.fromkeys(uses, (False if verdict.label is False else None, verdict.id))
        anchor = uses[0] if uses else transcript.mention_of(key, verdict.first, verdict.last)
        if anchor and key and verdict.label is not None:
            anchors[anchor] = verdict.label, verdict.id
            if verdict.label:
                passages[anchor] = verdict.first, verdict.last
    return labels | anchors, passages
