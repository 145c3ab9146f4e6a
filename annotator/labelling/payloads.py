"""Items and transcripts in the shapes that the API and the labelling pages receive."""

from typing import Any

from django.db.models import QuerySet

from annotator.corpus.models import Cue, Programme, Segment, Sentence
from annotator.corpus.segments import sentences_in
from annotator.labelling.models import Item, Origin
from annotator.labelling.queries import cues_around
from annotator.labelling.queues import hints_hidden, segment_of_item
from annotator.labelling.visibility import NOTES, Visibility
from annotator.media.files import media_source
from annotator.projects.models import Project
from annotator.runs.models import Suggestion

NEIGHBOURS = 2


def cues_in(project: Project | None) -> QuerySet[Cue]:
    cues = Cue.objects.filter(programme__project=project, programme__published=True)
    return cues.select_related("programme")


def _of_programme(programme: Programme) -> dict[str, Any]:
    return {"programme": programme.pk, "title": programme.title, "media": media_source(programme)}


def caption_data(cue_id: int, programme: Programme) -> dict[str, Any]:
    near = cues_around(cue_id, NEIGHBOURS)
    place, texts = [row[0] for row in near].index(cue_id), [row[1] for row in near]
    return {
        **dict(zip(("id", "caption", "action", "start", "end"), near[place], strict=True)),
        **programme.clock.times(*near[place][3:]),
        **_of_programme(programme),
        "before": texts[:place],
        "after": texts[place + 1 :],
    }


def item_data(item: Item) -> dict[str, Any]:
    if item.cue_id is None:
        return {"id": item.programme_id, **_of_programme(item.programme)}
    if item.last_cue_id is None:
        return caption_data(item.cue_id, item.programme)
    segment = segment_of_item(item)
    near = sentences_in(segment, NEIGHBOURS)
    start, end = segment.extent
    return {
        "id": item.pk,
        **_of_programme(item.programme),
        **segment_data(segment),
        **item.programme.clock.times(segment.start, segment.end),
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
    times = sentence.programme.clock.times(sentence.start, sentence.end)
    return segment_data(sentence) | times | {"speaker": sentence.speaker, "narration": sentence.narration}


def transcript_marks(programme: Programme, visibility: Visibility) -> list[dict[str, Any]]:
    sees_all = visibility.sees_all_in(programme.pk)
    return [
        {
            **segment_data(mark),
            "id": mark.uuid,
            "programme": programme.pk,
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
        for mark in visibility.marks(programme)
    ]


def transcript_hints(programme: Programme) -> list[dict[str, Any]]:
    """What the runs in use suggest."""
    if hints_hidden(programme):
        return []
    suggestions = Suggestion.objects.filter(programme=programme, run__is_promoted=True).defer("evidence")
    return [
        {"extent": one.extent, "category": one.run.category.name, "key": one.key, "score": one.score}
        for one in suggestions.select_related("first_cue", "last_cue", "run__category")
        if one.run.category
    ]


def commented_cues(programme: Programme, visibility: Visibility) -> list[int]:
    """The positions of the cues that have a note."""
    notes = visibility.activity().filter(programme=programme, action__in=NOTES)
    return list(notes.exclude(cue=None).values_list("cue__position", flat=True))
