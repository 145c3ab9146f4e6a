"""Keeps the queue in step with scans."""

from collections.abc import Sequence
from typing import Any

from django.db.models import prefetch_related_objects
from django.dispatch import receiver

from annotator.review import covering
from annotator.runs.models import Run, Suggestion
from annotator.runs.tasks import suggestions_stored


@receiver(suggestions_stored)
def queue_new_suggestions(run: Run, suggestions: Sequence[Suggestion], **_: Any) -> None:
    for first in range(0, len(suggestions), covering.IDS_A_QUERY):
        some = list(suggestions[first : first + covering.IDS_A_QUERY])
        if run.project.decisions.exists():
            prefetch_related_objects(some, *covering.CUES)
        covering.open_uncovered(some, run.category_id)
