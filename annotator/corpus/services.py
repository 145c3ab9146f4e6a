import re
from collections.abc import Mapping
from typing import Any

from django.db import transaction

from annotator.accounts.models import User
from annotator.corpus.locks import lock_tracks
from annotator.corpus.models import Programme, Track
from annotator.corpus.own_fields import set_fields
from annotator.corpus.publishing import details_changed, tracks_published
from annotator.formats.clock import Clock
from annotator.formats.timecodes import DAY, FrameRate
from annotator.projects.audit import audit
from annotator.projects.models import Project
from annotator.projects.permissions import Can, require
from annotator.text.messages import InputError, gettext_noop

DETAILS = ["title", "external_id", "series", "date", "frame_rate", "start_timecode", "media_url"]
MOST_NAMESAKES = 500
TRACK_DETAILS = ["language", "time_base", "time_offset"]


@transaction.atomic
def change_programme(
    programme: Programme, *, fields: Mapping[str, str] | None = None, by: User | None, **details: object
) -> Programme:
    """Change any of `DETAILS`, and of its own `fields`."""
    if unknown := details.keys() - DETAILS:
        raise TypeError(f"A programme has no detail {min(unknown)!r}.")
    require(by, Can.IMPORT, programme.project)
    programme.project.lock()  # so that two programmes cannot take one archive id at once
    lock_tracks(programme.tracks.values("pk"))
    programme.refresh_from_db()
    for name, value in details.items():
        setattr(programme, name, value)
    if programme.frame_rate:
        programme.frame_rate = str(FrameRate.parse(programme.frame_rate))
    Clock(programme.frame_rate, programme.start_timecode).check()
    others = programme.project.programmes.exclude(pk=programme.pk)
    if programme.external_id and (holder := others.filter(external_id=programme.external_id).first()):
        raise InputError("The archive id %(id)s belongs to %(title)s.", id=programme.external_id, title=holder.title)
    programme.save(update_fields=DETAILS)
    set_fields(programme.pk, fields or {})
    if details.keys() & {"frame_rate", "start_timecode"}:
        follow_clock(programme)
    details_changed.send(Programme, programme=programme)
    audit(programme.project, by, "Changed the details of %(title)s", title=programme.title)
    return programme


def follow_clock(programme: Programme) -> None:
    """Work out again what each track's times count, unless a person has said."""
    for track in programme.tracks.filter(time_base_chosen=False):
        starts = track.cues.exclude(start=None).values_list("start", flat=True)
        track.time_base = track.clock.likely_base(list(starts))  # type: ignore[arg-type]
        track.save(update_fields=["time_base"])


@transaction.atomic
def change_track(
    track: Track,
    *,
    language: str | None = None,
    time_base: str | None = None,
    time_offset: float | None = None,
    by: User | None,
) -> Track:
    """What is left out stays."""
    require(by, Can.IMPORT, track.project)
    lock_tracks([track.pk])
    track.refresh_from_db()
    if time_offset is not None and not abs(time_offset) <= DAY:
        raise InputError("An offset is at most 24 hours.")
    if language is not None and not re.fullmatch(r"[a-z]{2,3}(-[A-Za-z0-9]{2,8}){0,2}", language):
        raise InputError("Give the language as a code, such as ja or en.")
    if time_offset is not None:
        track.time_offset = time_offset
    if time_base is not None:
        track.time_base, track.time_base_chosen = time_base, True
    earlier, track.language = track.language, language or track.language
    track.save(update_fields=[*TRACK_DETAILS, "time_base_chosen"])
    if track.language != earlier:
        tracks_published.send(Track, project=track.project, track_ids=[track.pk])
    details_changed.send(Programme, programme=track.programme)
    audit(track.project, by, "Changed the details of %(title)s", title=track.programme.title)
    return track


@transaction.atomic
def set_test_programme(programme: Programme, is_test: bool, *, by: User | None) -> None:
    """Set a programme aside, so that no later run trains on it, or give it back."""
    require(by, Can.TRAIN, programme.project)
    programme.is_test = is_test
    programme.save(update_fields=["is_test"])
    if is_test:
        audit(programme.project, by, "Set %(title)s aside for testing", title=programme.title)
    else:
        audit(programme.project, by, "Gave %(title)s back to training", title=programme.title)


class Namesakes(InputError):
    def __init__(self, programmes: list[Programme]) -> None:
        super().__init__(gettext_noop("Several programmes have this title. Give the archive id."))
        self.programmes = programmes


def find_programme(project: Project, name: str) -> Programme:
    """By its archive id, or else by a title that only it has, or else as `#` and its id."""
    ways: list[dict[str, Any]] = [{"external_id": name}, {"title": name}] if name else []
    for where in [*ways, {"pk": name[1:]}] if re.fullmatch("#[0-9]{1,18}", name) else ways:
        if found := list(project.programmes.filter(**where)[:MOST_NAMESAKES]):
            if len(found) > 1:
                raise Namesakes(found)
            return found[0]
    raise InputError("No programme has this archive id or title.")
