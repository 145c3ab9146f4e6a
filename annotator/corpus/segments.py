"""Turns sentences and cues into the fields of a `Segment`, and back."""

from collections.abc import Sequence
from typing import Any

from annotator.corpus.models import Cue, Programme, Segment, Sentence
from annotator.corpus.storing import CueRow
from annotator.text import sentences as joining


def segment_of_sentences(sentences: Sequence[Sentence]) -> dict[str, Any]:
    """Keyword arguments for the segment that covers these consecutive sentences."""
    first, last = sentences[0], sentences[-1]
    return first.segment_fields() | {
        "last_cue_id": last.last_cue_id,
        "end_offset": last.end_offset,
        "end": last.end,
        "text": "\n".join(sentence.text for sentence in sentences),
    }


def segment_of_cue(cue: Cue) -> dict[str, Any]:
    """Keyword arguments for the segment that is one whole cue, as a caption is."""
    return {
        "programme_id": cue.programme_id,
        "first_cue_id": cue.pk,
        "start_offset": 0,
        "last_cue_id": cue.pk,
        "end_offset": len(cue.text),
        "text": cue.text,
        "start": cue.start,
        "end": cue.end,
    }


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


def sentences_of(programme: Programme | int) -> list[Sentence]:
    """A programme's sentences in order, with the cues that `extent` needs."""
    return list(Sentence.objects.filter(programme=programme).select_related("first_cue", "last_cue"))


def sentences_in(segment: Segment, context: int = 0) -> list[Sentence]:
    """The present sentences that a segment touches, and so many more on each side."""
    programme = Sentence.objects.filter(programme=segment.programme_id).select_related("first_cue", "last_cue")
    near = programme.filter(
        last_cue__position__gte=segment.first_cue.position, first_cue__position__lte=segment.last_cue.position
    )
    touched = [sentence for sentence in near if sentence.overlaps(segment)]
    if not context or not touched:
        return touched
    return list(programme.filter(position__range=(touched[0].position - context, touched[-1].position + context)))
