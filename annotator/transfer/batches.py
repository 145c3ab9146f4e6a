"""How much an import writes at a time, and the locks that it takes."""

from collections.abc import Iterable
from typing import Any

from django.db.models import QuerySet

from annotator.corpus.locks import lock_tracks
from annotator.projects.models import Project

# Rows in a transaction: a few hundredths of a second.
ROWS = 2000
TRACKS_A_QUERY = 10_000


def holding(project: Project, track_ids: Iterable[int] | QuerySet[Any]) -> None:
    """Keep labels, decisions and scans off these tracks, and archive ids as they are, until the transaction ends."""
    project.lock()
    lock_tracks(track_ids)
