from collections.abc import Container
from itertools import chain, count

from django.db import transaction

from annotator.accounts.models import User
from annotator.corpus.models import Programme
from annotator.formats.timecodes import DAY, FrameRate
from annotator.projects.audit import audit
from annotator.projects.models import Project
from annotator.projects.permissions import Can, require
from annotator.text.messages import InputError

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
    programme.project.lock()  # so that two programmes cannot take one archive id at once
    programme.refresh_from_db(from_queryset=Programme.with_unpublished.select_for_update(no_key=True))
    for name, value in details.items():
        setattr(programme, name, value)
    if programme.frame_rate:
        programme.frame_rate = str(FrameRate.parse(programme.frame_rate))
    programme.clock.check()
    others = programme.project.programmes.exclude(pk=programme.pk)
    if programme.external_id and (holder := others.filter(external_id=programme.external_id).first()):
        raise InputError("The archive id %(id)s belongs to %(title)s.", id=programme.external_id, title=holder.title)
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


def find_programme(project: Project, name: str) -> Programme:
    """By its archive id, or else by a title that only it has."""
    for field in ("external_id", "title") if name else ():
        if found := project.programmes.filter(**{field: name})[:2]:
            if len(found) > 1:
                raise InputError("Several programmes have this title. Give the archive id.")
            return found[0]
    raise InputError("No programme has this archive id or title.")


def free_archive_id(project_id: int, wanted: str, taken: Container[str] = ()) -> str:
    """The first of `wanted`, `wanted (2)` and so on that no programme has, and that is not `taken`."""
    alike = Programme.objects.filter(project=project_id, external_id__startswith=wanted[:290])
    used = set(alike.values_list("external_id", flat=True)) if wanted else set()
    names = chain([wanted], (f"{wanted[:290]} ({number})" for number in count(2)))
    return next(name for name in names if name not in used and name not in taken)
