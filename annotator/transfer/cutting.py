"""Cutting one file of an import into parts."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from more_itertools import chunked

from annotator.corpus.models import NO_TEXT, TrackKind, TrackOrigin
from annotator.corpus.storing import CueRow
from annotator.formats.containers import MediaFacts, probe
from annotator.formats.embedded import read_embedded
from annotator.formats.records import ActionSpan, Cue, Document, ManifestRow, MarkRow, Pair, Segment
from annotator.formats.timecodes import FrameRate, clock
from annotator.media.places import is_outside, open_place
from annotator.projects.models import Task
from annotator.text.languages import language_of
from annotator.text.messages import InputError, Message
from annotator.text.sentences import join_cues
from annotator.transfer.anchors import Transcript
from annotator.transfer.pairs import caption_of
from annotator.transfer.parts import Footage, Holds
from annotator.transfer.reports import SAMPLE_ROWS
from annotator.transfer.segments import lines_of
from annotator.transfer.uploads import Incoming, base_name, stem

if TYPE_CHECKING:
    from annotator.transfer.reading import Delivery

Row = TypeVar("Row")
# Captions that name no video are kept in programmes of this many, which have no archive id.
LOOSE_CAPTIONS = 500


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


class FileReader:
    def __init__(self, delivery: "Delivery", at: int, file: Incoming) -> None:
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
