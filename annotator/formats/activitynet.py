"""ActivityNet's captions, and its action labels in the official shape and the flat one."""

from typing import Any

from annotator.formats import limits
from annotator.formats.jsonl import Row
from annotator.formats.records import ActionSpan, Document, Pair
from annotator.text.messages import InputError, Message


def videos_of(value: Any) -> dict[str, Any] | None:
    """The object of videos, if this JSON is ActivityNet's."""
    videos = value.get("database", value) if isinstance(value, dict) else None
    first = next(iter(videos.values()), None) if isinstance(videos, dict) else None
    return videos if isinstance(first, dict) and first.keys() & {"timestamps", "sentences", "annotations"} else None


def read_activitynet(videos: dict[str, Any], document: Document) -> None:
    for video, values in videos.items():
        Row({}, document.name, None).checked("video", video, limits.NAME - 10)
        try:
            row = Row(values, document.name, None)
            if "annotations" in values:
                document.actions[video_key(video)] = [
                    _action(Row(item, row.file, None)) for item in values["annotations"]
                ]
            else:
                _read_captions(video, row, document)
        except (InputError, TypeError, ValueError, KeyError):
            raise InputError(
                "The video %(video)s needs a start and an end for each of its sentences or labels.",
                video=video,
                file=document.name,
            ) from None
        limits.check_count(document.name, len(document.pairs))


def _read_captions(video: str, row: Row, document: Document) -> None:
    captions = zip(row.texts("sentences", required=True) or (), row.values["timestamps"], strict=True)
    for index, (caption, span) in enumerate(captions):
        start, end = (row.time("timestamps", time) for time in span)
        pair = Pair(f"{video}#{index}", " ".join(caption.split()), None, video, start, end)
        if end <= start:
            document.note(Message("The caption %(id)s has no length, or ends before it starts.", {"id": pair.id}))
        document.pairs.append(pair)


def _action(row: Row) -> ActionSpan:
    start, end = (row.time("segment", max(time, 0)) for time in row.values["segment"])
    return ActionSpan(row.text("label", required=True) or "", start, end)


def video_key(video: str) -> str:
    """A video's id without the `v_` that only some of the files put before its 11 characters."""
    return video if len(video) == 11 else video.removeprefix("v_")


def action_at(spans: list[ActionSpan], start: float, end: float) -> str:
    """The label that overlaps a caption most, or else lies nearest to it."""
    best = max(spans, key=lambda span: min(end, span.end) - max(start, span.start), default=None)
    return best.label if best else ""
