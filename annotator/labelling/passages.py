"""Quotes a stretch of a programme, and corrects where its sentences begin and end."""

from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.db.models import F

from annotator.accounts.models import User
from annotator.corpus.models import Cue, Programme, Sentence
from annotator.corpus.segments import sentences_in, spoken_in
from annotator.labelling.models import Activity, Mark
from annotator.labelling.queues import lock, queue_again
from annotator.projects.permissions import Can, require
from annotator.text.messages import InputError
from annotator.text.sentences import span_text

MOST_SENTENCES = 30
LONGEST_SENTENCE = 2000

Point = tuple[int, int]  # a cue's position, and an offset in its text


def _cues(programme_id: int, start: Point, end: Point) -> list[Cue]:
    return list(Cue.objects.filter(programme=programme_id, position__range=(start[0], end[0])))


def _quote(cues: Sequence[Cue], start: Point, end: Point) -> str:
    return span_text([cue.text for cue in cues if start[0] <= cue.position <= end[0]], start[1], end[1])


def _fields(cues: Sequence[Cue], start: Point, end: Point, text: str) -> dict[str, Any]:
    within = [cue for cue in cues if start[0] <= cue.position <= end[0]]
    return {
        "programme_id": within[0].programme_id,
        "first_cue": within[0],
        "start_offset": start[1],
        "last_cue": within[-1],
        "end_offset": end[1],
        "text": text,
        "start": within[0].start,
        "end": max((cue.end for cue in within if cue.end is not None), default=None),
    }


def _corrected(before: Sentence, cues: Sequence[Cue], start: Point, end: Point, text: str) -> Sentence:
    """What begins where `before` did takes its row, and anything else comes after it."""
    spoken = spoken_in([cue for cue in cues if start[0] <= cue.position <= end[0]], start[1], text, before)
    pk, position = (before.pk, before.position) if start == before.extent[0] else (None, before.position + 1)
    return Sentence(pk=pk, position=position, corrected=True, **_fields(cues, start, end, text), **spoken)


def passage(first_cue: Cue, start_offset: int, last_cue: Cue, end_offset: int) -> dict[str, Any]:
    """The fields of the segment between two points."""
    start, end = (first_cue.position, start_offset), (last_cue.position, end_offset)
    within_cues = 0 <= start_offset < len(first_cue.text) and 0 < end_offset <= len(last_cue.text)
    if first_cue.programme_id != last_cue.programme_id or start >= end or not within_cues:
        raise InputError("A passage must begin before it ends, within the text of one programme's cues.")
    place = {"first_cue": first_cue, "start_offset": start_offset, "last_cue": last_cue, "end_offset": end_offset}
    sentences = sentences_in(Mark(programme_id=first_cue.programme_id, **place))
    if not 0 < len(sentences) <= MOST_SENTENCES:
        raise InputError("A mark may cover from 1 to %(count)s sentences.", count=MOST_SENTENCES)
    cues = _cues(first_cue.programme_id, start, end)
    lines = [_quote(cues, max(start, one.extent[0]), min(end, one.extent[1])) for one in sentences]
    return _fields(cues, start, end, "\n".join(filter(None, lines)))


def _begin(programme: Programme, position: int, text: str, by: User | None) -> Sentence:
    """The sentence to correct. Its text guards against a repeated request, and against a page that is out of date."""
    require(by, Can.ANNOTATE, programme.project)
    lock(programme.project_id)
    sentence = Sentence.objects.filter(programme=programme, position=position, text=text).first()
    if sentence is None:
        raise InputError("The sentences have changed since this page was opened. Reload it.")
    return sentence


def _end(programme: Programme, sentences: Sequence[Sentence], action: Activity.Action, by: User | None) -> None:
    Activity.objects.create(
        project_id=programme.project_id,
        programme=programme,
        cue=sentences[0].first_cue,
        by=by,
        action=action,
        data={"text": "\n".join(sentence.text for sentence in sentences)},
    )
    queue_again(programme.project_id, [programme.pk])


@transaction.atomic
def split_sentence(programme: Programme, position: int, text: str, at: int, *, by: User | None) -> list[Sentence]:
    """Cut a sentence in two before code point `at` of its text. Marks are anchored to cues, and do not move."""
    sentence = _begin(programme, position, text, by)
    start, end = sentence.extent
    cues = _cues(programme.pk, start, end)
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
    Sentence.objects.filter(programme=programme, position__gt=position).update(position=F("position") + 1)
    halves = [
        _corrected(sentence, cues, start, cut, text[:at].strip()),
        _corrected(sentence, cues, resume, end, text[at:].strip()),
    ]
    for half in halves:
        half.save()
    _end(programme, halves, Activity.Action.SPLIT, by)
    return halves


@transaction.atomic
def join_sentences(programme: Programme, position: int, text: str, *, by: User | None) -> list[Sentence]:
    """Make one sentence of this one and the next."""
    first = _begin(programme, position, text, by)
    second = Sentence.objects.filter(programme=programme, position=position + 1).first()
    if second is None:
        raise InputError("This is the last sentence.")
    start, end = first.extent[0], second.extent[1]
    cues = _cues(programme.pk, start, end)
    text = _quote(cues, start, end)
    if len(text) > LONGEST_SENTENCE:
        raise InputError("A sentence may have up to %(length)s characters.", length=LONGEST_SENTENCE)
    second.delete()
    joined = _corrected(first, cues, start, end, text)
    joined.save()
    Sentence.objects.filter(programme=programme, position__gt=position).update(position=F("position") - 1)
    _end(programme, [joined], Activity.Action.JOINED, by)
    return [joined]
