"""Segments as the classifier's pages list them: the text around the key, where it is, and where it opens."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet

from annotator.corpus.models import Segment, Sentence
from annotator.labelling.models import Mark
from annotator.projects.models import Project
from annotator.runs.models import Suggestion
from classifier.engine.trees import Example

KINDS = ("mark", "suggestion", "decision", "entry")


def rows_of(project: Project, kind: str) -> QuerySet[Any]:
    """The rows that an example's id, such as `mark:12`, may name."""
    published = {"track__project": project, "track__published": True}
    return {
        "mark": Mark.objects.filter(**published),
        "suggestion": Suggestion.objects.filter(**published),
        "decision": project.decisions.filter(**published),
        "entry": project.entries.filter(**published),
    }[kind]


@dataclass
class Passage:
    example: Example
    segment: Segment | None  # None for the starter's, for another project's segment, and for one since deleted.

    @property
    def kind(self) -> str:
        return self.example.id.partition(":")[0]

    @property
    def pieces(self) -> list[str]:
        """The text, split at each use of the key."""
        text = " ".join(self.example.sentences).replace("。 ", "。")
        return text.split(self.example.key) if self.example.key else [text]

    @property
    def url(self) -> str:
        if self.segment is None:
            return ""
        if isinstance(self.segment, Mark):
            return self.segment.get_absolute_url()
        return f"{self.segment.track.get_absolute_url()}#cue-{self.segment.first_cue_id}"


def passages(project: Project, examples: Sequence[Example], *, foreign: bool = False) -> list[Passage]:
    """`foreign` examples came with an uploaded run, so their ids mean nothing here."""
    wanted = defaultdict(list)
    for kind, number in _references(() if foreign else examples):
        wanted[kind].append(number)
    found = {
        f"{kind}:{row.pk}": row
        for kind, numbers in wanted.items()
        for row in rows_of(project, kind).filter(pk__in=numbers).select_related("track__programme")
    }
    return [Passage(example, found.get(example.id) or _unmarked(project, example, foreign)) for example in examples]


def _unmarked(project: Project, example: Example, foreign: bool) -> Sentence | None:
    """The sentence of a negative that nobody marked, if it still stands where it did."""
    kind, _, position = example.id.partition(":")
    if kind != "unmarked" or foreign:
        return None
    place = {"track": example.programme, "position": position, "text": example.sentences[0]}
    return Sentence.objects.filter(track__in=project.tracks.all(), **place).select_related("track__programme").first()


def _references(examples: Iterable[Example]) -> Iterable[tuple[str, int]]:
    for example in examples:
        kind, _, number = example.id.partition(":")
        if kind in KINDS:
            yield kind, int(number)
