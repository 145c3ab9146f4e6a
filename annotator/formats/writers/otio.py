"""OpenTimelineIO: one programme as a timeline of one clip, with a marker for each entry."""

from collections.abc import Iterable, Iterator
from typing import Any

from annotator.formats.writers.entries import EntryRecord, ProgrammeRecord
from annotator.formats.writers.streams import in_chunks, to_json, with_first

_COLOURS = {"place": "GREEN", "person": "ORANGE"}


@in_chunks
def write_otio(entries: Iterable[EntryRecord]) -> Iterator[str]:
    """A programme's entries are few, so its timeline is built whole."""
    first, entries = with_first(entries)
    programme = first.programme
    markers, last_frame = [], programme.clock.first_frame + 1
    for entry in entries:
        start, end = programme.clock.frame(entry.media_start), programme.clock.frame(entry.media_end)
        last_frame = max(last_frame, start + 1, end)
        markers.append(
            _object(
                "Marker.2",
                name=entry.name,
                comment=entry.text,
                color=_COLOURS.get(entry.kind, "BLUE"),
                marked_range=_range(programme, start, end),
                metadata={"togaki": entry.fields()},
            )
        )
    url = programme.media_uri
    media = _object("ExternalReference.1", target_url=url) if url else _object("MissingReference.1")
    clip = _object(
        "Clip.2",
        name=programme.title,
        source_range=_range(programme, programme.clock.first_frame, last_frame),
        markers=markers,
        media_references={"DEFAULT_MEDIA": media},
        active_media_reference_key="DEFAULT_MEDIA",
    )
    track = _object("Track.1", name="V1", kind="Video", children=[clip])
    timeline = _object(
        "Timeline.1",
        name=programme.title,
        global_start_time=_time(programme, programme.clock.first_frame),
        tracks=_object("Stack.1", name="tracks", children=[track]),
        metadata={"togaki": {"programme": programme.external_id, "frame_rate": programme.rate_name}},
    )
    yield to_json(timeline) + "\n"


def _object(schema: str, **fields: Any) -> dict[str, Any]:
    return {"OTIO_SCHEMA": schema, **fields}


def _time(programme: ProgrammeRecord, frames: int) -> dict[str, Any]:
    return _object("RationalTime.1", rate=float(programme.clock.rate.fps), value=float(frames))


def _range(programme: ProgrammeRecord, start: int, end: int) -> dict[str, Any]:
    return _object("TimeRange.1", start_time=_time(programme, start), duration=_time(programme, max(0, end - start)))
