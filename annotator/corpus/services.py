from django.db import transaction

from annotator.accounts.models import User
from annotator.corpus.models import Programme
from annotator.formats.timecodes import FrameRate, programme_timing
from annotator.projects.audit import audit
from annotator.projects.permissions import Can, require

__all__ = ["change_programme", "set_test_programme"]

DETAILS = ["title", "external_id", "series", "date", "frame_rate", "start_timecode", "media_url"]


@transaction.atomic
def change_programme(programme: Programme, *, by: User | None, **details: object) -> Programme:
    """Change any of `DETAILS`."""
    if unknown := details.keys() - DETAILS:
        raise TypeError(f"A programme has no detail {min(unknown)!r}.")
    require(by, Can.IMPORT, programme.project)
    for name, value in details.items():
        setattr(programme, name, value)
    if programme.frame_rate:
        programme.frame_rate = str(FrameRate.parse(programme.frame_rate))
    programme_timing(programme.frame_rate, programme.start_timecode)  # refuses a timecode that the rate lacks
    programme.save(update_fields=DETAILS)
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
