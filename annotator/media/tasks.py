from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.core.files import File
from django.db import transaction
from django.utils.translation import gettext_lazy as _

from annotator.corpus.models import Programme
from annotator.corpus.rows import insert_rows
from annotator.formats.containers import CONTENT_TYPES, probe
from annotator.jobs.kinds import WorkerQueue, job_kind
from annotator.jobs.models import Job
from annotator.media import places
from annotator.media.engine.preparing import FoundShot, prepare
from annotator.media.models import Shot
from annotator.media.services import media_prepared, programme_of
from annotator.projects.permissions import Can
from annotator.text.progress import Progress


def _stored(path: Path) -> str:
    if not path.exists() or not path.stat().st_size:
        return ""
    with path.open("rb") as file:
        return places.store(File(file), path.suffix)


@job_kind("media.prepare", title=_("Preparing the media"), queue=WorkerQueue.LONG, needs=Can.IMPORT)
def prepare_media(job: Job, progress: Progress) -> dict[str, Any] | None:
    if (programme := programme_of(job)) is None:
        return None
    original, name = programme.media_original, programme.media_name
    with TemporaryDirectory() as folder, places.open_place(original) as stream:
        facts, copy, thumbnails = probe(stream, name), Path(folder, "copy.mp4"), Path(folder, "thumbnails")
        with thumbnails.open("wb") as file:
            shots = prepare(stream, name, facts, file, None if facts.played_as else copy, progress)
        made = {"media": _stored(copy) or original, "pictures": _stored(thumbnails)}
    length = shots[-1].end if shots else facts.length
    with transaction.atomic():
        held = Programme.with_unpublished.select_for_update().filter(pk=programme.pk, media_original=original)
        earlier = held.values_list(*made).first()
        transaction.on_commit(partial(places.delete, *set(earlier or made.values()) - {original}))
        if earlier:
            held.update(**made, media_type=CONTENT_TYPES[facts.played_as or ".mp4"], media_length=length)
            programme.shots.all().delete()
            insert_rows(Shot, FoundShot._fields, shots, programme=programme)
            media_prepared.send(Programme, programme=programme, facts=facts)
    return {"shots": len(shots), "has_sound": facts.has_sound}
