"""Stored entries and programmes, as the writers take them."""

from collections.abc import Iterator
from itertools import groupby

from django.db.models import QuerySet
from django.urls import reverse
from more_itertools import chunked

from annotator.corpus.models import Track
from annotator.corpus.own_fields import field_names
from annotator.formats.writers.entries import EntryRecord, NameRecord, ProgrammeRecord
from annotator.projects.models import Project
from annotator.review.models import ACTION, Entry

CHUNK_ROWS = 2000
# It goes out as one of the programme's own fields.
MADE_BY = "text made by"
_PROGRAMME_FIELDS = ("id", "external_id", "title", "series", "date", "media_url")


def entry_records(project: Project, entries: QuerySet[Entry], site: str) -> Iterator[EntryRecord]:
    """A programme's tracks may count time differently, so its entries are put in order by the media's."""
    for _, own in groupby(_as_stored(project, entries, site), key=lambda record: record.programme.id):
        yield from sorted(own, key=lambda record: record.start)


def _as_stored(project: Project, entries: QuerySet[Entry], site: str) -> Iterator[EntryRecord]:
    programme_record = ProgrammeRecords(project, site)
    rows = entries.values_list(
        *("id", "track_id", "start", "end", "category__name", "key", "wording"),
        *("run__number", "score", "approver__username", "approved_at", "bulk"),
        *("name_id", "name__spelling", "name__area__spelling", "name__outside_ids"),
    ).iterator(CHUNK_ROWS)
    for chunk in chunked(rows, CHUNK_ROWS):
        found = (
            Track.with_unpublished.filter(pk__in={row[1] for row in chunk})
            .select_related("programme")
            .prefetch_related("programme__own_fields")
        )
        programmes = {track.pk: programme_record(track) for track in found}
        for pk, track_id, start, end, kind, key, text, run, score, approver, when, bulk, *name in chunk:
            if (programme := programmes.get(track_id)) is None:
                continue  # deleted since the export began
            start, end = (0.0 if time is None else programme.clock.media(time) for time in (start, end))
            yield EntryRecord(
                pk,
                programme,
                start,
                max(start, end),
                kind or ACTION,
                key,
                text,
                run,
                score,
                approver or "",
                when,
                bulk,
                NameRecord(*name) if name[0] else None,
            )


class ProgrammeRecords:
    """Gives a track's programme, with that track's clock. `site` is the server's address, for links."""

    def __init__(self, project: Project, site: str) -> None:
        self.address = site.rstrip("/") + reverse("programmes", args=[project.pk])
        self.field_names = [*field_names(project), *[MADE_BY] * project.tracks.filter(made_by__gt="").exists()]

    def __call__(self, track: Track) -> ProgrammeRecord:
        details, own = {name: getattr(track.programme, name) for name in _PROGRAMME_FIELDS}, track.programme.fields
        own |= {MADE_BY: track.made_by} if track.made_by else {}
        details["own_fields"] = {name: own.get(name, "") for name in self.field_names}
        return ProgrammeRecord(**details, clock=track.clock, uri=f"{self.address}{track.programme_id}/")
