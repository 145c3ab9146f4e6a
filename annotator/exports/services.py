"""Entries and labels on their way out, streamed from one query each."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any, NamedTuple

from django.db.models import QuerySet, Value
from django.db.models.functions import Coalesce
from django.http import StreamingHttpResponse
from django.urls import reverse
from django.utils.http import content_disposition_header
from more_itertools import chunked

from annotator.accounts.models import User
from annotator.corpus.models import Programme, Track
from annotator.corpus.own_fields import field_names
from annotator.formats.writers import WRITERS
from annotator.formats.writers.entries import EntryRecord, NameRecord, ProgrammeRecord
from annotator.formats.writers.streams import file_name, in_chunks, to_json, zip_by_programme
from annotator.labelling.settled import described_captions, settled_descriptions, settled_marks
from annotator.projects.audit import audit
from annotator.projects.models import Project, Task
from annotator.projects.permissions import Can, require
from annotator.review.models import ACTION, Entry
from annotator.review.results import entries_of
from annotator.text.messages import InputError

_CHUNK_ROWS = 2000
_PROGRAMME_FIELDS = ("id", "external_id", "title", "series", "date", "media_url")


class Download(NamedTuple):
    name: str
    content_type: str
    chunks: Iterator[bytes]

    def response(self) -> StreamingHttpResponse:
        headers = {"Content-Disposition": content_disposition_header(True, self.name) or ""}
        return StreamingHttpResponse(self.chunks, content_type=self.content_type, headers=headers)


def export_entries(
    project: Project,
    format_name: str,
    *,
    programme: Programme | None = None,
    programmes: QuerySet[Programme] | None = None,
    category: str = "",
    bulk: bool = True,
    site: str = "http://localhost",
    by: User | None,
) -> Download:
    """`bulk=False` leaves out entries that were accepted in bulk. `site` is the server's address, for links."""
    require(by, Can.EXPORT, project)
    writer = WRITERS[format_name]
    entries = entries_of(project)
    if programme:
        entries = entries.filter(track__programme=programme)
    if programmes is not None:
        entries = entries.filter(track__programme__in=programmes)
    if category:
        entries = entries.alias(sort=Coalesce("category__name", Value(ACTION))).filter(sort=category)
    if not bulk:
        entries = entries.filter(bulk=False)
    if writer.one_programme and not entries.exists():
        raise InputError("There are no such entries to export.")
    audit(project, by, "Exported entries as %(format)s", format=format_name)
    records = _records(project, entries, site)
    name = file_name(programme.external_id or programme.title if programme else project.name)
    if writer.one_programme and not programme:
        return Download(
            f"{name}.{format_name}.zip", "application/zip", zip_by_programme(records, writer.write, writer.suffix)
        )
    return Download(name + writer.suffix, writer.content_type, writer.write(records))


def _records(project: Project, entries: QuerySet[Entry], site: str) -> Iterator[EntryRecord]:
    """A programme's tracks may count time differently, so its entries are put in order by the media's."""
    for _, own in groupby(_as_stored(project, entries, site), key=lambda record: record.programme.id):
        yield from sorted(own, key=lambda record: record.start)


def _as_stored(project: Project, entries: QuerySet[Entry], site: str) -> Iterator[EntryRecord]:
    programmes_url = site.rstrip("/") + reverse("programmes", args=[project.pk])
    blank = dict.fromkeys(field_names(project), "")
    rows = entries.values_list(
        *("id", "track_id", "start", "end", "category__name", "key", "wording"),
        *("run__number", "score", "approver__username", "approved_at", "bulk"),
        *("name_id", "name__spelling", "name__area__spelling", "name__outside_ids"),
    ).iterator(_CHUNK_ROWS)
    for chunk in chunked(rows, _CHUNK_ROWS):
        found = (
            Track.with_unpublished.filter(pk__in={row[1] for row in chunk})
            .select_related("programme")
            .prefetch_related("programme__own_fields")
        )
        programmes = {track.pk: _programme(track, programmes_url, blank) for track in found}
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


def _programme(track: Track, programmes_url: str, blank: dict[str, str]) -> ProgrammeRecord:
    details = {name: getattr(track.programme, name) for name in _PROGRAMME_FIELDS}
    own = track.programme.fields
    details["own_fields"] = {name: own.get(name, "") for name in blank}
    return ProgrammeRecord(**details, clock=track.clock, uri=f"{programmes_url}{track.programme_id}/")


def export_labels(project: Project, task: Task, *, by: User | None) -> Download:
    """The settled labels as segments or pairs, which import again unchanged."""
    require(by, Can.EXPORT, project)
    audit(project, by, "Exported labels")
    lines = _segments(project) if task == Task.SEGMENTS else _pairs(project)
    return Download(f"{file_name(project.name)}.labels.jsonl", "application/x-ndjson", _json_lines(lines))


@in_chunks
def _json_lines(rows: Iterator[dict[str, Any]]) -> Iterator[str]:
    return (to_json({name: value for name, value in row.items() if value is not None}) + "\n" for row in rows)


def _segments(project: Project) -> Iterator[dict[str, Any]]:
    marks = settled_marks(project, unsure=True).order_by("track_id", "pk")
    rows = marks.values_list(
        *("pk", "external_id", "text", "key", "label", "track__programme__external_id", "track__programme__title"),
        *("category__name", "start", "end"),
    )
    for pk, name, text, key, label, programme, title, category, start, end in rows.iterator(_CHUNK_ROWS):
        yield {
            "id": name or f"mark-{pk}",
            "sentences": text.split("\n"),
            "key": key,
            "label": label,
            "programme": programme or title,
            "category": category,
            "start": start,
            "end": end,
        }


def _pairs(project: Project) -> Iterator[dict[str, Any]]:
    for each in described_captions(settled_descriptions(project).order_by("pk")):
        yield {
            "id": each.cue_external_id or each.external_id or f"cue-{each.cue_id}",
            "video": each.programme_external_id or None,
            "start": each.start,
            "end": each.end,
            "action": each.action or None,
            "caption": each.caption,
            "sentences": each.sentences,
            "links": each.links or None,
        }
