"""How far annotators agree, on the items that two or more of them labelled."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, combinations
from statistics import fmean

from django.db.models.functions import Length

from annotator.accounts.models import User
from annotator.corpus.models import Cue
from annotator.labelling.models import Description, Label, Mark, Origin, Standing
from annotator.labelling.settling import marks_in, readers_of, rival_marks, wording
from annotator.projects.models import Project, Task
from annotator.runs.interface import description_app

# The figures cover the latest shared work, which is what a manager can still act on.
LATEST_CAPTIONS = 200
LATEST_TRACKS = 100

Unit = Mapping[int, Hashable]  # each person's verdict on one item


@dataclass
class Pair:
    people: list[str]
    items: int
    same: float
    kappa: float | None


@dataclass
class Agreement:
    """`same` is the share of pairs of verdicts that are equal. A figure that the data leaves undefined is `None`."""

    items: int = 0
    same: float | None = None
    alpha: float | None = None
    boundary_overlap: float | None = None
    same_wording: float | None = None
    ae: float | None = None
    pairs: list[Pair] = field(default_factory=list)


def cohen_kappa(verdicts: Sequence[tuple[Hashable, Hashable]]) -> float | None:
    ones, others = Counter(one for one, _ in verdicts), Counter(other for _, other in verdicts)
    chance = sum(count * others[value] for value, count in ones.items()) / len(verdicts) ** 2
    observed = fmean(one == other for one, other in verdicts)
    return None if chance == 1 else (observed - chance) / (1 - chance)


def krippendorff_alpha(units: Iterable[Iterable[Hashable]]) -> float | None:
    """For nominal values, with any number of them in each unit."""
    counted = [counts for counts in map(Counter, units) if counts.total() > 1]
    overall: Counter[Hashable] = sum(counted, Counter())

    def differing(counts: Counter[Hashable]) -> float:
        return (counts.total() ** 2 - sum(count**2 for count in counts.values())) / (counts.total() - 1)

    return 1 - sum(map(differing, counted)) / differing(overall) if len(overall) > 1 else None


def overlap(one: tuple[int, int], other: tuple[int, int]) -> float:
    """The length that two ranges share, over the length that they cover together."""
    return max(0, min(one[1], other[1]) - max(one[0], other[0])) / (max(one[1], other[1]) - min(one[0], other[0]))


def agreement_in(project: Project, task: Task) -> Agreement:
    return {Task.SEGMENTS: _on_marks, Task.DESCRIPTIONS: _on_descriptions}[task](project)


def _mean(values: Sequence[float]) -> float | None:
    return fmean(values) if values else None


def _summarise(units: Sequence[Unit]) -> Agreement:
    units = [unit for unit in units if len(unit) > 1]
    by_pair = defaultdict(list)
    for unit in units:
        for one, other in combinations(sorted(unit), 2):
            by_pair[one, other].append((unit[one], unit[other]))
    names = dict(User.objects.filter(pk__in={pk for pair in by_pair for pk in pair}).values_list("pk", "username"))
    return Agreement(
        items=len(units),
        same=_mean([one == other for verdicts in by_pair.values() for one, other in verdicts]),
        alpha=krippendorff_alpha(unit.values() for unit in units),
        pairs=[
            Pair([names[pk] for pk in pair], len(verdicts), fmean(a == b for a, b in verdicts), cohen_kappa(verdicts))
            for pair, verdicts in sorted(by_pair.items())
        ],
    )


def _on_marks(project: Project) -> Agreement:
    """Verdicts are positive or negative. Unsure is no verdict, and reading past another's mark is a negative one."""
    annotated = Mark.objects.filter(category__project=project, track__published=True, origin=Origin.ANNOTATED)
    rivalled = annotated.exclude(standing=Standing.SETTLED)
    shared = rivalled.order_by("-track_id").values_list("track", "category").distinct()
    units, overlaps = [], []
    for track_id, category_id in shared[:LATEST_TRACKS]:
        readers = readers_of(track_id)
        cues = Cue.objects.filter(track=track_id).values_list("position", Length("text"))
        lengths = dict(cues)
        before = dict(zip(lengths, accumulate(lengths.values(), initial=0), strict=False))
        marks = (mark for mark in marks_in(track_id, category_id) if mark.origin == Origin.ANNOTATED)
        for group in rival_marks(marks):
            labels = {mark.author_id or 0: mark.label for mark in group}
            labels = dict.fromkeys(readers if readers & labels.keys() else (), Label.NEGATIVE.value) | labels
            units.append({person: label for person, label in labels.items() if label != Label.UNSURE})
            positives = [mark.extent for mark in group if mark.label == Label.POSITIVE]
            spans = [(before[start[0]] + start[1], before[end[0]] + end[1]) for start, end in positives]
            overlaps += [overlap(one, other) for one, other in combinations(spans, 2)]
    agreement = _summarise(units)
    agreement.boundary_overlap = _mean(overlaps)
    return agreement


def _on_descriptions(project: Project) -> Agreement:
    """The verdict is the number of actions, with 0 for None."""
    written = Description.objects.filter(project=project, track__published=True, origin=Origin.ANNOTATED)
    rivalled = written.filter(standing__in=set(Standing) - {Standing.SETTLED}).order_by("-cue_id")
    by_cue = defaultdict(list)
    for description in written.filter(
        cue__in=list(rivalled.values_list("cue", flat=True).distinct()[:LATEST_CAPTIONS])
    ):
        by_cue[description.cue_id].append(description)
    agreement = _summarise([{one.author_id or 0: len(one.sentences) for one in group} for group in by_cue.values()])
    pairs = [pair for group in by_cue.values() for pair in combinations(group, 2)]
    agreement.same_wording = _mean([wording(one) == wording(other) for one, other in pairs])
    agreement.ae = _mean([_ae_between(one, other) for one, other in pairs])
    return agreement


def _ae_between(one: Description, other: Description) -> float:
    if wording(one) == wording(other):
        return 1.0
    # Neither person is the reference, so it is taken both ways.
    ae = description_app().ae
    return (ae(one.sentences, other.sentences) + ae(other.sentences, one.sentences)) / 2
