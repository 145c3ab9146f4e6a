"""Fully marked programmes from a table of marks and a folder of caption files."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from annotator.formats.archives import is_litter
from annotator.formats.reading import SUFFIXES, read_cues
from annotator.formats.records import MarkRow
from annotator.text.messages import InputError
from annotator.text.progress import Progress
from annotator.text.sentences import JoinedSentence, join_cues
from classifier.engine.keys import spelling_in
from classifier.engine.marked import Marked, PassageLabel
from classifier.engine.words import normalise

_LABELS = {"positive": True, "negative": False, "unsure": None}
# A file of these formats is as likely to be notes or labels, so it counts only if the table names it.
_NOT_ALWAYS_CAPTIONS = ("CSV", "JSON")


def read_sentences(path: Path | str) -> list[JoinedSentence]:
    return join_cues(read_cues(str(path), Path(path).read_bytes()))


def marked_files(table: Path, rows: Sequence[MarkRow], folder: Path, category: str, progress: Progress) -> list[Marked]:
    """Every caption file in the folder and below it. One that has no row introduces nothing."""
    files = sorted(_files_in(folder))
    named = defaultdict(set)
    for path in files:
        relative = path.relative_to(folder)
        for name in (relative.as_posix(), relative.with_suffix("").as_posix(), path.name, path.stem):
            named[_plain(name)].add(path)
    rows_of: dict[Path, list[MarkRow]] = {
        path: [] for path in files if SUFFIXES.get(path.suffix.lower(), "CSV") not in _NOT_ALWAYS_CAPTIONS
    }
    for row in rows:
        name = _plain(row.programme)
        paths = named.get(name) or named.get(name.rpartition("/")[2], set())
        paths = {path for path in paths if path in rows_of} or paths
        place = {"name": row.programme, "folder": str(folder), "file": str(table), "line": row.line}
        if not paths:
            raise InputError("There is no file %(name)s in %(folder)s.", **place)  # type: ignore[arg-type]
        if len(paths) > 1:
            raise InputError("Several files in %(folder)s are called %(name)s. Give its folder too.", **place)  # type: ignore[arg-type]
        rows_of.setdefault(min(paths), []).extend([row] * (row.category in (None, category)))
    if not any(row.label == "positive" for own in rows_of.values() for row in own):
        raise InputError("The table has no positive mark in the category %(name)s.", name=category, file=str(table))
    programmes = []
    for path, own in rows_of.items():
        sentences = read_sentences(path)
        programmes.append(Marked(str(path), sentences, [_verdict(row, sentences, table, progress) for row in own]))
    return programmes


def _files_in(folder: Path) -> Iterator[Path]:
    for path in folder.iterdir():
        if not is_litter(path.name):
            yield from _files_in(path) if path.is_dir() else [path]


def _plain(name: str) -> str:
    return unicodedata.normalize("NFC", name.replace("\\", "/")).casefold()


def _verdict(row: MarkRow, sentences: Sequence[JoinedSentence], table: Path, progress: Progress) -> PassageLabel:
    """On the sentences that lie mostly between the row's times, and any other on screen then that has its key."""
    shared = {index: min(one.end, row.end) - max(one.start, row.start) for index, one in enumerate(sentences)}
    shown = [index for index, seconds in shared.items() if seconds > 0.01]
    if not shown:
        raise InputError("The programme has no text between these times.", file=str(table), line=row.line)
    mostly = [index for index in shown if shared[index] * 2 > sentences[index].end - sentences[index].start] or shown
    keyed = [index for index in shown if spelling_in(normalise(sentences[index].text), normalise(row.key))]
    if row.key and not keyed:
        progress.log(
            '%(file)s, line %(line)s: the key term "%(key)s" is not in its passage.',
            file=str(table),
            line=row.line,
            key=row.key,
        )
    within = mostly if set(keyed) & set(mostly) else mostly + keyed[:1]
    return PassageLabel(min(within), max(within), row.key, _LABELS[row.label], f"row:{row.line}")
