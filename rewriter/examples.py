"""What a project has to train and test on."""

import random
from collections.abc import Sequence
from typing import NamedTuple

from annotator.corpus.models import Cue, tracks_for
from annotator.labelling.settled import described_captions, settled_descriptions
from annotator.projects.models import Project, Task
from annotator.review.models import Verdict
from annotator.review.results import training_decisions, training_examples
from rewriter.engine.interface import Example

# More than the rules are ever asked to describe for one training.
MOST_UNDESCRIBED = 6000


class Described(NamedTuple):
    cue_id: int
    programme_id: int
    caption: str
    action: str
    sentences: list[str]
    by_editor: bool = False

    @property
    def example(self) -> Example:
        return Example(self.caption, self.sentences, str(self.programme_id), self.action)


def training_data(project: Project) -> list[Described]:
    """Settled descriptions and decisions made one by one, outside test programmes, in the order of their captions.

    An editor's own wording replaces a description. A rewrite that was only accepted does not, or a model's small
    faults would overwrite what people wrote.
    """
    found = {described.cue_id: described for described in _settled(project, is_test=False)}
    accepted = set(training_decisions(project).filter(verdict=Verdict.ACCEPT).values_list("pk", flat=True))
    for decided in training_examples(project):
        cue = decided.segment.first_cue
        if cue.pk not in found or decided.decision_id not in accepted:
            sentences = [sentence for sentence in decided.description or () if sentence]
            found[cue.pk] = Described(cue.pk, cue.track.programme_id, cue.text, cue.action, sentences, by_editor=True)
    return sorted(found.values())


def testing_data(project: Project) -> list[Described]:
    """The settled descriptions of the test programmes."""
    return sorted(_settled(project, is_test=True))


def undescribed_captions(project: Project, described: Sequence[Described], seed: int) -> list[Described]:
    """A sample of the other captions outside test programmes, with no sentences."""
    tracks = tracks_for(project, Task.DESCRIPTIONS).filter(programme__is_test=False)
    cues = Cue.objects.filter(track__in=tracks).select_related("track").order_by("pk")
    taken = {one.cue_id for one in described}
    ids = [pk for pk in cues.values_list("pk", flat=True) if pk not in taken]
    chosen = cues.filter(pk__in=random.Random(seed).sample(ids, min(len(ids), MOST_UNDESCRIBED)))
    return [Described(cue.pk, cue.track.programme_id, cue.text, cue.action, []) for cue in chosen]


def _settled(project: Project, is_test: bool) -> list[Described]:
    rows = described_captions(settled_descriptions(project).filter(track__programme__is_test=is_test))
    return [Described(row.cue_id, row.programme_id, row.caption, row.action, row.sentences) for row in rows]
