"""JSON Lines, WebVTT tracks and W3C Web Annotation."""

import html
import uuid
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from annotator.formats.timecodes import clock
from annotator.formats.writers.entries import EntryRecord
from annotator.formats.writers.streams import in_chunks, to_json

# A cue must end after it starts.
_INSTANT = 0.001


@in_chunks
def write_jsonl(entries: Iterable[EntryRecord]) -> Iterator[str]:
    return (to_json(entry.fields()) + "\n" for entry in entries)


def _cue(entry: EntryRecord, end: float, text: str) -> str:
    return f"\n{entry.id}\n{clock(entry.start)} --> {clock(max(end, entry.start + _INSTANT))}\n{text}\n"


def _inert_json(entry: EntryRecord) -> str:
    """JSON that holds no arrow, tag or character reference for a WebVTT parser to act on."""
    return to_json(entry.fields()).replace("&", "\\u0026").replace("<", "\\u003c").replace(">", "\\u003e")


@in_chunks
def write_metadata_track(entries: Iterable[EntryRecord]) -> Iterator[str]:
    yield "WEBVTT\n"
    for entry in entries:
        yield _cue(entry, entry.end, _inert_json(entry))


@in_chunks
def write_chapters(entries: Iterable[EntryRecord]) -> Iterator[str]:
    """Chapters may not overlap, so each ends where the next starts, and entries that start together share one."""
    yield "WEBVTT\n"
    together = [list(group) for _, group in groupby(entries, lambda entry: round(entry.start, 3))]
    for at, group in enumerate(together):
        end = max(entry.end for entry in group)
        if at + 1 < len(together):
            end = min(end, together[at + 1][0].start)
        yield "".join(f"\nNOTE {_inert_json(entry)}\n" for entry in group)
        yield _cue(group[0], end, html.escape(" / ".join(dict.fromkeys(entry.name for entry in group)), quote=False))


@in_chunks
def write_annotations(entries: Iterable[EntryRecord]) -> Iterator[str]:
    """An `AnnotationCollection` whose one page is embedded."""
    context = ["http://www.w3.org/ns/anno.jsonld", {"togaki": "urn:togaki:"}]
    head = {"@context": context, "id": uuid.uuid4().urn, "type": "AnnotationCollection"}
    yield to_json(head)[:-1]
    total = 0
    for total, entry in enumerate(entries, 1):
        if total == 1:
            yield f', "first": {{"id": "{uuid.uuid4().urn}", "type": "AnnotationPage", "startIndex": 0, "items": ['
        yield ("\n" if total == 1 else ",\n") + to_json(_annotation(entry))
    yield ("\n]}" if total else "") + f', "total": {total}}}\n'


def _annotation(entry: EntryRecord) -> dict[str, Any]:
    programme = entry.programme
    bodies = {"classifying": entry.kind, "tagging": entry.key, "describing": entry.text}
    bodies["identifying"] = entry.about.spelling if entry.about else ""
    end = max(entry.end, entry.start + _INSTANT)
    annotation = {
        "id": f"{programme.uri}#entry-{entry.id}",
        "type": "Annotation",
        "motivation": "describing",
        "creator": {"type": "Person", "nickname": entry.approver},
        "created": entry.approved,
        "body": [
            {"type": "TextualBody", "purpose": purpose, "value": value} for purpose, value in bodies.items() if value
        ],
        "target": {
            "type": "SpecificResource",
            "source": programme.media_uri or programme.uri,
            "selector": {
                "type": "FragmentSelector",
                "conformsTo": "http://www.w3.org/TR/media-frags/",
                "value": f"t={entry.start:.3f},{end:.3f}",
            },
        },
    }
    fields = entry.fields()
    own = (
        "programme",
        "start_timecode",
        "end_timecode",
        "frame_rate",
        "run",
        "score",
        "bulk",
        "name_id",
        "area",
        "outside_ids",
    )
    if named := fields.get("programme_fields"):  # JSON-LD drops a key that is no term.
        annotation["togaki:programme_fields"] = [{"label": name, "value": value} for name, value in named.items()]
    return annotation | {f"togaki:{name}": fields[name] for name in own if fields.get(name) not in (None, [])}
