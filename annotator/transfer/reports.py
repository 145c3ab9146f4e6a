"""What an import says about each of its files."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from more_itertools import chunked

from annotator.formats import limits
from annotator.jobs.pacing import Pacer
from annotator.text.messages import InputError, Message
from annotator.transfer.models import Import, Report

SAMPLE_ROWS = 5
COUNTS = (
    *(
        "files",
        "failed",
        "unchanged",
        "programmes",
        "tracks",
        "media",
        "cues",
        "sentences",
        "marks",
        "descriptions",
        "signed_off",
    ),
    *("corrected", "relabelled", "updated", "left_out", "kept", "lost", "returned", "reopened"),
)


@dataclass
class FileReport:
    name: str
    path: str = ""
    format: str = ""
    counts: Counter[str] = field(default_factory=Counter)
    corrects: str = ""
    namesake: str = ""
    error: dict[str, Any] | None = None
    notes: list[dict[str, Any]] = field(default_factory=list)
    more_notes: int = 0
    sample: list[dict[str, Any]] = field(default_factory=list)

    def copy(self) -> "FileReport":
        return replace(self, counts=self.counts.copy(), notes=self.notes.copy())

    def note(self, message: Message, line: int | None = None) -> None:
        fields = asdict(replace(message, file="", line=line or message.line))
        if len(self.notes) >= limits.NOTES:
            self.more_notes += 1
        elif fields not in self.notes:
            self.notes.append(fields)

    def leave_out(self, why: Message, line: int | None, rows: int = 1) -> None:
        self.note(why, line)
        self.counts["left_out"] += rows

    def show(self, start: float | None, text: str, detail: str = "") -> None:
        if len(self.sample) < SAMPLE_ROWS:
            self.sample.append({"start": start, "text": text[:300], "detail": detail[:300]})

    def refuse(self, error: InputError) -> None:
        self.error, self.sample = asdict(error.message) | {"file": self.name}, []

    @property
    def outcome(self) -> Report.Outcome:
        counts = +self.counts
        if self.error:
            return Report.Outcome.FAILED
        if counts.keys() & {"corrected", "relabelled", "updated"} and not counts.keys() & {"programmes", "tracks"}:
            return Report.Outcome.CHANGED
        added = counts.keys() & {"programmes", "tracks", "media", "marks", "descriptions", "signed_off"}
        return Report.Outcome.ADDED if added else Report.Outcome.UNCHANGED


def digest_of(reports: Sequence[FileReport]) -> str:
    said = [(each.name, each.outcome.value, sorted((+each.counts).items()), each.corrects) for each in reports]
    return hashlib.sha256(repr(said).encode()).hexdigest()


def store_reports(record: Import, reports: Sequence[FileReport]) -> dict[str, int]:
    """Replace the import's reports, and return their summary."""
    record.reports.all().delete()
    totals: Counter[str] = Counter()
    pacer = Pacer()
    for batch in chunked(reports, 100):
        rows = []
        for report in batch:
            fields = {name: value for name, value in vars(report).items() if name != "path"}
            fields["counts"] = {} if report.error else dict(+report.counts)
            rows.append(Report(import_record=record, outcome=report.outcome, **fields))
            totals.update(fields["counts"] | {"files": 1, report.outcome: 1})
        with pacer.turn():
            Report.objects.bulk_create(rows)
    return {name: totals[name] for name in COUNTS}


class Draft(dict[int, FileReport]):
    """Takes the counts of a plan that may not be used, and leaves the reports as they are until `keep`."""

    def __init__(self, reports: list[FileReport]) -> None:
        self.reports = reports

    def __missing__(self, file: int) -> FileReport:
        return self.setdefault(file, self.reports[file].copy())

    def keep(self) -> None:
        for file, report in self.items():
            self.reports[file] = report


Reports = list[FileReport] | Draft
