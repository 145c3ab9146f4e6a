"""The captions that runs held out, and which of one run's are which of another's."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from annotator.runs.fingerprints import fingerprint_of
from annotator.runs.models import Run
from annotator.text.messages import InputError
from rewriter.evaluation.models import Score
from rewriter.examples import testing_data
from rewriter.heldout import HeldOut, read_held_out, read_learnt


def held_out(run: Run) -> list[HeldOut]:
    return _some(run, read_held_out(run) if run.ready_at else [])


def unseen_captions(run: Run) -> list[HeldOut]:
    """What it held out, and what it has suggested for the test programmes as they are now."""
    if not run.ready_at:
        return held_out(run)
    rows = read_held_out(run)
    suggested = run.suggestions.filter(track__programme__is_test=True).values_list("first_cue", "description", "score")
    rewrites = {cue_id: (description or [], score) for cue_id, description, score in suggested}
    seen = read_learnt(run) if rewrites else set()
    references = {test.cue_id: test for test in testing_data(run.project) if fingerprint_of(test.caption) not in seen}
    now = [
        replace(row, reference=references.pop(row.cue_id).sentences) if row.cue_id in references else row
        for row in rows
    ]
    later = (HeldOut(*test[:5], *rewrites[cue_id]) for cue_id, test in references.items() if cue_id in rewrites)
    return _some(run, [*now, *later])


def captions_of(score: Score) -> list[HeldOut]:
    return held_out(score.run) if score.captions is None else [HeldOut(**row) for row in score.captions]


def _some(run: Run, rows: list[HeldOut]) -> list[HeldOut]:
    if not run.ready_at:
        raise InputError("Run %(number)s has no model yet.", number=run.number)
    if rows:
        return rows
    raise InputError(
        "Run %(number)s has no held-out captions to be scored on. Describe some captions, then train again.",
        number=run.number,
    )


class Counterparts:
    """Finds captions among one run's by text and reference, because an uploaded run's ids are another project's."""

    def __init__(self, rows: Iterable[HeldOut]) -> None:
        self._positions: dict[tuple[str, ...], dict[int, int]] = {}
        for position, row in enumerate(rows):
            self._positions.setdefault((row.caption, *row.reference), {}).setdefault(row.programme_id, position)

    def find(self, caption: str, reference: Sequence[str], programme_id: int) -> int | None:
        """Its position. A caption that recurs is taken from the same programme, whose action label it was given."""
        by_programme = self._positions.get((caption, *reference), {})
        return by_programme.get(programme_id, next(iter(by_programme.values()), None))


def held_out_by_all(runs: Sequence[Run]) -> list[list[HeldOut]]:
    """For each caption that every run held out with the same reference, its row from each run."""
    first, *others = map(held_out, runs)
    lookups = [(rows, Counterparts(rows)) for rows in others]
    common = []
    for row in first:
        found = [(rows, lookup.find(row.caption, row.reference, row.programme_id)) for rows, lookup in lookups]
        theirs = [rows[position] for rows, position in found if position is not None]
        if len(theirs) == len(others):
            common.append([row, *theirs])
    if not common:
        raise nothing_in_common()
    return common


def nothing_in_common() -> InputError:
    return InputError(
        "These runs were not tested on the same captions. Set test programmes aside, then train them again."
    )
