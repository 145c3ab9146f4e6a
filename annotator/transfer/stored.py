"""Deliveries of text that the project already has: to clean again, to correct another programme, or edited."""

from typing import Any

from annotator import formats
from annotator.corpus.models import NO_TEXT, Track, TrackKind, TrackOrigin
from annotator.formats.recleaning import clean_again
from annotator.text.messages import InputError, Message
from annotator.text.progress import Progress
from annotator.transfer.anchors import Transcript
from annotator.transfer.cutting import transcript_of
from annotator.transfer.parts import Holds
from annotator.transfer.reading import Delivery
from annotator.transfer.reports import FileReport
from annotator.transfer.targets import Target, stored_targets


def read_raw_text(delivery: Delivery, progress: Progress) -> list[Target]:
    """A track that was made of segments or pairs had no caption file, and is passed over."""
    record, where = delivery.record, {"programme": delivery.record.subject} if delivery.record.subject else {}
    targets = [target for target in stored_targets(record.project_id, **where) if target.digest != ""]
    targets = [target for target in targets if target.origin != TrackOrigin.MODEL and target.language != NO_TEXT]
    file_names = dict(record.project.tracks.filter(**where).values_list("pk", "file_name"))
    for at, target in enumerate(targets):
        progress.step(at, len(targets))
        delivery.reports.append(report := FileReport(target.programme.title))
        old = Transcript.load(target.pk or 0)
        stored = [
            formats.Cue(
                cue.start or 0,
                cue.end or 0,
                cue.text,
                cue.raw,
                cue.speaker,
                narration=cue.narration,
                readings=cue.readings,
            )
            for cue in old.cues
        ]
        try:
            text = transcript_of(clean_again(file_names.get(target.pk or 0, ""), stored), target.kind)
            if not any(cue.text for cue in text.cues):
                raise InputError("The file holds no cues with text.")
        except InputError as error:
            report.refuse(error)
            continue
        before = {sentence.text for sentence in old.sentences or old.cues}
        for line in text.sentences or text.cues:
            if line.text not in before:
                report.show(line.start, line.text)
        target.parts.append(delivery.part(at, Holds.TEXT, target.programme.title, text))
    return targets


def read_merged(delivery: Delivery) -> list[Target]:
    record = delivery.record
    sources = stored_targets(record.project_id, pk=record.subject)
    targets = stored_targets(record.project_id, programme=record.corrects[""])
    if not sources or not targets:
        raise InputError("One of the two programmes is no longer in the project.")
    source, title = sources[0], sources[0].programme.title
    if (target := targets[0].programme.track(TrackKind(source.kind), source.language)) is None:
        raise InputError(
            "%(title)s has no track of this kind and language. Bring the file to its own Correct the text tab.",
            title=targets[0].programme.title,
        )
    track, text = Track.objects.get(pk=record.subject or 0), Transcript.load(record.subject or 0)
    if track.programme.media_original and track.programme.tracks.count() == 1:
        raise InputError("%(title)s has media of its own. Remove that first.", title=title)
    delivery.reports.append(report := FileReport(title, track.file_name))
    for line in text.sentences or text.cues:
        report.show(line.start, line.text)
    fields: dict[str, Any] = {"digest": source.digest or "", "file_rate": track.file_rate}
    target.parts.append(delivery.part(0, Holds.TEXT, source.path or source.name or title, text, **fields))
    return [target]


def read_edited(delivery: Delivery) -> list[Target]:
    """A cue that is emptied goes. An edit of a cue that has changed since is refused, and stays in the report."""
    record = delivery.record
    if not (targets := stored_targets(record.project_id, pk=record.subject)):
        raise InputError("These programmes are no longer in the project.")
    old, title = Transcript.load(record.subject or 0), targets[0].programme.title
    delivery.reports.append(report := FileReport(title))
    texts = {str(pk): cue.text for pk, cue in zip(old.ids, old.cues, strict=True)}
    for pk, (before, after) in record.edits.items():
        if texts.get(pk) == before:
            texts[pk] = after
            report.show(None, after, before)
        elif after not in texts.values():
            why = Message("Someone changed this line meanwhile, so it was not replaced by “%(text)s”.", {"text": after})
            report.leave_out(why, None)
    lines = zip(old.cues, texts.values(), strict=True)
    cues = [formats.Cue(cue.start or 0, cue.end or 0, text, cue.raw) for cue, text in lines if text]
    if not cues:
        raise InputError("Leave at least one line.")
    targets[0].parts.append(delivery.part(0, Holds.TEXT, title, transcript_of(cues, targets[0].kind)))
    return targets
