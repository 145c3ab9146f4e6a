"""Giving a programme media, and taking it away."""

from functools import partial
from typing import Any
from uuid import UUID

from django.core.files import File
from django.db import transaction
from django.db.models.signals import post_delete
from django.dispatch import Signal, receiver
from django.urls import reverse

from annotator.accounts.models import User
from annotator.corpus.models import Programme
from annotator.corpus.publishing import details_changed
from annotator.corpus.services import follow_clock
from annotator.formats.containers import CONTENT_TYPES, MediaFacts, probe
from annotator.jobs.models import ACTIVE, Job
from annotator.jobs.services import start_job
from annotator.media import places
from annotator.media.pieces import Placed, finished_uploads, take_uploads
from annotator.projects.audit import audit
from annotator.projects.permissions import Can, require
from annotator.text.messages import InputError

# Sent with `programme` and `facts`, once its copy and its shots are there.
media_prepared = Signal()
_FILES = ("media", "media_original", "pictures")


def jobs_of(programme: Programme) -> list[Job]:
    """The latest of each kind."""
    jobs = programme.project.jobs.filter(link=_page_of(programme), parameters__place=programme.media_original)
    return list({job.kind: job for job in jobs.order_by("pk")}.values())


def _page_of(programme: Programme) -> str:
    return reverse("media:page", args=[programme.project_id, programme.pk])


@transaction.atomic
def start_media_job(kind: str, programme: Programme, *, by: User | None, is_new: bool = False) -> Job:
    """Asking twice starts one."""
    programme = Programme.with_unpublished.select_for_update().get(pk=programme.pk)
    if not programme.media_original:
        raise InputError("%(title)s has no media file.", title=programme.title)
    for job in () if is_new else jobs_of(programme):
        if job.kind == kind and job.state in ACTIVE:
            return job
    parameters = {"programme": programme.pk, "place": programme.media_original}
    return start_job(kind, programme.project, parameters, by=by, subject=programme.title, link=_page_of(programme))


def programme_of(job: Job) -> Programme | None:
    """None if it has other media by now, or is gone."""
    where = {"pk": job.parameters["programme"], "media_original": job.parameters["place"]}
    return Programme.with_unpublished.filter(**where).first()


@transaction.atomic
def attach(programme: Programme, name: str, place: str, facts: MediaFacts | None) -> None:
    """In place of its present media. The file's frame rate and start timecode count where the programme has none."""
    current = Programme.with_unpublished.select_for_update().get(pk=programme.pk)
    transaction.on_commit(partial(places.delete, *{getattr(current, each) for each in _FILES} - {place}))
    current.shots.all().delete()
    played = CONTENT_TYPES.get(facts.played_as, "") if facts else ""
    fields: dict[str, Any] = {"media": place if played else "", "media_type": played, "media_original": place}
    fields |= {"media_name": name[-300:], "media_length": facts and facts.length, "pictures": ""}
    if facts and facts.frame_rate and not current.start_timecode and current.frame_rate in ("", facts.frame_rate):
        fields |= {"frame_rate": facts.frame_rate, "start_timecode": facts.start_timecode}
    Programme.with_unpublished.filter(pk=programme.pk).update(**fields)
    programme.refresh_from_db()
    if "frame_rate" in fields:
        follow_clock(programme)
        details_changed.send(Programme, programme=programme)
    if facts:
        start_media_job("media.prepare", programme, by=None, is_new=True)


def _facts_of(file: Placed) -> MediaFacts:
    with places.open_place(file.place) as stream:
        return probe(stream, file.name)


@transaction.atomic
def _replace(programme: Programme, name: str, place: str, facts: MediaFacts | None, by: User | None) -> None:
    attach(programme, name, place, facts)
    audit(programme.project, by, "Changed the media of %(title)s", title=programme.title)


def set_media(programme: Programme, file: File | Placed | None, *, by: User | None) -> None:
    """With `None` it only removes the present media. A refused file replaces nothing."""
    require(by, Can.IMPORT, programme.project)
    name, place, facts = (file.name or "") if file else "", "", None
    if isinstance(file, Placed):
        facts, place = _facts_of(file), file.place
    elif file:
        facts, place = probe(file.file, name), places.store(file)  # type: ignore[arg-type]
    _replace(programme, name, place, facts, by)


def use_upload(programme: Programme, upload_id: UUID, *, by: User) -> None:
    """`set_media` for a file that came in pieces. It is read before any lock is taken."""
    require(by, Can.IMPORT, programme.project)
    (file,) = finished_uploads(programme.project, [upload_id], by=by)
    facts = _facts_of(file)
    with transaction.atomic():
        take_uploads(programme.project, [upload_id], by=by)
        _replace(programme, file.name, file.place, facts, by)


def snap_to_shots(programme: Programme, start: float, end: float) -> tuple[float, float]:
    """The whole shots that a passage lies in. A cut within a fifth of a second of an end is that end."""
    slack = min(0.2, (end - start) / 3)
    shots = programme.shots.filter(end__gt=start + slack, start__lt=end - slack)
    if (first := shots.first()) is None or (last := shots.last()) is None:
        raise InputError("No shots have been found in this part of the programme.")
    return first.start, last.end


@receiver(post_delete, sender=Programme)
def delete_media(instance: Programme, **_: Any) -> None:
    if held := [place for each in _FILES if (place := getattr(instance, each))]:
        transaction.on_commit(partial(places.delete, *held))
