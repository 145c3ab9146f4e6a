"""An import's second step: what it would do to each track. Planning writes nothing, and a preview is a plan."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from annotator.corpus.models import Track, TrackKind, is_worked_on
from annotator.corpus.storing import CueRow
from annotator.formats.activitynet import action_at
from annotator.formats.clock import Clock
from annotator.formats.records import ManifestRow, MarkRow, Segment
from annotator.labelling.models import Description, Mark, SignOff
from annotator.text.messages import Message
from annotator.transfer import work
from annotator.transfer.anchors import Span, Transcript, as_spelt, load_transcripts, words_only
from annotator.transfer.batches import ROWS
from annotator.transfer.corrections import Correction
from annotator.transfer.models import Import
from annotator.transfer.pairs import with_captions
from annotator.transfer.parts import Holds, Part
from annotator.transfer.reading import Delivery
from annotator.transfer.reports import Reports
from annotator.transfer.segments import find_segment, with_segments
from annotator.transfer.targets import Target
from annotator.transfer.uploads import base_name, stem

# What an import can set: a programme's details and a track's, with their defaults, and those of the track's `Source`.
PROGRAMME: dict[str, Any] = dict.fromkeys(
    ["title", "external_id", "series", "media_url", "frame_rate", "start_timecode"], ""
)
PROGRAMME["date"] = None
TIMING = {name: getattr(Clock, name) for name in ("time_base", "time_offset", "file_rate")}
TRACK: dict[str, Any] = TIMING | {"time_base_chosen": False, "file_name": ""}
SOURCE = ("name", "path", "digest")
OWN = "own:"  # before the name of one of the programme's own fields
STORED_A_BATCH, NEW_A_BATCH = 20, 500


class NewLabel(NamedTuple):
    """A mark, whose verdict is its label; or with no category a description, whose verdict is its sentences."""

    file: int
    span: Span
    category_id: int | None
    key: str
    verdict: Any
    external_id: str
    links: Any = None


@dataclass(slots=True)
class Change:
    """All that an import does to one track."""

    target: Target
    track: Track | None  # as it is stored
    old: Transcript
    text: Transcript
    details: dict[str, Any]  # only those that change, unless it is new
    correction: Correction | None = None
    labels: list[NewLabel] = field(default_factory=list)  # those that it lacks, or that replace an imported one
    replaced: dict[str, list[Any]] = field(default_factory=dict)  # as in `Revision.labels`
    signed_off: set[int] = field(default_factory=set)  # for these categories


def _says_the_same(row: Mark | Description, label: NewLabel) -> bool:
    """New links alone change an imported description, and are no second opinion beside a person's."""
    has_new_links = isinstance(row, Description) and work.is_imported(row) and label.links not in (None, row.links)
    return work.verdict_of(row) == label.verdict and not has_new_links


def batches_of(targets: Iterable[Target], most: int, most_rows: int = ROWS) -> Iterator[list[Target]]:
    batch, rows = list[Target](), 0
    for target in targets:
        size = sum(part.size for part in target.parts)
        if batch and (len(batch) == most or rows + size > most_rows):
            yield batch
            batch, rows = [], 0
        batch.append(target)
        rows += size
    if batch:
        yield batch


def details_of(track: Track, target: Target) -> dict[str, Any]:
    holders = (track.programme, PROGRAMME), (track, TRACK), (target, SOURCE)
    details = {name: getattr(holder, name) for holder, names in holders for name in names}
    return details | {OWN + name: value for name, value in track.programme.fields.items()}


def own_fields_in(details: dict[str, Any]) -> dict[str, str]:
    return {name.removeprefix(OWN): value for name, value in details.items() if name.startswith(OWN)}


def plan(delivery: Delivery, targets: Sequence[Target], reports: Reports) -> list[Change]:
    """The changes to these tracks, which are counted in the reports."""
    ids = [target.pk for target in targets if target.pk]
    tracks = (
        Track.objects.select_related("programme").prefetch_related("programme__own_fields").in_bulk(ids) if ids else {}
    )
    texts = load_transcripts(list(tracks)) if tracks else {}
    labels = defaultdict(list)
    for model in work.LABELS.values() if tracks else ():
        for label in model._default_manager.filter(track__in=tracks):
            labels[label.track_id].append(label)
    return [
        _Planner(delivery, reports, target, tracks.get(pk), texts.get(pk) or Transcript([], [])).run(labels[pk])
        for target in targets
        if not (pk := target.pk or 0) or pk in tracks
    ]


class _Planner:
    def __init__(
        self,
        delivery: Delivery,
        reports: Reports,
        target: Target,
        track: Track | None,
        old: Transcript,
    ) -> None:
        self.delivery, self.reports, self.target = delivery, reports, target
        self.before = details_of(track, target) if track else {}
        as_new = (
            PROGRAMME
            | TRACK
            | {
                "title": target.programme.title,
                "external_id": target.programme.archive_id,
                "name": target.name,
                "path": "",
                "digest": "",
            }
        )
        self.change = Change(target, track, old, old, dict(self.before or as_new))
        self.labels: list[NewLabel] = []
        self.is_complete = True  # No mark was left out.

    def run(self, stored_labels: list[Mark | Description]) -> Change:
        change, parts = self.change, self.target.parts_with
        for part in parts(Holds.TEXT):
            self._replace_text(part)
        if segments := parts(Holds.SEGMENTS):
            self._add_segments(segments)
        if captions := parts(Holds.CAPTIONS):
            self._add_captions(captions)
        for part in parts(Holds.ACTIONS):
            self._add_actions(part)
        for part in parts(Holds.DETAILS):
            self._add_details(part)
        self._count_text()
        self._set_time_base()
        for part in parts(Holds.MARKS):
            self._add_marks(part)
        self._keep_new_labels(stored_labels)
        if self.delivery.record.fully_marked:
            self._sign_off()
        if change.track:
            change.details = {
                name: value for name, value in change.details.items() if value != self.before.get(name, "")
            }
        return change

    def _rows(self, parts: list[Part]) -> list[tuple[int, Any]]:
        return [(part.file, row) for part in parts for row in self.delivery.content(part)]

    def _replace_text(self, part: Part) -> None:
        change, record = self.change, self.delivery.record
        text: Transcript = self.delivery.content(part)
        if record.kind == Import.Kind.MERGE:
            text = Transcript.load(record.subject or 0)  # so that its work is read with it
        # A caption file has no ids or action labels, and does not take away those that other files gave.
        if given := {cue.text: cue for cue in change.old.cues if cue.external_id or cue.action}:
            text.cues = [
                cue._replace(external_id=before.external_id, action=before.action)
                if (before := given.pop(cue.text, None))
                else cue
                for cue in text.cues
            ]
        change.text = text
        if record.kind not in (Import.Kind.CLEANING, Import.Kind.EDIT):
            change.details |= {"name": stem(part.name), "path": part.name[-1000:], "digest": part.digest}
            change.details |= {"file_name": base_name(self.reports[part.file].path)[-300:], "file_rate": part.file_rate}

    def _add_segments(self, parts: list[Part]) -> None:
        """They are looked for in a caption file's text, and added to a track that is made of segments."""
        change, rows = self.change, self._rows(parts)
        segments = [segment for _, segment in rows]
        if change.details["digest"] == "":
            change.text, spans = with_segments(change.text, segments)
        else:
            spans = [find_segment(change.text, segment) for segment in segments]
        for (file, segment), span in zip(rows, spans, strict=True):
            self._mark(file, segment, span, Message("The programme's captions do not have this text."))

    def _add_captions(self, parts: list[Part]) -> None:
        change, rows = self.change, self._rows(parts)
        cues, places = with_captions(change.text.cues, [row for _, (row, _, _) in rows])
        if cues != change.text.cues:
            change.text = Transcript(cues, [])
        self.labels += [
            NewLabel(file, change.text.whole_cues(at, at), None, "", sentences, row.external_id, links)
            for (file, (row, sentences, links)), at in zip(rows, places, strict=True)
            if sentences is not None
        ]

    def _add_actions(self, part: Part) -> None:
        text, spans = self.change.text, self.delivery.content(part)
        cues = [cue._replace(action=action_at(spans, cue.start or 0, cue.end or 0) or cue.action) for cue in text.cues]
        if cues != text.cues:
            self.change.text = Transcript(cues, text.sentences)
            self.reports[part.file].counts["updated"] += 1

    def _add_details(self, part: Part) -> None:
        """An empty cell leaves a programme's detail as it is."""
        row: ManifestRow = self.delivery.content(part)
        given = {
            name: getattr(row, name)
            for name in ("external_id", "title", "series", "date", "start_timecode", "media_url")
        }
        given = {name: value for name, value in (given | {"frame_rate": str(row.rate or "")}).items() if value}
        given |= {OWN + name: value for name, value in row.own_fields}
        self.reports[part.file].counts["updated"] += any(self.change.details.get(name) != given[name] for name in given)
        self.change.details |= given

    def _count_text(self) -> None:
        change, kind = self.change, self.delivery.record.kind
        old, text = change.old, change.text
        parts = [part for part in self.target.parts if part.holds in (Holds.TEXT, Holds.SEGMENTS, Holds.CAPTIONS)]
        if not parts:
            return
        report = self.reports[parts[0].file]
        if not change.track:
            change.details["file_name"] = base_name(report.path)[-300:]
            report.counts.update(cues=len(text.cues), sentences=len(text.sentences))
            report.counts["programmes" if self.target.is_first else "tracks"] += 1
        elif text is not old:
            correction = Correction.plan(old, text, cleaned=kind == Import.Kind.CLEANING)
            new = correction.alignment.new
            if kind == Import.Kind.MERGE or (_without_actions(new.cues), new.sentences) != (
                _without_actions(old.cues),
                old.sentences,
            ):
                change.correction, change.text = correction, new
                report.counts.update(correction.counts + Counter(corrected=1))
                report.corrects = report.corrects or change.details["title"]
            else:
                change.text = replace(old, cues=text.cues)
                report.counts["updated"] += parts[0].holds == Holds.CAPTIONS and text.cues != old.cues

    def _clock(self, details: dict[str, Any]) -> Clock:
        programme = self.target.programme
        return Clock(programme.frame_rate, programme.start_timecode, **{name: details[name] for name in TIMING})

    def _set_time_base(self) -> None:
        """A person's choice holds until a file comes that counts in another way than the one that they chose for."""
        change, details = self.change, self.change.details
        if not self.target.programme.start_timecode:
            return
        base = self._clock(details).likely_base(change.text.starts)
        if (
            details["time_base_chosen"]
            and change.correction
            and base != self._clock(details).likely_base(change.old.starts)
        ):
            details |= {"time_base_chosen": False, "time_offset": 0.0}
        if not details["time_base_chosen"]:
            details["time_base"] = base.value

    def _add_marks(self, part: Part) -> None:
        text, clock = self.change.text, self._clock(self.change.details)
        rows: list[MarkRow] = self.delivery.content(part)
        if clock.start_timecode and any(row.timecodes for row in rows):
            in_media = Transcript([_in_media(cue, clock) for cue in text.cues], text.sentences)
        for row in rows:
            span, times = None, (row.start, row.end)
            if row.timecodes and clock.start_timecode:
                span = in_media.between(clock.media_at(row.timecodes[0]), clock.media_at(row.timecodes[1]), row.key)
            if row.timecodes:
                times = clock.counted(row.timecodes[0]), clock.counted(row.timecodes[1])
            span = span or text.between(*times, row.key)
            self._mark(part.file, row, span, Message("The programme has no text between these times."))

    def _mark(self, file: int, row: Segment | MarkRow, span: Span | None, if_missing: Message) -> None:
        if span is None:
            self.reports[file].leave_out(if_missing, row.line)
            self.is_complete = False
        elif row.label:
            key = as_spelt(row.key, self.change.text.quote(span))
            if key is None and isinstance(row, MarkRow):
                self.reports[file].note(
                    Message("The key term “%(key)s” is not in the passage.", {"key": row.key}), row.line
                )
            category_id = self.delivery.categories[file, row.category]
            self.labels.append(
                NewLabel(file, span, category_id, (key or row.key)[:200], row.label, getattr(row, "id", ""))
            )

    def _keep_new_labels(self, stored: list[Mark | Description]) -> None:
        """Labels that were exported from this project are people's own, and do not come back as a second opinion."""
        change = self.change
        present: dict[tuple[Any, ...], list[Any]] = defaultdict(list)
        if self.labels and change.track:
            rows = work.readable(stored, change.old)
            placed = change.correction.placed() if change.correction else work.staying(rows, change.old)
            for row, _, _, place in placed:
                if isinstance(row, Mark | Description) and place:
                    present[place.span, getattr(row, "category_id", None), words_only(place.key)].append(
                        (row, place.key)
                    )
        for label in {label[1:4]: label for label in self.labels}.values():
            rivals = present.get((label.span, label.category_id, words_only(label.key)), ()) if present else ()
            if any(_says_the_same(row, label) for row, _ in rivals):
                continue
            imported, key = next((rival for rival in rivals if work.is_imported(rival[0])), (None, label.key))
            if imported:
                change.replaced[work.name_of(imported)] = [work.verdict_of(imported), label.verdict]
                if isinstance(imported, Description):
                    change.replaced[work.name_of(imported)].append(imported.links)
                label = label._replace(key=key)
            kind = "relabelled" if imported else "marks" if label.category_id else "descriptions"
            self.reports[label.file].counts[kind] += 1
            change.labels.append(label)

    def _sign_off(self) -> None:
        change, brought_by = self.change, self.target.brought_by
        marked = [part.file for part in self.target.parts if part.holds in (Holds.MARKS, Holds.SEGMENTS)]
        kind, language = TrackKind(self.target.kind), self.target.language
        is_marked_in = kind.task.has_categories and is_worked_on(kind, language)
        if not marked and (brought_by is None or not is_marked_in):
            return
        report, categories = (
            self.reports[marked[0] if brought_by is None else brought_by],
            set(self.delivery.categories.values()),
        )
        if not categories:
            report.note(Message("It is not signed off, because the import has no marks to say for which categories."))
        elif not self.is_complete:
            title = change.details["title"]
            report.note(
                Message("%(title)s is not signed off, because one of its marks was left out.", {"title": title})
            )
        else:
            if change.track and not (change.correction and change.correction.withdrawn):
                already = SignOff.objects.filter(track=change.track, reader=None)
                categories -= set(already.values_list("category", flat=True))
            change.signed_off = categories
            report.counts["signed_off"] += bool(categories)


def _without_actions(cues: list[CueRow]) -> list[CueRow]:
    return [cue._replace(action="") if cue.action else cue for cue in cues]


def _in_media(cue: CueRow, clock: Clock) -> CueRow:
    return (
        cue
        if cue.start is None or cue.end is None
        else cue._replace(start=clock.media(cue.start), end=clock.media(cue.end))
    )
