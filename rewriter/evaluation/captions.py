"""The captions that runs held out, and which of one run's are which of another's."""

from collections.abc import Iterable, Sequence

from annotator.runs.models import Run
from annotator.text.messages import InputError
from rewriter.heldout import HeldOut, read_held_out


def held_out(run: Run) -> list[HeldOut]:
    if not run.ready_at:
        raise InputError("Run %(number)s has no model yet.", number=run.number)
    if rows := read_held_out(run):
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
