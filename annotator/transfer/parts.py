"""What one file of an import says about one programme."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from annotator.corpus.models import TrackKind, TrackOrigin
from annotator.formats.containers import MediaFacts


class Holds(Enum):
    TEXT = auto()  # a `Transcript`: a whole track
    CAPTIONS = auto()  # `Caption`s of one video, or of none
    SEGMENTS = auto()
    MARKS = auto()
    DETAILS = auto()  # one `ManifestRow`
    ACTIONS = auto()
    MEDIA = auto()  # `Footage`


SINGLE = (Holds.DETAILS, Holds.MEDIA)


@dataclass(slots=True, eq=False)
class Part:
    """What one file says about one programme. `Delivery.content` gives it, and `size` counts its rows."""

    file: int
    holds: Holds
    name: str
    size: int
    line: int | None
    offset: int
    # Of a text: its bytes, what its timecodes were counted at, and whether it is the whole of its file.
    digest: str = ""
    file_rate: str = ""
    is_whole_file: bool = False
    duration: float | None = None
    # Of the track that it would begin.
    kind: TrackKind = TrackKind.SPEECH
    language: str = "ja"
    # A segment that names no programme is one of its own, so that no fold or scan runs into unrelated text.
    stands_alone: bool = False
    # A text that goes wherever its file's first text or its media goes: a translation, or the captions inside media.
    is_extra: bool = False
    origin: TrackOrigin = TrackOrigin.FILE


class Footage(NamedTuple):
    place: str
    facts: MediaFacts
