"""Deliveries of text that the project already has: raw text to clean again, and a programme that corrects another."""

from typing import Any

from annotator import formats
from annotator.corpus.models import Programme
from annotator.formats.recleaning import clean_again
from annotator.text.messages import InputError
from annotator.text.progress import Progress
from annotator.transfer.anchors import Transcript
from annotator.transfer.identity import Target, stored_targets
from annotator.transfer.reading import Delivery, Holds, transcript_of
from annotator.transfer.reports import FileReport


def read_raw_text(delivery: Delivery, progress: Progress) -> list[Target]:
    """A programme that was made of segments or pairs had no caption file, and is passed over."""
    record, where = delivery.record, {"pk": delivery.record.subject} if delivery.record.subject else {}
    targets = [target for target in stored_targets(record.project_id, **where) if target.digest != ""]
    file_names = dict(record.project.programmes.filter(**where).values_list("pk", "file_name"))
    for at, target in enumerate(targets):
        progress.step(at, len(targets))
        delivery.reports.append(report := FileReport(target.title))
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
            text = transcript_of(clean_again(file_names.get(target.pk or 0, ""), stored), record.project.task)
            if not any(cue.text for cue in text.cues):
                raise InputError("The file holds no cues with text.")
        except InputError as error:
            report.refuse(error)
            continue
        before = {sentence.text for sentence in old.sentences or old.cues}
        for line in text.sentences or text.cues:
            if line.text not in before:
                report.show(line.start, line.text)
        target.parts.append(delivery.part(at, Holds.TEXT, target.title, text))
    return targets


def read_merged(delivery: Delivery) -> list[Target]:
    record = delivery.record
    found = {each.pk: each for each in stored_targets(record.project_id, pk__in=[record.subject, record.corrects[""]])}
    if len(found) < 2:
        raise InputError("One of the two programmes is no longer in the project.")
    source, target = found[record.subject], found[record.corrects[""]]
    programme, text = Programme.objects.get(pk=source.pk or 0), Transcript.load(source.pk or 0)
    if programme.media:
        raise InputError("%(title)s has media of its own. Remove that first.", title=programme.title)
    delivery.reports.append(report := FileReport(source.title, programme.file_name))
    for line in text.sentences or text.cues:
        report.show(line.start, line.text)
    fields: dict[str, Any] = {"digest": source.digest or "", "file_rate": programme.file_rate}
    target.parts.append(delivery.part(0, Holds.TEXT, source.path or source.name or source.title, text, **fields))
    return [target]
