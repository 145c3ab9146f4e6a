"""The programmes and tracks that an import adds or touches."""

from dataclasses import dataclass, field
from typing import Any

from annotator.corpus.models import NO_TEXT, Track, TrackKind, TrackOrigin
from annotator.transfer.parts import Holds, Part


@dataclass(slots=True, eq=False)
class TargetProgramme:
    """It has no `pk` until it is stored. Its rate and start timecode are those that it will have after the import."""

    pk: int | None
    archive_id: str
    title: str
    frame_rate: str = ""
    start_timecode: str = ""
    media_name: str = ""
    media_length: float | None = None
    media: Part | None = None  # that it is given
    # The first is given the programme's own details.
    tracks: list["Target"] = field(default_factory=list)

    def track(self, kind: TrackKind, language: str) -> "Target | None":
        return next((each for each in self.written if (each.kind, each.language) == (kind, language)), None)

    @property
    def written(self) -> list["Target"]:
        """No file replaces the text of a model, nor the empty track of media that came alone."""
        return [each for each in self.tracks if each.origin != TrackOrigin.MODEL and each.language != NO_TEXT]

    def track_for(self, kind: TrackKind) -> "Target | None":
        """The one that labels of this kind go to."""
        others = (each for each in self.tracks if each.kind == kind and each.language != NO_TEXT)
        return self.track(kind, kind.task.language) or next(others, None)


@dataclass(slots=True, eq=False)
class Target:
    """A track, with no `pk` if it is new. `name`, `path` and `digest` are as in `Source`, or None if it has none."""

    programme: TargetProgramme
    pk: int | None
    kind: str
    language: str
    duration: float | None
    name: str | None
    path: str | None = ""
    digest: str | None = ""
    origin: str = TrackOrigin.FILE
    parts: list[Part] = field(default_factory=list)
    brought_by: int | None = None  # the file that holds its whole text, changed or not

    def __post_init__(self) -> None:
        self.programme.tracks.append(self)

    @property
    def is_first(self) -> bool:
        return self is self.programme.tracks[0]

    def parts_with(self, holds: Holds) -> list[Part]:
        return [part for part in self.parts if part.holds == holds]


_PROGRAMME = [f"programme__{name}" for name in ("id", "external_id", "title", "frame_rate", "start_timecode")]
_PROGRAMME += ["programme__media_name", "programme__media_length"]
_TRACK = ["pk", "kind", "language", "duration", "source__name", "source__path", "source__digest", "origin"]


def stored_targets(project_id: int, **where: Any) -> list[Target]:
    programmes: dict[int, TargetProgramme] = {}
    return [
        Target(programmes.setdefault(row[0], TargetProgramme(*row[: len(_PROGRAMME)])), *row[len(_PROGRAMME) :])
        for row in Track.objects.filter(project=project_id, **where).values_list(*_PROGRAMME, *_TRACK)
    ]
