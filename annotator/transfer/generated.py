"""Tracks that a model makes from a programme's media."""

from collections.abc import Callable, Iterable
from contextlib import ExitStack
from pathlib import PurePath
from typing import IO, Any

from django.conf import settings
from django.db import transaction
from django.db.models import Count

from annotator.corpus.models import Programme, Track, TrackKind, TrackOrigin
from annotator.corpus.publishing import show_tracks
from annotator.formats.containers import MediaFacts, probe
from annotator.formats.records import Cue
from annotator.jobs.models import Job
from annotator.jobs.pacing import Pacer
from annotator.media.engine import describing, speech
from annotator.media.generation import is_lacking, model_for
from annotator.media.places import open_place
from annotator.media.services import programme_of
from annotator.projects.audit import audit
from annotator.text.languages import language_of
from annotator.text.messages import InputError
from annotator.text.progress import SILENT, Progress
from annotator.transfer.applying import add_tracks, lines_to_index, tokenise_lines
from annotator.transfer.cutting import transcript_of
from annotator.transfer.models import Import, Source
from annotator.transfer.parts import Holds
from annotator.transfer.planning import plan
from annotator.transfer.reading import Delivery
from annotator.transfer.reports import FileReport
from annotator.transfer.targets import Target, stored_targets

MOST_NAMES = 40
Maker = Callable[[Programme, IO[bytes], MediaFacts, Progress], Iterable[Cue]]


def likely_names(programme: Programme) -> list[str]:
    """Those of its own series first, then those that the project meets most."""
    entries, found = programme.project.entries.exclude(name=None), list[str]()
    for some in [entries.filter(track__programme__series=programme.series)] * bool(programme.series) + [entries]:
        counted = some.values_list("name__spelling").annotate(count=Count("pk")).order_by("-count")
        found += [name for name, _ in counted[:MOST_NAMES]]
    found += programme.project.names.filter(is_kept=True).values_list("spelling", flat=True)[:MOST_NAMES]
    return list(dict.fromkeys(found))


def _heard(programme: Programme, stream: IO[bytes], facts: MediaFacts, progress: Progress) -> Iterable[Cue]:
    speech.check_sound(facts, programme.media_name)
    whisper = speech.load_whisper(model_for(TrackKind.SPEECH), settings.CONVERTED_MODELS)
    names = likely_names(programme)
    return speech.transcribe(stream, programme.media_name, facts, whisper, names=names, progress=progress)


def _seen(programme: Programme, stream: IO[bytes], facts: MediaFacts, progress: Progress) -> Iterable[Cue]:
    describing.check_picture(facts, programme.media_name)
    if not (shots := list(programme.shots.values_list("start", "end"))):
        raise InputError("No shots have been found in this part of the programme.")
    describer = describing.Describer(model_for(TrackKind.PICTURE))
    return describing.describe(stream, programme.media_name, shots, describer, progress)


def generate(job: Job, kind: TrackKind, progress: Progress) -> dict[str, Any] | None:
    programme = programme_of(job)
    if programme is None or not programme.published or not is_lacking(programme, kind):
        return None
    make: Maker = _heard if kind == TrackKind.SPEECH else _seen
    with open_place(programme.media_original) as stream:
        cues = list(make(programme, stream, probe(stream, programme.media_name), progress))
    if cues:
        store_generated(programme, kind, cues, model_for(kind))
    return {"cues": len(cues)}


def store_generated(programme: Programme, kind: TrackKind, cues: list[Cue], model: str) -> None:
    """It counts as part of the import that brought the programme, and is deleted and restored with that."""
    project, model = programme.project, PurePath(model).name if PurePath(model).is_absolute() else model
    source = Source.objects.filter(track__in=programme.tracks.all()).order_by("track").first()
    record = source.import_record if source else project.imports.create(name=model[:200], step=Import.Step.IMPORT)
    if not (stored := stored_targets(project.pk, programme=programme)):
        return
    text, language = transcript_of(cues, kind), language_of([cue.text for cue in cues])
    target = Target(stored[0].programme, None, kind, language, text.duration, "", origin=TrackOrigin.MODEL)
    with ExitStack() as open_files:
        delivery = Delivery(record, open_files)
        target.parts.append(delivery.part(0, Holds.TEXT, "", text, digest=TrackOrigin.MODEL.value))
        changes = plan(delivery, [target], [FileReport("")])
    changes[0].details |= {"time_base": "media", "time_base_chosen": True}
    words = tokenise_lines(lines_to_index(changes))
    with transaction.atomic():
        project.lock()
        if project.programmes.filter(pk=programme.pk).exists() and is_lacking(programme, kind):
            add_tracks(record, changes, words, Pacer(), SILENT)
            Track.with_unpublished.filter(pk=changes[0].text.track_id).update(made_by=model[:300])
            show_tracks(project, [changes[0].text.track_id])
            audit(project, None, "%(model)s made a track of %(title)s", model=model, title=programme.title)
