"""Turns sentences and cues into the fields of a `Segment`, and back."""

from collections.abc import Sequence
from typing import Any, Protocol

from annotator.corpus.models import Cue, Segment, Sentence, Track
from annotator.corpus.storing import CueRow
from annotator.text import sentences as joining

Anchor = tuple[int, int]  # a cue's id, and an offset in its text


class Stretch(Protocol):
    @property
    def start(self) -> float | None: ...
    @property
    def end(self) -> float | None: ...


def times_of(parts: Sequence[Stretch]) -> tuple[float | None, float | None]:
    """Of consecutive cues or sentences. One may stay on screen after the next has gone, so the latest end counts."""
    return parts[0].start, max((part.end for part in parts if part.end is not None), default=None)


def segment_fields(track_id: int, start: Anchor, end: Anchor, text: str, parts: Sequence[Stretch]) -> dict[str, Any]:
    """Keyword arguments for any `Segment`. `parts` are the cues that it touches, or its whole sentences."""
    names = ("track_id", "first_cue_id", "start_offset", "last_cue_id", "end_offset", "text", "start", "end")
    return dict(zip(names, (track_id, *start, *end, text, *times_of(parts)), strict=True))


def segment_of_sentences(sentences: Sequence[Sentence]) -> dict[str, Any]:
    first, last, text = sentences[0], sentences[-1], "\n".join(sentence.text for sentence in sentences)
    start, end = (first.first_cue_id, first.start_offset), (last.last_cue_id, last.end_offset)
    return segment_fields(first.track_id, start, end, text, sentences)


def segment_of_cue(cue: Cue) -> dict[str, Any]:
    return segment_fields(cue.track_id, (cue.pk, 0), (cue.pk, len(cue.text)), cue.text, [cue])


def spoken_in(
    cues: Sequence[Cue | CueRow], start_offset: int, text: str, before: Sentence | joining.JoinedSentence
) -> dict[str, Any]:
    """The `Spoken` fields of a sentence that a person made, in these cues. `before` is the one that it began in."""
    first = cues[0]
    opens_a_turn = not start_offset and (first.speaker or first.narration != before.narration)
    voice = first if opens_a_turn else before
    return {
        "speaker": voice.speaker.strip("?"),
        "narration": voice.narration,
        "readings": tuple(dict.fromkeys((word, kana) for cue in cues for word, kana in cue.readings if word in text)),
    }


def sentences_of(track: Track | int) -> list[Sentence]:
    """A track's sentences in order, with the cues that `extent` needs."""
    return list(Sentence.objects.filter(track=track).select_related("first_cue", "last_cue"))


def sentences_in(segment: Segment, context: int = 0) -> list[Sentence]:
    """The present sentences that a segment touches, and so many more on each side."""
    track = Sentence.objects.filter(track=segment.track_id).select_related("first_cue", "last_cue")
    near = track.filter(
        last_cue__position__gte=segment.first_cue.position, first_cue__position__lte=segment.last_cue.position
    )
    touched = [sentence for sentence in near if sentence.overlaps(segment)]
    if not context or not touched:
        return touched
    return list(track.filter(position__range=(touched[0].position - context, touched[-1].position + context)))
