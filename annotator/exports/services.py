"""Entries, hits and labels on their way out, streamed from one query each."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from django.db.models import QuerySet, Value
from django.db.models.functions import Coalesce
from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from annotator.accounts.models import User
from annotator.corpus.models import Programme
from annotator.exports.records import CHUNK_ROWS, entry_records
from annotator.formats.writers import WRITERS
from annotator.formats.writers.streams import file_name, in_chunks, to_json, zip_by_programme
from annotator.formats.writers.tables import TABLES
from annotator.labelling.settled import described_captions, settled_descriptions, settled_marks
from annotator.projects.audit import audit
from annotator.projects.models import Project, Task
from annotator.projects.permissions import Can, require
from annotator.review.models import ACTION
from annotator.review.results import entries_of
from annotator.search.finding import all_hits
from annotator.search.hits import Hit
from annotator.text.messages import InputError

HIT_COLUMNS = (
    *("hit", "id", "programme", "title", "series", "date", "start", "end", "start_timecode", "end_timecode"),
    *("frame_rate", "category", "key", "name", "area", "speaker", "text"),
)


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
    records = entry_records(project, entries, site)
    name = file_name(programme.external_id or programme.title if programme else project.name)
    if writer.one_programme and not programme:
        return Download(
            f"{name}.{format_name}.zip", "application/zip", zip_by_programme(records, writer.write, writer.suffix)
        )
    return Download(name + writer.suffix, writer.content_type, writer.write(records))


def export_hits(project: Project, format_name: str, *, by: User | None, **search: Any) -> Download:
    """Every hit of a search, in its order, as one of `TABLES`."""
    require(by, Can.EXPORT, project)
    search.pop("before", None)  # it only says where a page of hits begins
    hits, table = all_hits(project, by=by, **search), TABLES[format_name]
    audit(project, by, "Exported a search's hits")
    return Download(
        f"{file_name(project.name)}.hits{table.suffix}",
        table.content_type,
        table.write(HIT_COLUMNS, map(_hit_row, hits)),
    )


def _hit_row(hit: Hit) -> tuple[Any, ...]:
    programme, clock = hit.programme, hit.track.clock
    times = [None if time is None else clock.media(time) for time in (hit.start, hit.end)]
    return (
        *(hit.kind, hit.id, programme.external_id, programme.title, programme.series),
        programme.date.isoformat() if programme.date else None,
        *(None if time is None else max(0.0, time) for time in times),
        *(None if time is None else clock.timecode(time) for time in times),
        *(
            str(clock.rate),
            hit.category.name if hit.category else None,
            hit.key,
            hit.name,
            hit.area,
            hit.speaker_name,
            hit.text,
        ),
    )


def export_labels(project: Project, task: Task, *, by: User | None) -> Download:
    """The settled labels as segments or pairs, which import again unchanged."""
    require(by, Can.EXPORT, project)
    audit(project, by, "Exported labels")
    lines = {Task.SEGMENTS: _segments, Task.DESCRIPTIONS: _pairs}[task](project)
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
    for pk, name, text, key, label, programme, title, category, start, end in rows.iterator(CHUNK_ROWS):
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
