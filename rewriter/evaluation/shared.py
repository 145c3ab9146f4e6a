"""What scores, studies and experiments all need."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from typing import Any, TypeVar

from django.db.models import Manager, Max

from annotator.projects.models import Project
from annotator.runs.models import Run
from annotator.text.messages import InputError, Message
from rewriter.heldout import HeldOut, read_held_out

T = TypeVar("T")
# A caption and its reference. Texts and not ids, because an uploaded run's ids are another project's.
CaptionKey = tuple[str, tuple[str, ...]]


def next_number(project: Project, rows: Manager[Any]) -> int:
    project.lock()
    return (rows.aggregate(last=Max("number"))["last"] or 0) + 1


def held_out(run: Run) -> list[HeldOut]:
    if not run.ready_at:
        raise InputError("Run %(number)s has no model yet.", number=run.number)
    if rows := read_held_out(run):
        return rows
    raise InputError(
        "Run %(number)s has no held-out captions to be scored on. Describe some captions, then train again.",
        number=run.number,
    )


def caption_key(row: HeldOut) -> CaptionKey:
    return row.caption, tuple(row.reference)


def held_out_by_all(runs: Sequence[Run]) -> list[list[HeldOut]]:
    """For each caption that every run held out with the same reference, its row from each run."""
    first, *others = map(held_out, runs)
    lookups = [{caption_key(row): row for row in rows} for rows in others]
    common = [
        [row, *(lookup[caption_key(row)] for lookup in lookups)]
        for row in first
        if all(caption_key(row) in lookup for lookup in lookups)
    ]
    if not common:
        raise nothing_in_common()
    return common


def nothing_in_common() -> InputError:
    return InputError(
        "These runs were not tested on the same captions. Set test programmes aside, then train them again."
    )


def those_available(names: Iterable[str], make: Callable[[str], T]) -> tuple[dict[str, T], list[Message]]:
    """Make each that can be made, and say why the others cannot: one missing model should not cost all results."""
    made, reasons = {}, []
    for name in names:
        try:
            made[name] = make(name)
        except InputError as error:
            if error.message not in reasons:
                reasons.append(error.message)
    return made, reasons


def stored(messages: Iterable[Message]) -> list[dict[str, Any]]:
    return [asdict(message) for message in messages]
