"""Importing what is known about programmes: a manifest, and ActivityNet's action labels."""

from collections import defaultdict

from annotator.corpus.models import Cue, Programme
from annotator.formats.activitynet import action_at, video_key
from annotator.formats.records import ActionSpan, ManifestRow
from annotator.text.messages import InputError, Message
from annotator.transfer.batches import in_batches
from annotator.transfer.intake import SAMPLE_ROWS, FileImport, Stage
from annotator.transfer.uploads import stem


def import_manifest(work: FileImport, rows: list[ManifestRow]) -> None:
    """An empty cell leaves a programme's detail as it is."""
    for row in rows[:SAMPLE_ROWS]:
        work.show(None, row.file or row.external_id, " · ".join(map(str, _details(row).values())))
    if work.stage == Stage.ADD:
        work.has_changes = True
        return
    matched = 0
    for batch in in_batches(rows, 100):
        found = work.find({name for row in batch for name in (row.external_id, row.file) if name})
        targets = {}
        for row in batch:
            if match := found.get(row.external_id) or found.get(row.file):
                targets[match[0]] = _details(row)
            elif {row.external_id, row.file, stem(row.file)} & work.session.previewed:
                work.counts["updated"] += 1
            else:
                name = row.file or row.external_id
                work.note(
                    Message("There is no programme %(name)s, so its rows were left out.", {"name": name}), row.line
                )
                work.counts["left_out"] += 1
                continue
            matched += 1
        with work.changing(targets):
            for programme, details in targets.items():
                differing = Programme.with_unpublished.filter(pk=programme.pk).exclude(**details)
                if details:
                    work.counts["updated"] += differing.update(**details)
                stored = Programme.with_unpublished.get(pk=programme.pk)
                stored.clock.check()
                if not stored.time_base_chosen:
                    stored.time_base = stored.clock.likely_base([cue.start or 0 for cue in stored.cues.all()])
                    stored.save(update_fields=["time_base"])
    if not matched:
        raise _nothing_fits(work)


def _details(row: ManifestRow) -> dict[str, object]:
    details = {
        "external_id": row.external_id,
        "title": row.title,
        "series": row.series,
        "date": row.date,
        "frame_rate": str(row.rate or ""),
        "start_timecode": row.start_timecode,
        "media_url": row.media_url,
    }
    return {name: value for name, value in details.items() if value}


def import_actions(work: FileImport, actions: dict[str, list[ActionSpan]]) -> None:
    """The label files cover many more videos than any project, so those that it lacks are passed over."""
    for video, spans in list(actions.items())[:SAMPLE_ROWS]:
        work.show(None, video, " · ".join(dict.fromkeys(span.label for span in spans)))
    if work.stage == Stage.ADD:
        work.has_changes = True
        return
    names = [name for video in actions for name in (video, f"v_{video}")]
    programmes = {
        found[0]: actions[video_key(name)] for name, found in work.find(names).items() if video_key(name) in actions
    }
    coming = len(work.session.previewed.intersection(names))
    if not programmes and not coming:
        raise _nothing_fits(work)
    work.counts["updated"] += coming
    for batch in in_batches(list(programmes), 200):
        spans_of = {programme.pk: programmes[programme] for programme in batch}
        by_action, updated = defaultdict(list), set()
        cues = Cue.objects.filter(programme__in=spans_of).values_list("pk", "programme", "start", "end", "action")
        for pk, programme_id, start, end, before in cues:
            if (action := action_at(spans_of[programme_id], start or 0, end or 0)) not in ("", before):
                by_action[action].append(pk)
                updated.add(programme_id)
        work.counts["updated"] += len(updated)
        if work.stage != Stage.PREVIEW and updated:
            with work.changing(batch):
                for action, pks in by_action.items():
                    Cue.objects.filter(pk__in=pks).update(action=action)


def _nothing_fits(work: FileImport) -> InputError:
    return InputError(
        "No row fits a programme of this project. Import the caption files first, or together with it.",
        file=work.file.name,
    )
