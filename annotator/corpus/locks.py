"""The one order in which a transaction takes locks: the project, then tracks by id, then a labelling queue's row or
the project's names.

Whatever changes a track's text, labels, turns, suggestions or decisions holds that track, so people at work on
different tracks never wait for each other. `Project.lock` is for what must be unique in a project. SQLite has one
write lock, which every transaction takes at its start.
"""

from collections.abc import Iterable
from typing import Any

from django.db import connection
from django.db.models import QuerySet

from annotator.corpus.models import Track


def lock_tracks(ids: Iterable[int] | QuerySet[Any]) -> None:
    """Hold these until the transaction ends. Name all that it will need in one call."""
    if connection.features.has_select_for_update:
        tracks = Track.with_unpublished.filter(pk__in=ids if isinstance(ids, QuerySet) else set(ids))
        list(tracks.order_by("pk").select_for_update(no_key=True).values_list("pk"))
