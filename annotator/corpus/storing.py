"""Writes a programme's cues and sentences."""

from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.dispatch import Signal

from annotator import formats
from annotator.corpus.models import Cue, Programme, Sentence
from annotator.projects.models import Project, Task
from annotator.text.sentences import join_cues

# Sent with `project` and `programme_ids`, in the transaction that shows new programmes or their corrected cues.
programmes_published = Signal()


def add_programme(project: Project, title: str, cues: Sequence[formats.Cue], **fields: Any) -> Programme:
    """Store and publish one programme in one transaction."""
    sentences = join_cues(cues) if project.task == Task.SEGMENTS else []
    with transaction.atomic():
        duration = max((cue.end for cue in cues), default=None)
        programme = project.programmes.create(title=title, cue_count=len(cues), duration=duration, **fields)
        rows = Cue.objects.bulk_create(
            Cue(programme=programme, position=position, start=cue.start, end=cue.end, text=cue.text, raw=cue.raw)
            for position, cue in enumerate(cues)
        )
        Sentence.objects.bulk_create(
            Sentence(
                **sentence._asdict() | {"first_cue": rows[sentence.first_cue], "last_cue": rows[sentence.last_cue]},
                programme=programme,
                position=position,
            )
            for position, sentence in enumerate(sentences)
        )
        programmes_published.send(Programme, project=project, programme_ids=[programme.pk])
    return programme
