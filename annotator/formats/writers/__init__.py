"""Writers of approved entries. Each takes them in order of programme and time, and yields bytes as it goes."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from annotator.formats.writers.ebucore import write_ebucore
from annotator.formats.writers.entries import EntryRecord
from annotator.formats.writers.otio import write_otio
from annotator.formats.writers.spreadsheets import write_csv, write_xlsx
from annotator.formats.writers.web import write_annotations, write_chapters, write_jsonl, write_metadata_track


class Writer(NamedTuple):
    write: Callable[[Iterable[EntryRecord]], Iterator[bytes]]
    suffix: str
    content_type: str
    one_programme: bool = False  # A file describes one programme, so several make a zip.


WRITERS = {
    "csv": Writer(write_csv, ".csv", "text/csv; charset=utf-8"),
    "xlsx": Writer(write_xlsx, ".xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"),
    "jsonl": Writer(write_jsonl, ".jsonl", "application/x-ndjson"),
    "vtt-chapters": Writer(write_chapters, ".chapters.vtt", "text/vtt; charset=utf-8", one_programme=True),
    "vtt-metadata": Writer(write_metadata_track, ".metadata.vtt", "text/vtt; charset=utf-8", one_programme=True),
    "web-annotation": Writer(
        write_annotations, ".jsonld", 'application/ld+json; profile="http://www.w3.org/ns/anno.jsonld"'
    ),
    "ebucore": Writer(write_ebucore, ".ebucore.xml", "application/xml", one_programme=True),
    "otio": Writer(write_otio, ".otio", "application/json", one_programme=True),
}
