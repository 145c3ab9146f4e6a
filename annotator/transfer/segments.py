"""Importing marks: segments, which bring their text, and tables, which point to times in programmes."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial

from annotator.corpus.models import Category
from annotator.corpus.storing import CueRow
from annotator.formats.records import MarkRow, Segment
from annotator.labelling.models import Mark
from annotator.text.messages import InputError, Message
from annotator.text.sentences import Sentence
from annotator.transfer.anchors import Span, Transcript, as_spelt, is_rewording, load_transcripts
from annotator.transfer.batches import in_batches
from annotator.transfer.intake import FileImport, Known, NewProgramme, Stage
from annotator.transfer.uploads import stem

Maker = Callable[[], Mark]


def import_segments(work: FileImport, segments: list[Segment]) -> None:
    """A segment that names no programme is one of its own, so that no fold or scan runs into unrelated text."""
    categories = _categories(work, segments)
    groups: dict[str, list[Segment]] = defaultdict(list)
    for segment in segments:
        if not _lines(segment):
            raise InputError("The segment has no sentences.", file=work.file.name, line=segment.line)
        groups[segment.programme or segment.id].append(segment)
        work.show(segment.start, "\n".join(segment.sentences), " · ".join(filter(None, [segment.key, segment.label])))
    found = {
        name: programmes
        for name, programmes in work.find(groups).items()
        if groups[name][0].programme or programmes[0].digest == ""  # The segment "1" is not about 1.srt.
    }
    if work.stage != Stage.CHANGE:
        new, makers = [], []
        for name in [name for name in groups if name not in found]:
            transcript, spans = _merged([], groups[name])
            new.append(NewProgramme(name, name, transcript))
            makers += _marks(transcript, spans, groups[name], categories)
        work.add(new)
        work.label(makers)
    existing: dict[Known, list[Segment]] = defaultdict(list)
    for name, (programme, *_) in found.items():
        existing[programme] += groups[name]
    for batch in in_batches([programme for programme in existing if work.may_change(programme)], 10):
        with work.changing(batch):
            stored, makers = load_transcripts([programme.pk for programme in batch]), []
            for programme in batch:
                transcript, spans = _placed(work, programme, stored[programme.pk], existing[programme])
                makers += _marks(transcript, spans, existing[programme], categories)
            work.label(makers, batch)


def import_marks(work: FileImport, rows: list[MarkRow]) -> None:
    categories = _categories(work, rows)
    groups: dict[str, list[MarkRow]] = defaultdict(list)
    for row in rows:
        groups[row.programme].append(row)
        work.show(row.start, row.programme, " · ".join(filter(None, [row.key, row.label])))
    if work.stage == Stage.ADD:
        work.has_changes = True  # Their programmes may be in files that are still to be read.
        return
    found, placed = work.find(groups), 0
    for name, group in groups.items():
        if work.stage == Stage.PREVIEW and {name, stem(name)} & work.session.previewed:
            work.counts["marks"] += len(group)
            placed += len(group)
        elif name not in found:
            work.note(
                Message("There is no programme %(name)s, so its rows were left out.", {"name": name}), group[0].line
            )
            work.counts["left_out"] += len(group)
        else:
            programme = found[name][0]
            with work.changing([programme]):
                transcript = Transcript.load(programme.pk)
                spans = [transcript.between(row.start, row.end, row.key) for row in group]
                if None in spans:
                    work.session.incomplete.add(programme.pk)
                _note_unplaced(work, spans, group, Message("The programme has no text between these times."))
                work.label(makers := _marks(transcript, spans, group, categories), [programme])
            placed += len(makers)
    if not placed:
        raise InputError(
            "No row fits a programme of this project. Import the caption files first, or together with it.",
            file=work.file.name,
            line=rows[0].line,
        )


def _categories(work: FileImport, rows: Sequence[Segment | MarkRow]) -> dict[str | None, Category]:
    """Each spelling in the file with its category. Rows that name none take the project's first."""
    known = {category.name.casefold(): category for category in work.project.categories.all()}
    found: dict[str | None, Category] = {}
    for row in rows:
        if row.label and row.category not in found:
            category = known.get(row.category.strip().casefold()) if row.category else next(iter(known.values()), None)
            if category is None:
                raise InputError(
                    "The project has no category %(name)s. Add it first.",
                    name=row.category,
                    file=work.file.name,
                    line=row.line,
                )
            found[row.category] = category
    return found


def _joined(cues: list[CueRow]) -> str:
    return "".join(cue.text for cue in cues)


def _lines(segment: Segment) -> list[str]:
    return [" ".join(sentence.strip().splitlines()) for sentence in segment.sentences if sentence.strip()]


def _merged(stored: list[CueRow], segments: list[Segment]) -> tuple[Transcript, list[Span | None]]:
    """A programme of passages, each sentence a cue, with these among them. A known id may correct its text."""
    passages: dict[tuple[str, float | None], list[CueRow]] = defaultdict(list)
    for cue in stored:
        passages[cue.external_id, cue.start].append(cue)
    by_content = {(cues[0].start, cues[0].end, *(cue.text for cue in cues)): key for key, cues in passages.items()}
    keys, used = [], set()
    for segment in segments:
        lines = _lines(segment)
        key = by_content.get(content := (segment.start, segment.end, *lines))
        if key is None or [cue.text for cue in passages[key]] != lines:
            key = by_content[content] = (segment.id, segment.start)
            while key in used or (key in passages and not is_rewording(_joined(passages[key]), "".join(lines))):
                key = by_content[content] = (f"{key[0]}+", segment.start)
            passages[key] = [CueRow(segment.start, segment.end, line, "", key[0]) for line in lines]
        keys.append(key)
        used.add(key)
    cues: list[CueRow] = []
    spans = {}
    for key, passage in passages.items():
        spans[key] = Span((len(cues), 0), (len(cues) + len(passage) - 1, len(passage[-1].text)))
        cues += passage
    sentences = [Sentence(at, 0, at, len(cue.text), cue.text, cue.start, cue.end) for at, cue in enumerate(cues)]  # type: ignore[arg-type]
    return Transcript(cues, sentences), [spans[key] for key in keys]


def _placed(
    work: FileImport, programme: Known, old: Transcript, segments: list[Segment]
) -> tuple[Transcript, list[Span | None]]:
    """Segments are looked for in a caption file's text, and added to a programme that is made of segments."""
    if programme.digest != "":
        spans = [old.find("".join(segment.sentences), segment.start) for segment in segments]
        _note_unplaced(work, spans, segments, Message("The programme's captions do not have this text."))
        return old, spans
    # A mark that someone made on a part of a passage is found there, and does not become a passage of its own.
    ids = {cue.external_id for cue in old.cues}
    inside = {
        segment: span
        for segment in segments
        if segment.id not in ids and (span := old.find("".join(segment.sentences), segment.start))
        if old.times(span) == (segment.start, segment.end)
    }
    others = [segment for segment in segments if segment not in inside]
    new, spans = _merged(old.cues, others)
    new, span_of = work.correct(programme, old, new), dict(zip(others, spans, strict=True))
    return new, [span_of.get(segment) or new.find("".join(segment.sentences), segment.start) for segment in segments]


def _note_unplaced(
    work: FileImport, spans: Sequence[Span | None], rows: Sequence[Segment | MarkRow], why: Message
) -> None:
    for span, row in zip(spans, rows, strict=True):
        if span is None:
            work.note(why, row.line)
            work.counts["left_out"] += 1


def _marks(
    transcript: Transcript,
    spans: Sequence[Span | None],
    rows: Sequence[Segment | MarkRow],
    categories: dict[str | None, Category],
) -> list[Maker]:
    return [
        partial(_mark, transcript, span, row, categories[row.category])
        for span, row in zip(spans, rows, strict=True)
        if span and row.label
    ]


def _mark(transcript: Transcript, span: Span, row: Segment | MarkRow, category: Category) -> Mark:
    fields = transcript.segment_fields(span)
    key = (as_spelt(row.key, fields["text"]) or row.key)[:200]
    return Mark(**fields, category=category, key=key, label=row.label or "", external_id=getattr(row, "id", ""))
