"""Segments bring their text. A programme that has no caption file is made of them, each sentence a cue."""

from collections import defaultdict
from collections.abc import Sequence

from annotator.corpus.storing import CueRow
from annotator.formats.records import Segment
from annotator.text.sentences import JoinedSentence
from annotator.transfer.anchors import Span, Transcript, is_rewording


def _joined(cues: list[CueRow]) -> str:
    return "".join(cue.text for cue in cues)


def lines_of(segment: Segment) -> list[str]:
    return [" ".join(sentence.strip().splitlines()) for sentence in segment.sentences if sentence.strip()]


def _merged(stored: list[CueRow], segments: Sequence[Segment]) -> tuple[Transcript, list[Span]]:
    """A programme's passages with these among them. A known id may correct its text."""
    passages: dict[tuple[str, float | None], list[CueRow]] = defaultdict(list)
    for cue in stored:
        passages[cue.external_id, cue.start].append(cue)
    by_content = {(cues[0].start, cues[0].end, *(cue.text for cue in cues)): key for key, cues in passages.items()}
    keys, used = [], set()
    for segment in segments:
        lines = lines_of(segment)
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
    sentences = [JoinedSentence(at, 0, at, len(cue.text), cue.text, cue.start, cue.end) for at, cue in enumerate(cues)]  # type: ignore[arg-type]
    return Transcript(cues, sentences), [spans[key] for key in keys]


def find_segment(text: Transcript, segment: Segment) -> Span | None:
    return text.find("".join(segment.sentences), segment.start)


def with_segments(old: Transcript, segments: Sequence[Segment]) -> tuple[Transcript, list[Span | None]]:
    """A programme of passages with these added, and where each stands."""
    # A mark that someone made on a part of a passage is found there, and does not become a passage of its own.
    ids = {cue.external_id for cue in old.cues}
    inside = {
        segment
        for segment in (segments if old.cues else ())
        if segment.id not in ids and (span := find_segment(old, segment))
        if old.times(span) == (segment.start, segment.end)
    }
    others = [segment for segment in segments if segment not in inside]
    new, spans = _merged(old.cues, others)
    new, placed = old if new.cues == old.cues else new, iter(spans)
    return new, [find_segment(new, segment) if segment in inside else next(placed) for segment in segments]
