"""An import's first step: its files are read, and cut into parts that are each about one programme."""

import io
import pickle
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from tempfile import SpooledTemporaryFile
from typing import Any, NamedTuple

from more_itertools import constrained_batches

from annotator.formats import limits
from annotator.formats.timecodes import FrameRate
from annotator.jobs.sharing import shared_map
from annotator.text.messages import InputError
from annotator.text.progress import Progress
from annotator.transfer.cutting import FileReader
from annotator.transfer.models import Import
from annotator.transfer.parts import SINGLE, Holds, Part
from annotator.transfer.paths import Files, Mention
from annotator.transfer.reports import FileReport
from annotator.transfer.uploads import Incoming

IN_MEMORY_BYTES = 4 * limits.MEGABYTE
# About a second's reading, which another worker may do.
BYTES_A_SHARE = 400_000


class Delivery:
    """All that an import brings. The parts' contents wait in a temporary file, so that memory stays flat."""

    def __init__(self, record: Import, open_files: ExitStack) -> None:
        self.record, self.project, self.open_files = record, record.project, open_files
        self.reports: list[FileReport] = []
        self.parts: list[Part] = []
        self.manifest: dict[int, Part] = {}  # the row for each file that has one
        self.row_of_media: dict[Part, Part] = {}
        self.categories: dict[tuple[int, str | None], int] = {}  # for each file and spelling
        self._spool = open_files.enter_context(SpooledTemporaryFile(IN_MEMORY_BYTES))  # noqa: SIM115

    def part(self, file: int, holds: Holds, name: str, content: Any, line: int | None = None, **fields: Any) -> Part:
        size = len(content.cues) if holds == Holds.TEXT else 1 if holds in SINGLE else len(content)
        offset = self._spool.seek(0, io.SEEK_END)
        self._spool.write(pickle.dumps(content, pickle.HIGHEST_PROTOCOL))  # It never leaves Togaki's own processes.
        return Part(file, holds, name, size, line, offset, **fields)

    def content(self, part: Part) -> Any:
        self._spool.seek(part.offset)
        return pickle.load(self._spool)

    def refuse(self, file: int, error: InputError) -> None:
        """Nothing of a file with a fault is used."""
        self.reports[file].refuse(error)
        self.parts = [part for part in self.parts if part.file != file]
        self.manifest = {other: row for other, row in self.manifest.items() if row.file != file}
        self.row_of_media = {media: row for media, row in self.row_of_media.items() if row.file != file}
        self.categories = {key: pk for key, pk in self.categories.items() if key[0] != file}

    def read_files(self, files: Sequence[Incoming], progress: Progress) -> None:
        self.reports = [FileReport(file.name, file.path) for file in files]
        done, total = 0, sum(file.size for file in files) + 1

        def advance(size: int) -> None:
            nonlocal done
            progress.step(done := done + size, total)

        # A large file is read here, a part at a time, and so is one that cannot be opened.
        here = {at for at, file in enumerate(files) if file.size > BYTES_A_SHARE or file.place}

        def small_files() -> Iterator[tuple[int, Incoming]]:
            for at, file in enumerate(files):
                try:
                    yield from [] if at in here else [(at, file.in_memory())]
                except InputError:
                    here.add(at)

        shares = constrained_batches(small_files(), BYTES_A_SHARE, get_len=lambda each: each[1].size, strict=False)
        job = self.record.job if sum(file.size for file in files if not file.place) > 4 * BYTES_A_SHARE else None
        for share in shared_map(job, partial(_read_share, self.record.pk), shares, partial(advance, 0)):
            self._adopt(share)
            advance(sum(files[at].size for at in share.reports))
        for at in sorted(here):
            FileReader(self, at, files[at]).read(None, advance)
        self.parts.sort(key=lambda part: part.file)
        self._match_manifest()
        # Only a table that is written in timecodes is read twice: it needs the rate that the manifest gives it.
        counted = {part.file for part in self.parts if part.file_rate}
        for at, part in list(self.manifest.items()):
            row, report = self.content(part), self.reports[at]
            rate = row.rate or (FrameRate.of(29.97, True) if ";" in row.start_timecode else None)
            if rate and (report.error or (at in counted and report.format in ("CSV", "xlsx"))):
                self.parts = [each for each in self.parts if each.file != at]
                self.reports[at] = FileReport(report.name, report.path)
                FileReader(self, at, files[at]).read(rate, lambda size: advance(0))
        self.parts.sort(key=lambda part: part.file)

    def _adopt(self, share: "_Share") -> None:
        start = self._spool.seek(0, io.SEEK_END)
        self._spool.write(share.contents)
        self.parts += [replace(part, offset=start + part.offset) for part in share.parts]
        self.categories |= share.categories
        for at, report in share.reports.items():
            self.reports[at] = report

    def _match_manifest(self) -> None:
        tables = {part.file for part in self.parts} - {part.file for part in self.parts if part.holds == Holds.TEXT}
        files, media = Files[int](), Files[Part]()
        for part in self.parts:
            if part.holds == Holds.MEDIA:
                media.add(part.name, part)
                tables.add(part.file)
        for at, report in enumerate(self.reports):
            if at not in tables:
                files.add(report.path, at)
        rows = {
            Mention(part.name, self.reports[part.file].path): part for part in self.parts if part.holds == Holds.DETAILS
        }
        self.manifest = {at: rows[mention] for mention, at in files.match(rows).items() if at is not None}
        if not any(part.holds == Holds.MEDIA for part in self.parts):
            return
        rows = {each._replace(name=self.content(row).media_file or each.name): row for each, row in rows.items()}
        self.row_of_media = {part: rows[mention] for mention, part in media.match(rows).items() if part}


class _Share(NamedTuple):
    reports: dict[int, FileReport]
    parts: list[Part]
    categories: dict[tuple[int, str | None], int]
    contents: bytes


def _read_share(import_id: int, files: Sequence[tuple[int, Incoming]]) -> _Share:
    with ExitStack() as open_files:
        delivery = Delivery(Import.objects.select_related("project").get(pk=import_id), open_files)
        delivery.reports = [FileReport(file.name, file.path) for _, file in files]
        for at, (_, file) in enumerate(files):
            FileReader(delivery, at, file).read(None, lambda size: None)
        numbers = [at for at, _ in files]
        delivery._spool.seek(0)
        return _Share(
            dict(zip(numbers, delivery.reports, strict=True)),
            [replace(part, file=numbers[part.file]) for part in delivery.parts],
            {(numbers[file], spelling): pk for (file, spelling), pk in delivery.categories.items()},
            delivery._spool.read(),
        )
