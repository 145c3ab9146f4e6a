"""Importing captions, with or without descriptions. A file may hold only some of a video's, so it takes none away."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial

from django.db import connection

from annotator.corpus.storing import CueRow
from annotator.formats.records import Pair
from annotator.labelling.models import Description
from annotator.text.messages import InputError, Message
from annotator.transfer.anchors import Transcript, is_rewording, load_transcripts
from annotator.transfer.batches import in_batches
from annotator.transfer.intake import SAMPLE_ROWS, FileImport, Known, NewProgramme, Stage
from annotator.transfer.uploads import stem

# Captions that name no video are kept in programmes of this many, which have no archive id.
LOOSE_CAPTIONS = 500


def import_pairs(work: FileImport, pairs: list[Pair]) -> None:
    by_video: dict[str, list[Pair]] = defaultdict(list)
    for pair in pairs:
        if pair.caption.strip():
            by_video[pair.video or ""].append(pair)
        else:
            work.note(Message("The caption %(id)s is empty, and was left out.", {"id": pair.id}), pair.line)
    if not by_video:
        raise InputError("The file holds no cues with text.", file=work.file.name)
    for pair in pairs[:SAMPLE_ROWS]:
        work.show(pair.start, pair.caption, "" if pair.sentences is None else "\n".join(pair.sentences) or "None")
    groups = {video: _without_repeats(work, group) for video, group in by_video.items()}
    existing, loose = _place_loose(work, groups.pop("", []))
    for video, (programme, *_) in work.find(groups).items():
        existing[programme] += groups.pop(video)

    if work.stage != Stage.CHANGE:
        named: list[tuple[str, str, Sequence[Pair]]] = [(video, video, group) for video, group in groups.items()]
        named += [
            (f"{stem(work.file.name)} {group[0].id}"[:300], "", group) for group in in_batches(loose, LOOSE_CAPTIONS)
        ]
        new = [
            NewProgramme(name, video, Transcript([_row(pair) for pair in group], [])) for name, video, group in named
        ]
        work.add(new)
        work.label(
            [
                make
                for programme, (_, _, group) in zip(new, named, strict=True)
                for make in _descriptions(programme.transcript, range(len(group)), group)
            ]
        )
    for batch in in_batches([programme for programme in existing if work.may_change(programme)], 20):
        with work.changing(batch):
            stored, makers = load_transcripts([programme.pk for programme in batch]), []
            for programme in batch:
                cues, places = _merged(stored[programme.pk].cues, existing[programme])
                transcript = work.correct(programme, stored[programme.pk], Transcript(cues, []))
                makers += _descriptions(transcript, places, existing[programme])
            work.label(makers, batch)


def _row(pair: Pair) -> CueRow:
    text = " ".join(pair.caption.split())
    return CueRow(pair.start, pair.end, text, "" if text == pair.caption else pair.caption, pair.id, pair.action or "")


def _without_repeats(work: FileImport, pairs: list[Pair]) -> list[Pair]:
    by_id: dict[str, Pair] = {}
    for pair in pairs:
        first = by_id.setdefault(pair.id, pair)
        if first is not pair and first != pair:
            raise InputError("The id %(id)s is used twice.", id=pair.id, file=work.file.name, line=pair.line)
    return list(by_id.values())


def _place_loose(work: FileImport, pairs: list[Pair]) -> tuple[dict[Known, list[Pair]], list[Pair]]:
    """Find captions with no video by their id. The text must be the same, or a correction in the same file."""
    existing: dict[Known, list[Pair]] = defaultdict(list)
    new = []
    for batch in in_batches(pairs):
        found = defaultdict(list)
        with connection.cursor() as cursor:  # The ORM takes longer to write so long a list than the database to answer.
            places = ",".join(["%s"] * len(batch))
            query = f"SELECT external_id, programme_id, text FROM corpus_cue WHERE external_id IN ({places})"
            cursor.execute(query, [pair.id for pair in batch])
            for name, programme_id, text in cursor.fetchall():
                found[name].append((programme_id, text))
        known = work.known({programme_id for matches in found.values() for programme_id, _ in matches})
        new += [pair for pair in batch if pair.id not in found]
        for pair in (pair for pair in batch if pair.id in found):
            matches = [(known[pk], text) for pk, text in found[pair.id] if pk in known]
            same = [programme for programme, text in matches if text == _row(pair).text] or [
                programme
                for programme, text in matches
                if not programme.external_id
                and programme.title.startswith(f"{stem(work.file.name)} ")
                and is_rewording(text, pair.caption)
            ]
            (existing[same[0]] if same else new).append(pair)
    return existing, sorted(new, key=lambda pair: pair.line or 0)


def _merged(stored: list[CueRow], pairs: list[Pair]) -> tuple[list[CueRow], list[int]]:
    """A programme's cues with these pairs among them, and where each pair stands."""
    cues, places = list(stored), []
    by_id = {cue.external_id: at for at, cue in enumerate(cues)}
    by_text = {(cue.text, cue.start): at for at, cue in enumerate(cues)}
    for pair in pairs:
        row = _row(pair)
        at = by_id.get(pair.id, by_text.get((row.text, row.start)))
        if at is None:
            at = len(cues)
            cues.append(row)
        else:
            old = cues[at]
            wording = old if old.text == row.text else row
            start, end = (old.start, old.end) if row.start is None else (row.start, row.end)
            cues[at] = CueRow(start, end, wording.text, wording.raw, old.external_id, row.action or old.action)
        places.append(at)
    if len(cues) == len(stored) or any(cue.start is None for cue in cues):
        return cues, places
    order = sorted(range(len(cues)), key=lambda at: cues[at].start or 0)
    position = {at: place for place, at in enumerate(order)}
    return [cues[at] for at in order], [position[at] for at in places]


def _descriptions(
    transcript: Transcript, places: Sequence[int], pairs: Sequence[Pair]
) -> list[Callable[[], Description]]:
    return [
        partial(_description, transcript, at, pair)
        for at, pair in zip(places, pairs, strict=True)
        if pair.sentences is not None
    ]


def _description(transcript: Transcript, at: int, pair: Pair) -> Description:
    sentences = [" ".join(sentence.split()) for sentence in pair.sentences or () if sentence.strip()]
    return Description(
        programme_id=transcript.programme_id, cue_id=transcript.ids[at], sentences=sentences, external_id=pair.id
    )
