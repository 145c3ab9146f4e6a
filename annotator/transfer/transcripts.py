"""Importing caption files and tables of cues. Each is a whole programme, so it replaces an earlier version."""

import hashlib
from itertools import count

from annotator.corpus.models import Programme
from annotator.corpus.storing import CueRow
from annotator.formats.records import Cue, ManifestRow
from annotator.projects.models import Task
from annotator.text.messages import InputError, Message
from annotator.text.sentences import join_cues
from annotator.transfer.anchors import Transcript
from annotator.transfer.corrections import same_programme
from annotator.transfer.intake import SAMPLE_ROWS, FileImport, Known, NewProgramme, Stage
from annotator.transfer.models import Source
from annotator.transfer.uploads import base_name, stem


def import_cues(work: FileImport, programmes: dict[str, list[Cue]], manifest: ManifestRow | None) -> None:
    transcripts = {name: _transcript(work, cues) for name, cues in programmes.items()}
    if not any(cue.text for transcript in transcripts.values() for cue in transcript.cues):
        raise InputError("The file holds no cues with text.", file=work.file.name)
    new = []
    for given_name, transcript in transcripts.items():
        # Sheets are all called Sheet1 or the like, so their file's name goes first.
        name = stem(given_name or work.file.name)
        if given_name and work.report.format == "xlsx" and given_name.lower().startswith(("sheet", "シート")):
            name = f"{stem(work.file.name)} {given_name}"
        archive_id = manifest.external_id if manifest and not given_name else ""
        digest = hashlib.sha256(f"{work.file.digest} {given_name}".encode()).hexdigest()
        if not transcript.cues or _is_duplicate(work, digest, archive_id):
            continue
        namesakes = [
            each for found in work.find([archive_id, name] if archive_id else [name]).values() for each in found
        ]
        if earlier := _earlier_version(work, namesakes, transcript, name, archive_id):
            if work.may_change(earlier):
                _correct(work, earlier, transcript, name, digest)
        elif work.stage != Stage.CHANGE:
            if namesakes and not archive_id:
                work.note(
                    Message("A programme named %(name)s has quite different text, so this one is new.", {"name": name})
                )
                archive_id = next(free for number in count(2) if not work.find([free := f"{name} ({number})"]))
            new.append(NewProgramme(name, archive_id or name, transcript, digest))
    work.add(new)


def _transcript(work: FileImport, cues: list[Cue]) -> Transcript:
    """Cues of sounds alone stay in a transcript, with their raw text, but there is nothing in them to describe."""
    describing = work.project.task == Task.DESCRIPTIONS
    kept = [cue for cue in cues if cue.text or (cue.raw and not describing)]
    if left_out := len(cues) - len(kept):
        work.note(Message("Cues with no words were left out: %(count)s.", {"count": left_out}))
    sentences = [] if describing else join_cues(kept)
    for shown in (sentences or kept)[:SAMPLE_ROWS]:
        work.show(shown.start, shown.text)
    return Transcript([CueRow.of(cue) for cue in kept], sentences)


def _is_duplicate(work: FileImport, digest: str, archive_id: str) -> bool:
    """The same bytes are the same programme, unless a manifest gives them another archive id, as for a repeat."""
    if digest in work.session.previewed and not archive_id:
        return True
    sources = Source.objects.filter(digest=digest).values_list("programme", "name")
    names = dict(sources)
    for twin in work.known(names).values():
        if not archive_id or twin.external_id in (archive_id, names[twin.pk]):
            work.session.programmes.add(twin.pk)
            if twin.pk not in work.own:
                work.note(Message("The same file is already there, as %(title)s.", {"title": twin.title}))
            return True
    return False


def _earlier_version(
    work: FileImport, namesakes: list[Known], transcript: Transcript, name: str, archive_id: str
) -> Known | None:
    published = [programme for programme in namesakes if programme.published]
    for programme in published:
        if archive_id and programme.external_id == archive_id:
            return programme
    for programme in published:
        may_be_it = not archive_id or programme.external_id == name
        if may_be_it and same_programme(Transcript.load(programme.pk), transcript, work.project.language):
            return programme
    return None


def _correct(work: FileImport, programme: Known, transcript: Transcript, name: str, digest: str) -> None:
    with work.changing([programme]):
        old = Transcript.load(programme.pk)
        # A caption file has no ids or action labels, and does not take away those that other files gave.
        given = {cue.text: cue for cue in old.cues if cue.external_id or cue.action}
        transcript.cues = [
            cue._replace(external_id=before.external_id, action=before.action)
            if (before := given.pop(cue.text, None))
            else cue
            for cue in transcript.cues
        ]
        work.correct(programme, old, transcript)
        work.session.programmes.add(programme.pk)
        Source.objects.filter(programme=programme.pk).update(name=name, digest=digest)
        Programme.objects.filter(pk=programme.pk).update(file_name=base_name(work.file.name)[-300:])
