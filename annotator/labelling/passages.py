"""Quotes a stretch of a track, and corrects where its sentences begin and end."""

from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.db.models import F
from django.dispatch import Signal

from annotator.accounts.models import User
from annotator.corpus.locks import lock_tracks
from annotator.corpus.models import Cue, Sentence, Track
from annotator.corpus.segments import segment_fields, sentences_in, spoken_in
from annotator.labelling.models import Activity, Mark
from annotator.labelling.queues import queue_again
from annotator.projects.permissions import Can, require
from annotator.text.messages import InputError
from annotator.text.sentences import span_text

# Sent with `track`, its new or changed `sentences` and the ids of those `gone`, in the transaction that does it.
sentences_corrected = Signal()

MOST_SENTENCES = 30
LONGEST_SENTENCE = 2000

Point = tuple[int, int]  # a cue's position, and an offset in its text


def _cues(track_id: int, start: Point, end: Point) -> list[Cue]:
    return list(Cue.objects.filter(track=track_id, position__range=(start[0], end[0])))


def _quote(cues: Sequence[Cue], start: Point, end: Point) -> str:
    return span_text([cue.text for cue in cues if start[0] <= cue.position <= end[0]], start[1], end[1])


def _fields(cues: Sequence[Cue], start: Point, end: Point, text: str) -> dict[str, Any]:
    within = [cue for cue in cues if start[0] <= cue.position <= end[0]]
    return segment_fields(within[0].track_id, (within[0].pk, start[1]), (within[-1].pk, end[1]), text, within)


def _corrected(before: Sentence, cues: Sequence[Cue], start: Point, end: Point, text: str) -> Sentence:
    """What begins where `before` did takes its row, and anything else comes after it."""
    spoken = spoken_in([cue for cue in cues if start[0] <= cue.position <= end[0]], start[1], text, before)
    pk, position = (before.pk, before.position) if start == before.extent[0] else (None, before.position + 1)
    return Sentence(pk=pk, position=position, corrected=True, **_fields(cues, start, end, text), **spoken)


def passage(first_cue: Cue, start_offset: int, last_cue: Cue, end_offset: int) -> dict[str, Any]:
    """The fields of the segment between two points."""
    start, end = (first_cue.position, start_offset), (last_cue.position, end_offset)
    within_cues = 0 <= start_offset < len(first_cue.text) and 0 < end_offset <= len(last_cue.text)
    if first_cue.track_id != last_cue.track_id or start >= end or not within_cues:
        raise InputError("A passage must begin before it ends, within the text of one programme's cues.")
    place = {"first_cue": first_cue, "start_offset": start_offset, "last_cue": last_cue, "end_offset": end_offset}
    sentences = sentences_in(Mark(track_id=first_cue.track_id, **place))
    if not 0 < len(sentences) <= MOST_SENTENCES:
        raise InputError("A mark may cover from 1 to %(count)s sentences.", count=MOST_SENTENCES)
    cues = _cues(first_cue.track_id, start, end)
    lines = [_quote(cues, max(start, one.extent[0]), min(end, one.extent[1])) for one in sentences]
    return _fields(cues, start, end, "\n".join(filter(None, lines)))


def _begin(track: Track, position: int, text: str, by: User | None) -> Sentence:
    """The sentence to correct. Its text guards against a repeated request, and against a page that is out of date."""
    require(by, Can.ANNOTATE, track.project)
    lock_tracks([track.pk])
    sentence = Sentence.objects.filter(track=track, position=position, text=text).first()
    if sentence is None:
        raise InputError("The sentences have changed since this page was opened. Reload it.")
    return sentence


def _end(track: Track, sentences: Sequence[Sentence], action: Activity.Action, by: User | None) -> None:
    Activity.objects.create(
        project_id=track.project_id,
        track=track,
        cue=sentences[0].first_cue,
        by=by,
        action=action,
        data={"text": "\n".join(sentence.text for sentence in sentences)},
    )
    queue_again(track.project_id, [track.pk])


@transaction.atomic
def split_sentence(track: Track, position: int, text: str, at: int, *, by: User | None) -> list[Sentence]:
    """Cut a sentence in two before code point `at` of its text. Marks are anchored to cues, and do not move."""
    sentence = _begin(track, position, text, by)
    start, end = sentence.extent
    cues = _cues(track.pk, start, end)
    # Joining cues adds and removes only white space, so the other characters are the same ones in the same order.
    letters = [
        (cue.position, offset)
        for cue in cues
        for offset, letter in enumerate(cue.text)
        if not letter.isspace() and start <= (cue.position, offset) < end
    ]
    count = len("".join(text[: max(at, 0)].split()))
    if not 0 < count < len(letters):
        raise InputError("Split a sentence between two of its characters.")
    cut, resume = (letters[count - 1][0], letters[count - 1][1] + 1), letters[count]
    Sentence.objects.filter(track=track, position__gt=position).update(position=F("position") + 1)
    halves = [
        _corrected(sentence, cues, start, cut, text[:at].strip()),
        _corrected(sentence, cues, resume, end, text[at:].strip()),
    ]
    for half in halves:
        half.save()
    sentences_corrected.send(Sentence, track=track, sentences=halves, gone=[])
    _end(track, halves, Activity.Action.SPLIT, by)
    return halves


@transaction.atomic
def join_sentences(track: Track, position: int, text: str, *, by: User | None) -> list[Sentence]:
    """Make one sentence of this one and the next."""
    first = _begin(track, position, text, by)
    second = Sentence.objects.filter(track=track, position=position + 1).first()
    if second is None:
        raise InputError("This is the last sentence.")
    start, end = first.extent[0], second.extent[1]
    cues = _cues(track.pk, start, end)
    text = _quote(cues, start, end)
    if len(text) > LONGEST_SENTENCE:
        raise InputError("A sentence may have up to %(length)s characters.", length=LONGEST_SENTENCE)
    gone = [second.pk]
    second.delete()
    joined = _corrected(first, cues, start, end, text)
    joined.save()
    Sentence.objects.filter(track=track, position__gt=position).update(position=F("position") - 1)
    sentences_corrected.send(Sentence, track=track, sentences=[joined], gone=gone)
    _end(track, [joined], Activity.Action.JOINED, by)
    return [joined]
