"""Which captions a run learnt from, and what it made of those that it did not. These are files in its folder."""

import json
import zipfile
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from itertools import chain
from pathlib import Path

from django.core.files.storage import default_storage
from more_itertools import chunked

from annotator.corpus.models import Cue
from annotator.runs import archives
from annotator.runs.fingerprints import fingerprint_of
from annotator.runs.models import Run
from annotator.text.messages import InputError

HELD_OUT = "heldout.jsonl"
TRAINED_ON = "trained-on.json"
LEARNT = "learnt.txt"
MOST_BYTES = 256 * 2**20


@dataclass(frozen=True)
class HeldOut:
    """In an uploaded run, `cue_id` is None and `programme_id` only groups captions: both are another project's."""

    cue_id: int | None
    programme_id: int
    caption: str
    action: str
    reference: list[str]
    rewrite: list[str]
    confidence: float


def write_held_out(folder: Path, rows: Iterable[HeldOut]) -> None:
    (folder / HELD_OUT).write_text("".join(json.dumps(asdict(row)) + "\n" for row in rows), encoding="utf-8")


def write_trained_on(folder: Path, cue_ids: Iterable[int]) -> None:
    (folder / TRAINED_ON).write_text(json.dumps(sorted(cue_ids)), encoding="utf-8")


def write_learnt(folder: Path, captions: Iterable[str]) -> set[str]:
    fingerprints = set(map(fingerprint_of, captions))
    (folder / LEARNT).write_text("\n".join(sorted(fingerprints)), encoding="utf-8")
    return fingerprints


def read_learnt(run: Run) -> set[str]:
    """The fingerprints of every caption that it learnt from. A run of version 0.1 tells only its own cues."""
    if (stored := _member(run, LEARNT, missing=b"")) or run.is_uploaded:
        return set(stored.decode(errors="replace").split())
    texts = (
        Cue.objects.filter(pk__in=some).values_list("text", flat=True) for some in chunked(read_trained_on(run), 2000)
    )
    return set(map(fingerprint_of, chain.from_iterable(texts)))


def read_held_out(run: Run) -> list[HeldOut]:
    """The test programmes' captions if the project had any when the run was trained, else its development split."""
    rows = _parse(_member(run, HELD_OUT))
    return [replace(row, cue_id=None) for row in rows] if run.is_uploaded else rows


def read_trained_on(run: Run) -> set[int]:
    """The ids of this project's cues that the run learnt from."""
    return set() if run.is_uploaded else set(json.loads(_member(run, TRAINED_ON)))


def check_held_out(folder: Path) -> None:
    """Raise an `InputError` unless an uploaded folder's file is one that pages can show."""
    path = folder / HELD_OUT
    if not path.is_file() or path.stat().st_size > MOST_BYTES:
        raise InputError("The run's file of held-out captions is damaged.")
    _parse(path.read_bytes())


def _parse(data: bytes) -> list[HeldOut]:
    try:
        rows = [HeldOut(**json.loads(line)) for line in data.splitlines()]
        if all(map(_is_well_formed, rows)):
            return rows
    except (TypeError, ValueError, RecursionError):
        pass
    raise InputError("The run's file of held-out captions is damaged.")


def _is_well_formed(row: HeldOut) -> bool:
    if not (isinstance(row.reference, list) and isinstance(row.rewrite, list) and isinstance(row.programme_id, int)):
        return False
    texts = [row.caption, row.action, *row.reference, *row.rewrite]
    return 0 <= row.confidence <= 1 and all(isinstance(text, str) for text in texts)


def _member(run: Run, name: str, missing: bytes | None = None) -> bytes:
    """Read from the archive itself, so that a page need not wait for the weights to be unpacked."""
    try:
        with default_storage.open(archives.archive_name(run)) as file, zipfile.ZipFile(file) as archive:
            return archive.read(name) if missing is None or name in archive.namelist() else missing
    except (*archives.UNREADABLE, FileNotFoundError, KeyError):
        raise InputError(
            "The model of run %(number)s is missing or damaged. Restore it from a backup, or train again.",
            number=run.number,
        ) from None
