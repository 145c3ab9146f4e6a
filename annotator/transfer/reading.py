"""An import's first step: its files are read, and cut into parts that are each about one programme."""

import hashlib
import io
import pickle
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import partial
from tempfile import SpooledTemporaryFile
from typing import Any, NamedTuple, TypeVar

from more_itertools import chunked, constrained_batches

from annotator.corpus.models import NO_TEXT, TrackKind, TrackOrigin
from annotator.corpus.storing import CueRow
from annotator.formats import limits
from annotator.formats.containers import MediaFacts, probe
from annotator.formats.embedded import read_embedded
from annotator.formats.records import ActionSpan, Cue, Document, ManifestRow, MarkRow, Pair, Segment
from annotator.formats.timecodes import FrameRate, clock
from annotator.jobs.sharing import shared_map
from annotator.media.places import is_outside, open_place
from annotator.projects.models import Task
from annotator.text.languages import language_of
from annotator.text.messages import InputError, Message
from annotator.text.progress import Progress
from annotator.text.sentences import join_cues
from annotator.transfer.anchors import Transcript
from annotator.transfer.models import Import
from annotator.transfer.pairs import caption_of
from annotator.transfer.paths import Files, Mention
from annotator.transfer.reports import SAMPLE_ROWS, FileReport
from annotator.transfer.segments import lines_of
from annotator.transfer.uploads import Incoming, base_name, stem

Row = TypeVar("Row")
# Captions that name no video are kept in programmes of this many, which have no archive id.
LOOSE_CAPTIONS = 500
IN_MEMORY_BYTES = 4 * limits.MEGABYTE
# About a second's reading, which another worker may do.
BYTES_A_SHARE = 400_000


class Holds(Enum):
    TEXT = auto()  # a `Transcript`: a whole track
    CAPTIONS = auto()  # `Caption`s of one video, or of none
    SEGMENTS = auto()
    MARKS = auto()
    DETAILS = auto()  # one `ManifestRow`
    ACTIONS = auto()
    MEDIA = auto()  # `Footage`


_SINGLE = (Holds.DETAILS, Holds.MEDIA)


@dataclass(slots=True, eq=False)
class Part:
    """What one file says about one programme. `Delivery.content` gives it, and `size` counts its rows."""

    file: int
    holds: Holds
    name: str
    size: int
    line: int | None
    offset: int
    # Of a text: its bytes, what its timecodes were counted at, and whether it is the whole of its file.
    digest: str = ""
    file_rate: str = ""
    is_whole_file: bool = False
    duration: float | None = None
    # Of the track that it would begin.
    kind: TrackKind = TrackKind.SPEECH
    language: str = "ja"
    # A segment that names no programme is one of its own, so that no fold or scan runs into unrelated text.
    stands_alone: bool = False
    # A text that goes wherever its file's first text or its media goes: a translation, or the captions inside media.
    is_extra: bool = False
    origin: TrackOrigin = TrackOrigin.FILE


class Footage(NamedTuple):
    place: str
    facts: MediaFacts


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
        size = len(content.cues) if holds == Holds.TEXT else 1 if holds in _SINGLE else len(content)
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
            _FileReader(self, at, files[at]).read(None, advance)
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
                _FileReader(self, at, files[at]).read(rate, lambda size: advance(0))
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
            _FileReader(delivery, at, file).read(None, lambda size: None)
        numbers = [at for at, _ in files]
        delivery._spool.seek(0)
        return _Share(
            dict(zip(numbers, delivery.reports, strict=True)),
            [replace(part, file=numbers[part.file]) for part in delivery.parts],
            {(numbers[file], spelling): pk for (file, spelling), pk in delivery.categories.items()},
            delivery._spool.read(),
        )


def usual_kind(language: str, tasks: Sequence[Task]) -> TrackKind:
    """Japanese is speech. English is of the picture wherever it can be described."""
    to_describe = Task.DESCRIPTIONS in tasks and language != "ja" and (language == "en" or Task.SEGMENTS not in tasks)
    return TrackKind.PICTURE if to_describe else TrackKind.SPEECH


def transcript_of(cues: Sequence[Cue], kind: str) -> Transcript:
    """Cues of sounds alone stay in a transcript, with their raw text, but there is nothing in them to describe."""
    describing = kind == TrackKind.PICTURE
    kept = [cue for cue in cues if cue.text or (cue.raw and not describing)]
    return Transcript(list(map(CueRow.of, kept)), [] if describing else join_cues(kept))


def _grouped(rows: Iterable[Row], name: Callable[[Row], str]) -> dict[str, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[name(row)].append(row)
    return groups


class _FileReader:
    def __init__(self, delivery: Delivery, at: int, file: Incoming) -> None:
        self.delivery, self.at, self.file, self.report = delivery, at, file, delivery.reports[at]

    def read(self, rate: FrameRate | None, advance: Callable[[int], None]) -> None:
        try:
            if self.file.place:
                self.report.format = self._media(self.file.path, self.file.place).format.upper()
                return advance(self.file.size)
            for document, size in self.file.documents(rate):
                self.report.format = document.format
                self._notes(document)
                self._take(document)
                advance(size)
        except InputError as error:
            self.delivery.refuse(self.at, error)

    def _notes(self, document: Document) -> None:
        for note in document.notes:
            self.report.note(note)
        self.report.more_notes += document.more_notes

    def _media(self, name: str, place: str) -> MediaFacts:
        with open_place(place) as stream:
            facts, document = probe(stream, name), read_embedded(stream, name)
        self._notes(document)
        self._add(Holds.MEDIA, name, Footage(place, facts), language=NO_TEXT, duration=facts.length)
        self.report.show(None, base_name(name), _joined(clock(facts.length), facts.frame_rate, facts.start_timecode))
        for cues in [*document.programmes.values(), *document.translations]:
            self._extra(name, cues, origin=TrackOrigin.MEDIA)
        return facts

    def _extra(self, name: str, cues: list[Cue], **fields: Any) -> None:
        text, language = transcript_of(cues, TrackKind.SPEECH), language_of([cue.text for cue in cues])
        digest = hashlib.sha256(repr(text.cues).encode()).hexdigest()
        fields |= {"language": language, "duration": text.duration, "digest": digest}
        self._add(Holds.TEXT, name, text, is_extra=True, **fields)

    def _add(self, holds: Holds, name: str, content: Any, line: int | None = None, **fields: Any) -> None:
        self.delivery.parts.append(self.delivery.part(self.at, holds, name, content, line, **fields))

    def _take(self, document: Document) -> None:
        tasks = self.delivery.project.tasks
        if Task.DESCRIPTIONS not in tasks and (document.pairs or document.actions):
            if document.format in ("CSV", "xlsx"):
                raise InputError("The table has no column of start times.", line=1)
            raise InputError("The file holds captions to describe, but this project is for segments.")
        if Task.SEGMENTS not in tasks and (document.segments or document.marks):
            raise InputError("The file holds segments or marks, but this project is for descriptions.")
        others = (document.pairs, document.segments, document.marks, document.manifest, document.actions)
        if document.programmes or not any(others):
            self._texts(document)
        if document.pairs:
            self._pairs(document.pairs)
        self._segments(document.segments)
        self._manifest(document.manifest)
        self._marks(document.marks)
        self._actions(document.actions)

    def _texts(self, document: Document) -> None:
        if not any(cue.text for cues in document.programmes.values() for cue in cues):
            raise InputError("The file holds no cues with text.")
        for given_name, cues in document.programmes.items():
            language = language_of([cue.text for cue in cues])
            kind = TrackKind(self.delivery.record.track_kind or usual_kind(language, self.delivery.project.tasks))
            text = transcript_of(cues, kind)
            if left_out := len(cues) - len(text.cues):
                self.report.note(Message("Cues with no words were left out: %(count)s.", {"count": left_out}))
            for shown in (text.sentences or text.cues)[:SAMPLE_ROWS]:
                self.report.show(shown.start, shown.text)
            name, rate = given_name or self.file.path, str(document.timecode_rate or "")
            # Sheets are all called Sheet1 or the like, so their file's name goes first.
            if document.format == "xlsx" and given_name.lower().startswith(("sheet", "シート")):
                name = f"{stem(self.file.name)} {given_name}"
            digest = hashlib.sha256(f"{self.file.digest} {given_name}{rate}".encode()).hexdigest()
            if text.cues:
                track: dict[str, Any] = {"kind": kind, "language": language, "duration": text.duration}
                self._add(Holds.TEXT, name, text, digest=digest, file_rate=rate, is_whole_file=not given_name, **track)
        for cues in document.translations:
            self._extra(self.file.path, cues, file_rate=str(document.timecode_rate or ""))

    def _pairs(self, pairs: list[Pair]) -> None:
        by_id: dict[tuple[str | None, str], Pair] = {}
        for pair in pairs:
            if not pair.caption.strip():
                self.report.note(Message("The caption %(id)s is empty, and was left out.", {"id": pair.id}), pair.line)
            elif (first := by_id.setdefault((pair.video or None, pair.id), pair)) is not pair and first != pair:
                raise InputError("The id %(id)s is used twice.", id=pair.id, line=pair.line)
        if not by_id:
            raise InputError("The file holds no cues with text.")
        for pair in pairs[:SAMPLE_ROWS]:
            self.report.show(
                pair.start, pair.caption, "" if pair.sentences is None else "\n".join(pair.sentences) or "None"
            )
        for video, group in _grouped(by_id.values(), lambda pair: pair.video or "").items():
            for some in [group] if video else chunked(group, LOOSE_CAPTIONS):
                self._add(
                    Holds.CAPTIONS,
                    video,
                    list(map(caption_of, some)),
                    some[0].line,
                    kind=TrackKind.PICTURE,
                    language="en",
                )

    def _segments(self, segments: list[Segment]) -> None:
        self._find_categories(segments)
        for segment in segments:
            if not lines_of(segment):
                raise InputError("The segment has no sentences.", line=segment.line)
            self.report.show(segment.start, "\n".join(segment.sentences), _joined(segment.key, segment.label))
        for name, group in _grouped(segments, lambda segment: segment.programme or segment.id).items():
            self._add(Holds.SEGMENTS, name, group, group[0].line, stands_alone=not group[0].programme)

    def _marks(self, rows: list[MarkRow]) -> None:
        self._find_categories(rows)
        for row in rows[:SAMPLE_ROWS]:
            self.report.show(row.start, row.programme, _joined(row.key, row.label))
        for name, group in _grouped(rows, lambda row: row.programme).items():
            self._add(Holds.MARKS, name, group, group[0].line)

    def _manifest(self, rows: list[ManifestRow]) -> None:
        for row in rows:
            details = row.external_id, row.title, row.series, row.date, row.rate, row.start_timecode, row.media_url
            self.report.show(None, row.file or row.external_id, _joined(*details, *map(": ".join, row.own_fields)))
            self._add(Holds.DETAILS, row.file or row.external_id, row, row.line)
            if is_outside(row.media_file):
                try:
                    self._media(row.media_file, row.media_file)
                except InputError as error:
                    self.report.leave_out(error.message, row.line)

    def _actions(self, actions: dict[str, list[ActionSpan]]) -> None:
        for video, spans in actions.items():
            self.report.show(None, video, _joined(*dict.fromkeys(span.label for span in spans)))
            self._add(Holds.ACTIONS, video, spans)

    def _find_categories(self, rows: Sequence[Segment | MarkRow]) -> None:
        """Rows that name none take the project's first."""
        categories = self.delivery.project.categories.all() if rows else ()
        known = {category.name.casefold(): category.pk for category in categories}
        for row in rows:
            if row.label and (self.at, row.category) not in self.delivery.categories:
                found = known.get(row.category.strip().casefold()) if row.category else next(iter(known.values()), None)
                if found is None:
                    raise InputError(
                        "The project has no category %(name)s. Add it first.", name=row.category, line=row.line
                    )
                self.delivery.categories[self.at, row.category] = found


def _joined(*values: object) -> str:
    return " · ".join(str(value) for value in values if value)
