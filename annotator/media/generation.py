"""When a model may make a track from a programme's media. `transfer.generated` does the work."""

from typing import Any, NamedTuple

from django.conf import settings
from django.dispatch import receiver

from annotator.accounts.models import User
from annotator.corpus.models import Programme, TrackKind
from annotator.formats.containers import MediaFacts
from annotator.jobs.models import Job, State
from annotator.media.engine.hub import is_here
from annotator.media.services import media_prepared, start_media_job
from annotator.projects.models import Task
from annotator.text.messages import InputError

JOB_KINDS = {TrackKind.SPEECH: "media.transcribe", TrackKind.PICTURE: "media.describe"}


class Offer(NamedTuple):
    kind: TrackKind
    model: str
    is_here: bool


def model_for(kind: TrackKind) -> str:
    return str(settings.SPEECH_MODEL if kind == TrackKind.SPEECH else settings.PICTURE_MODEL)


def is_lacking(programme: Programme, kind: TrackKind) -> bool:
    """A model never makes a track of a kind that the programme has."""
    is_of_use = kind == TrackKind.SPEECH or Task.DESCRIPTIONS in programme.project.tasks
    return is_of_use and not programme.tracks.filter(kind=kind, cue_count__gt=0).exists()


def offers(programme: Programme, jobs: list[Job]) -> list[Offer]:
    """Not what one of its `jobs` is at, or could be retried for."""
    may_have_sound = all((job.result or {}).get("has_sound", True) for job in jobs)
    possible = {TrackKind.SPEECH: programme.media and may_have_sound, TrackKind.PICTURE: programme.pictures}
    in_hand = {job.kind for job in jobs if job.state != State.FINISHED}
    kinds = [kind for kind in TrackKind if possible[kind] and JOB_KINDS[kind] not in in_hand]
    return [Offer(kind, model_for(kind), is_here(model_for(kind))) for kind in kinds if is_lacking(programme, kind)]


def start_generating(programme: Programme, kind: TrackKind, *, by: User | None) -> Job:
    if kind == TrackKind.PICTURE and Task.DESCRIPTIONS not in programme.project.tasks:
        raise InputError("This project is not for descriptions. Add that task in its settings.")
    if not is_lacking(programme, kind):
        raise InputError("%(title)s has such a track already, and a model replaces none.", title=programme.title)
    return start_media_job(JOB_KINDS[kind], programme, by=by)


@receiver(media_prepared)
def start_what_is_lacking(programme: Programme, facts: MediaFacts, **_: Any) -> None:
    """Only with a model that is on this machine, so that no import starts a download."""
    for kind, is_possible in ((TrackKind.SPEECH, facts.has_sound), (TrackKind.PICTURE, facts.has_picture)):
        if is_possible and settings.GENERATE_TRACKS and is_lacking(programme, kind) and is_here(model_for(kind)):
            start_media_job(JOB_KINDS[kind], programme, by=None)
