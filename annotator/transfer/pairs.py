"""Captions among a programme's cues. A file may hold only some of a video's, so it takes none away."""

from collections.abc import Sequence

from annotator.corpus.storing import CueRow
from annotator.formats.records import Pair
from annotator.labelling.describing import Links
from annotator.transfer.alignment import follow_links

# With its action sentences, or None if it is still to be described, and their links if the file has them.
Caption = tuple[CueRow, list[str] | None, Links | None]


def caption_of(pair: Pair) -> Caption:
    text = " ".join(pair.caption.split())
    row = CueRow(pair.start, pair.end, text, "" if text == pair.caption else pair.caption, pair.id, pair.action or "")
    if pair.sentences is None:
        return row, None, None
    kept = [at for at, sentence in enumerate(pair.sentences) if sentence.strip()]
    links = follow_links(pair.caption, text, [pair.links[at] for at in kept]) if pair.links else None
    return row, [" ".join(pair.sentences[at].split()) for at in kept], links


def with_captions(stored: list[CueRow], rows: Sequence[CueRow]) -> tuple[list[CueRow], list[int]]:
    """A programme's cues with these among them, and where each of these stands."""
    cues, places = list(stored), []
    by_id = {cue.external_id: at for at, cue in enumerate(cues)}
    by_text = {(cue.text, cue.start): at for at, cue in enumerate(cues)}
    for row in rows:
        at = by_id.get(row.external_id, by_text.get((row.text, row.start)))
        if at is None:
            at = by_id[row.external_id] = len(cues)
            cues.append(row)
        else:
            old = cues[at]
            start, end = (old.start, old.end) if row.start is None else (row.start, row.end)
            wording = old if old.text == row.text else row
            cues[at] = wording._replace(
                start=start, end=end, external_id=old.external_id, action=row.action or old.action
            )
        places.append(at)
    if len(cues) == len(stored) or any(cue.start is None for cue in cues):
        return cues, places
    order = sorted(range(len(cues)), key=lambda at: cues[at].start or 0)
    position = {at: place for place, at in enumerate(order)}
    return [cues[at] for at in order], [position[at] for at in places]
