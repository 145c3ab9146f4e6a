"""What the writers are given."""

import datetime
import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple
from urllib.parse import quote, urlsplit, urlunsplit

from annotator.formats.clock import Clock

_IN_URIS = "%/:?@!$&'()*+,;="


@dataclass(frozen=True)
class ProgrammeRecord:
    """`uri` names the programme where it has no media URL."""

    id: int
    external_id: str
    title: str
    uri: str
    clock: Clock
    series: str = ""
    date: datetime.date | None = None
    media_url: str = ""
    # With every name that the project has, so that a table knows its columns from its first row.
    own_fields: dict[str, str] = field(default_factory=dict)

    @cached_property
    def rate_name(self) -> str:
        return str(self.clock.rate)

    @cached_property
    def media_uri(self) -> str:
        """The media URL as RFC 3986 spells it. Browsers also take spaces, kanji, brackets and a bare `%`."""
        scheme, host, *rest = urlsplit(re.sub("%(?![0-9A-Fa-f]{2})", "%25", self.media_url))
        return urlunsplit([scheme, quote(host, _IN_URIS + "[]"), *(quote(part, _IN_URIS) for part in rest)])


class NameRecord(NamedTuple):
    id: int
    spelling: str
    area: str | None
    outside_ids: list[str]


class EntryRecord(NamedTuple):
    """Times are seconds into the media, negative in pre-roll. An entry that an editor added has no run or score."""

    id: int
    programme: ProgrammeRecord
    media_start: float
    media_end: float
    kind: str
    key: str
    text: str
    run: int | None
    score: float | None
    approver: str
    approved_at: datetime.datetime
    bulk: bool = False
    about: NameRecord | None = None

    @property
    def start(self) -> float:
        """Where a player can go."""
        return max(0.0, self.media_start)

    @property
    def end(self) -> float:
        return max(0.0, self.media_end)

    @property
    def name(self) -> str:
        """One line for a chapter or a marker."""
        return " ".join((self.key or self.text or self.kind).split())

    @property
    def approved(self) -> str:
        return self.approved_at.astimezone(datetime.UTC).strftime("%Y-%m-%dT%H:%M:%SZ")

    def values(self) -> tuple[Any, ...]:
        """In the order of `COLUMNS`."""
        programme, about = self.programme, self.about
        return (
            self.id,
            programme.external_id,
            programme.title,
            programme.series,
            programme.date.isoformat() if programme.date else None,
            self.start,
            self.end,
            programme.clock.timecode(self.media_start),
            programme.clock.timecode(self.media_end),
            programme.rate_name,
            self.kind,
            self.key,
            self.text,
            self.run,
            None if self.score is None else round(self.score, 4),
            self.approver,
            self.approved,
            self.bulk,
            *((about.spelling, about.id, about.area, about.outside_ids) if about else (None, None, None, [])),
        )

    def fields(self) -> dict[str, Any]:
        own = {name: value for name, value in self.programme.own_fields.items() if value}
        return dict(zip(COLUMNS, self.values(), strict=True)) | ({"programme_fields": own} if own else {})


COLUMNS = (
    "id",
    "programme",
    "title",
    "series",
    "date",
    "start",
    "end",
    "start_timecode",
    "end_timecode",
    "frame_rate",
    "kind",
    "key",
    "text",
    "run",
    "score",
    "approver",
    "approved_at",
    "bulk",
    "name",
    "name_id",
    "area",
    "outside_ids",
)
