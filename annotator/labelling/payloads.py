"""Items and transcripts in the shapes that the API and the labelling pages receive."""

from typing import Any

from django.db.models import QuerySet

from annotator.corpus.models import Cue, Segment, Sentence, Track, TrackKind
from annotator.corpus.segments import sentences_in
from annotator.labelling.models import Item, Origin
from annotator.labelling.queues import hints_hidden, segment_of_item
from annotator.labelling.visibility import NOTES, Visibility
from annotator.media.files import media_source
from annotator.projects.models import Project
from annotator.runs.models import Suggestion

NEIGHBOURS = 2


def cues_in(project: Project | None, task: str = "") -> QuerySet[Cue]:
    """With a task, only those of its kind of track."""
    kinds = [kind for kind in TrackKind if task in ("", kind.task)]
    cues = Cue.objects.filter(track__project=project, track__published=True, track__kind__in=kinds)
    return cues.select_related("track__programme")


def _of_track(track: Track) -> dict[str, Any]:
    programme = track.programme
    return {"programme": programme.pk, "track": track.pk, "title": programme.title, "media": media_source(programme)}


def caption_data(cue: Cue) -> dict[str, Any]:
    near = cue.track.cues.filter(position__range=(cue.position - NEIGHBOURS, cue.position + NEIGHBOURS))
    texts, place = list(near.values_list("text", flat=True)), min(cue.position, NEIGHBOURS)
    return {
        "id": cue.pk,
        "caption": cue.text,
        **{name: getattr(cue, name) for name in ("action", "start", "end")},
        **cue.track.clock.times(cue.start, cue.end),
        **_of_track(cue.track),
        "before": texts[:place],
        "after": texts[place + 1 :],
    }


def item_data(item: Item) -> dict[str, Any]:
    if item.cue_id is None:
        return {"id": item.track.programme_id, **_of_track(item.track)}
    if item.last_cue_id is None:
        return caption_data(Cue.objects.select_related("track__programme").get(pk=item.cue_id))
    segment = segment_of_item(item)
    near = sentences_in(segment, NEIGHBOURS)
    start, end = segment.extent
    return {
        "id": item.pk,
        **_of_track(item.track),
        **segment_data(segment),
        **item.track.clock.times(segment.start, segment.end),
        "category": item.queue.category.name if item.queue.category else None,
        "key": item.key,
        "before": [sentence.text for sentence in near if sentence.extent[1] <= start],
        "after": [sentence.text for sentence in near if sentence.extent[0] >= end],
    }


def segment_data(segment: Segment) -> dict[str, Any]:
    """With `extent`, by which a page finds the sentences that a mark covers."""
    return {
        "first_cue": segment.first_cue_id,
        "start_offset": segment.start_offset,
        "last_cue": segment.last_cue_id,
        "end_offset": segment.end_offset,
        "start": segment.start,
        "end": segment.end,
        "text": segment.text,
        "extent": segment.extent,
    }


def sentence_data(sentence: Sentence) -> dict[str, Any]:
    times = sentence.track.clock.times(sentence.start, sentence.end)
    return segment_data(sentence) | times | {"speaker": sentence.speaker, "narration": sentence.narration}


def transcript_marks(track: Track, visibility: Visibility) -> list[dict[str, Any]]:
    sees_all = visibility.sees_all_in(track.pk)
    return [
        {
            **segment_data(mark),
            "id": mark.uuid,
            "programme": track.programme_id,
            "track": track.pk,
            "category": mark.category.name,
            "key": mark.key,
            "label": mark.label,
            "version": mark.version,
            "origin": mark.origin,
            "standing": mark.standing if sees_all else None,
            "url": mark.get_absolute_url(),
            "author": mark.author and mark.author.username,
            "own": mark.author_id == visibility.user.pk and mark.origin == Origin.ANNOTATED,
        }
        for mark in visibility.marks(track)
    ]


def transcript_hints(track: Track) -> list[dict[str, Any]]:
    """What the runs in use suggest."""
    if hints_hidden(track):
        return []
    suggestions = Suggestion.objects.filter(track=track, run__is_promoted=True).defer("evidence")
    return [
        {"extent": one.extent, "category": one.run.category.name, "key": one.key, "score": one.score}
        for one in suggestions.select_related("first_cue", "last_cue", "run__category")
        if one.run.category
    ]


def commented_cues(track: Track, visibility: Visibility) -> list[int]:
    """The positions of the cues that have a note."""
    notes = visibility.activity().filter(track=track, action__in=NOTES)
    return list(notes.exclude(cue=None).values_list("cue__position", flat=True))
