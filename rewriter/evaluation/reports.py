"""What a stored score says when it is taken apart, or set beside another."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from statistics import fmean
from typing import Any, NamedTuple

from annotator.runs.models import Run
from annotator.text.messages import InputError
from rewriter.engine.evaluation import Alignment, summarise
from rewriter.engine.evaluation.uncertainty import compare
from rewriter.evaluation.captions import Counterparts, captions_of, nothing_in_common
from rewriter.evaluation.models import Score
from rewriter.heldout import HeldOut

MANY_SENTENCES = 5


class Scored(NamedTuple):
    row: HeldOut
    alignment: Alignment

    def as_json(self) -> dict[str, Any]:
        verdict = self.alignment.as_json()
        texts = {"caption": self.row.caption, "action": self.row.action}
        return (
            texts
            | verdict
            | {"references": self.row.reference, "candidates": self.row.rewrite, "ae": self.alignment.ae}
        )


def scored_captions(score: Score) -> list[Scored]:
    if score.summary is None:
        raise InputError("This score has not been worked out yet.")
    return list(map(Scored, captions_of(score), map(Alignment.from_json, score.alignments)))


def worst_first(captions: Sequence[Scored]) -> list[Scored]:
    """Among equals, the rewriter's most confident mistakes come first."""
    return sorted(captions, key=lambda one: (one.alignment.ae, -one.row.confidence))


def breakdown(captions: Sequence[Scored]) -> dict[str, Any]:
    """The captions in each tenth of AE, and its means by action label and by the number of reference sentences."""
    tenths = Counter(min(int(round(one.alignment.ae * 10, 6)), 9) for one in captions)
    by_action = _groups(captions, lambda one: one.row.action)
    by_sentences = _groups(captions, lambda one: min(len(one.row.reference), MANY_SENTENCES))
    return {
        "distribution": [tenths[tenth] for tenth in range(10)],
        "by_action": sorted(by_action, key=lambda group: (group["ae"], -group["captions"])),
        "by_sentences": by_sentences,
    }


def _groups(captions: Sequence[Scored], key: Callable[[Scored], Any]) -> list[dict[str, Any]]:
    grouped = defaultdict(list)
    for one in captions:
        grouped[key(one)].append(one.alignment)
    return [{"group": name, "captions": len(grouped[name]), **summarise(grouped[name])} for name in sorted(grouped)]


def comparable_scores(first: Run, second: Run) -> list[tuple[Score, Score]]:
    """For each measure that both runs have a score under, their newest."""
    ours, theirs = (list(run.ae_scores.filter(summary__isnull=False).defer("alignments")) for run in (first, second))
    pairs: list[tuple[Score, Score]] = []
    for score in ours:
        other = next((other for other in theirs if other.measure == score.measure), None)
        if other and all(score.measure != earlier.measure for earlier, _ in pairs):
            pairs.append((score, other))
    return pairs


def compare_scores(first: Score, second: Score) -> tuple[dict[str, Any], list[tuple[Scored, Scored]]]:
    """A paired test on the captions that both runs held out, and those rewritten differently, widest gap first."""
    ours, theirs = scored_captions(first), scored_captions(second)
    if first.measure != second.measure:
        raise InputError("These scores were made with different aligners, thresholds or resources.")
    lookup = Counterparts(one.row for one in theirs)
    found = [(one, lookup.find(one.row.caption, one.row.reference, one.row.programme_id)) for one in ours]
    pairs = [(one, theirs[position]) for one, position in found if position is not None]
    if not pairs:
        raise nothing_in_common()
    ones, others = [one.alignment.ae for one, _ in pairs], [other.alignment.ae for _, other in pairs]
    gaps = [round(one - other, 9) for one, other in zip(ones, others, strict=True)]
    difference, p_value = compare(ones, others, [one.row.programme_id for one, _ in pairs])
    summary = {
        "captions": len(pairs),
        "first": fmean(ones),
        "second": fmean(others),
        "difference": difference._asdict(),
        "p_value": p_value,
        "first_wins": sum(gap > 0 for gap in gaps),
        "second_wins": sum(gap < 0 for gap in gaps),
    }
    differing = [(one, other) for one, other in pairs if one.row.rewrite != other.row.rewrite]
    return summary, sorted(differing, key=lambda pair: -abs(pair[0].alignment.ae - pair[1].alignment.ae))
