"""Entries and labels on their way out, streamed from one query each."""

from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from django.db.models import Min, QuerySet
from django.http import StreamingHttpResponse
from django.urls import reverse
from django.utils.http import content_disposition_header

from annotator.accounts.models import User
from annotator.corpus.models import Cue, Programme
from annotator.formats.timecodes import FrameRate, programme_timing
from annotator.formats.writers import WRITERS
from annotator.formats.writers.entries import EntryRecord, ProgrammeRecord
from annotator.formats.writers.streams import file_name, in_chunks, to_json, zip_by_programme
from annotator.labelling.models import Description, Mark
from annotator.labelling.settled import described_captions, settled_descriptions, settled_marks
from annotator.projects.audit import audit
from annotator.projects.models import Project, Task
from annotator.projects.permissions import Can, require
from annotator.review.models import Entry
from annotator.review.results import entries_of
from annotator.text.messages import InputError

__all__ = ["export_entries", "export_labels"]

_CHUNK_ROWS = 2000
_PROGRAMME_FIELDS = ("id", "external_id", "title", "series", "date", "frame_rate", "start_timecode", "media_url")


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
        entries = entries.filter(programme=programme)
    if category:
        entries = entries.filter(category__name=category)
    if not bulk:
        entries = entries.filter(bulk=False)
    if writer.one_programme and not entries.exists():
        raise InputError("There are no such entries to export.")
    audit(project, by, "Exported entries as %(format)s", format=format_name)
    records = _records(entries, site.rstrip("/") + reverse("corpus:programmes", args=[project.pk]))
    name = file_name(programme.external_id or programme.title if programme else project.name)
    if writer.one_programme and not programme:
        return Download(
            f"{name}.{format_name}.zip", "application/zip", zip_by_programme(records, writer.write, writer.suffix)
        )
    return Download(name + writer.suffix, writer.content_type, writer.write(records))


def _records(entries: QuerySet[Entry], programmes_url: str) -> Iterator[EntryRecord]:
    rows = entries.values_list(
        *("id", "programme_id", "start", "end", "category__name", "key", "wording"),
        *("run__number", "score", "approver__username", "approved_at", "bulk"),
    ).iterator(_CHUNK_ROWS)
    while chunk := list(islice(rows, _CHUNK_ROWS)):
        details = Programme.with_unpublished.filter(pk__in={row[1] for row in chunk}).values(*_PROGRAMME_FIELDS)
        programmes = {each["id"]: _programme(each, programmes_url) for each in details}
        for pk, programme_id, start, end, kind, key, text, run, score, approver, when, bulk in chunk:
            if programme_id not in programmes:
                continue  # deleted since the export began
            programme, origin = programmes[programme_id]
            start = max(0.0, round((start or 0) - origin, 6))
            end = max(start, round((end or 0) - origin, 6))
            yield EntryRecord(
                pk, programme, start, end, kind or "action", key, text, run, score, approver or "", when, bulk
            )


def _programme(details: dict[str, Any], programmes_url: str) -> tuple[ProgrammeRecord, float]:
    rate, first_frame = programme_timing(details.pop("frame_rate"), details.pop("start_timecode"), lenient=True)
    programme = ProgrammeRecord(**details, uri=f"{programmes_url}{details['id']}/", rate=rate, first_frame=first_frame)
    return programme, _origin(programme.id, rate, first_frame)


def _origin(programme_id: int, rate: FrameRate, first_frame: int) -> float:
    """The time in a programme's file of its first frame: zero, unless the file counts from the start timecode too."""
    elapsed, on_its_face = float(first_frame / rate.fps), first_frame / rate.nominal
    if on_its_face < 3000:  # Tapes start at about 01:00:00:00 or 10:00:00:00. Anything earlier could be a real time.
        return 0.0
    earliest = Cue.objects.filter(programme=programme_id).aggregate(start=Min("start"))["start"] or 0
    return next((origin for origin in (elapsed, on_its_face) if earliest >= origin), 0.0)


def labels_of(project: Project) -> QuerySet[Mark] | QuerySet[Description]:
    return settled_marks(project, unsure=True) if project.task == Task.SEGMENTS else settled_descriptions(project)


def export_labels(project: Project, *, by: User | None) -> Download:
    """The settled labels as segments or pairs, which import again unchanged."""
    require(by, Can.EXPORT, project)
    audit(project, by, "Exported labels")
    lines = _segments(project) if project.task == Task.SEGMENTS else _pairs(project)
    return Download(f"{file_name(project.name)}.labels.jsonl", "application/x-ndjson", _json_lines(lines))


@in_chunks
def _json_lines(rows: Iterator[dict[str, Any]]) -> Iterator[str]:
    return (to_json({name: value for name, value in row.items() if value is not None}) + "\n" for row in rows)


def _segments(project: Project) -> Iterator[dict[str, Any]]:
    marks = settled_marks(project, unsure=True).order_by("programme_id", "pk")
    rows = marks.values_list(
        *("pk", "external_id", "text", "key", "label", "programme__external_id", "programme__title"),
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
        }
