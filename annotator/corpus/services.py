from django.db import transaction

from annotator.accounts.models import User
from annotator.corpus.models import Programme
from annotator.formats.timecodes import DAY, FrameRate
from annotator.projects.audit import audit
from annotator.projects.permissions import Can, require
from annotator.text.messages import InputError

__all__ = ["change_programme", "set_test_programme"]

DETAILS = [
    "title",
    "external_id",
    "series",
    "date",
    "frame_rate",
    "start_timecode",
    "time_base",
    "time_offset",
    "media_url",
]


@transaction.atomic
def change_programme(programme: Programme, *, by: User | None, **details: object) -> Programme:
    """Change any of `DETAILS`."""
    if unknown := details.keys() - DETAILS:
        raise TypeError(f"A programme has no detail {min(unknown)!r}.")
    require(by, Can.IMPORT, programme.project)
    programme.refresh_from_db(from_queryset=Programme.with_unpublished.select_for_update(no_key=True))
    for name, value in details.items():
        setattr(programme, name, value)
    if programme.frame_rate:
        programme.frame_rate = str(FrameRate.parse(programme.frame_rate))
    programme.clock.check()
    programme.time_offset = programme.time_offset or 0.0
    if not abs(programme.time_offset) <= DAY:
        raise InputError("An offset is at most 24 hours.")
    programme.time_base_chosen |= "time_base" in details
    if not programme.time_base_chosen:
        starts = programme.cues.exclude(start=None).values_list("start", flat=True)
        programme.time_base = programme.clock.likely_base(list(starts))  # type: ignore[arg-type]
    programme.save(update_fields=[*DETAILS, "time_base_chosen"])
    audit(programme.project, by, "Changed the details of %(title)s", title=programme.title)
    return programme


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
