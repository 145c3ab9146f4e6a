"""Furigana where a format has no markup for it: small kana above kanji."""

import heapq
import re
from operator import itemgetter

from annotator.formats.events import Event, Run
from annotator.text.japanese import KANJI, spells

# Ruby is half the size of its text, or a little more: Caption2Ass writes 50 beside 90.
RUBY_SIZE = 0.62
_MOST_LINES = 50
ONLY_KANA = re.compile(r"[\sぁ-ヿｦ-ﾟ･·=＝~〜～]+")


def drop_ruby(screen: list[Event]) -> None:
    """Leave the ruby out of events that are shown together."""
    sizes = {run.size for event in screen for run in event.runs}
    if len(sizes) < 2 and 0 not in sizes:
        return
    for event in screen:
        event.runs = [run for run in event.runs if run.size]
    with_kanji = [(max(found), event) for event in screen if (found := _kanji_sizes(event.runs))]
    largest = heapq.nlargest(_MOST_LINES, with_kanji, key=itemgetter(0))
    for event in screen:
        elsewhere = next((size for size, other in largest if other is not event and _below(other, event)), 0)
        rows = _rows(event.runs)
        event.runs = []
        for row, below in zip(rows, [*rows[1:], []], strict=False):
            small = max([elsewhere if len(rows) == 1 or not _kanji_sizes(below) else 0, *_kanji_sizes(below)])
            if all(_is_small_kana(run, small) or not run.text.strip() for run in row):
                continue
            event.runs += [run for at, run in enumerate(row) if not _spells_a_neighbour(row, at)]


def _kanji_sizes(runs: list[Run]) -> list[float]:
    return [size for text, size in runs if KANJI.search(text)]


def _below(event: Event, other: Event) -> bool:
    """Whether an event may lie under another. Where either has no position, it may."""
    return not (event.position and other.position) or event.position[0] >= other.position[0]


def _rows(runs: list[Run]) -> list[list[Run]]:
    rows: list[list[Run]] = [[]]
    for text, size in runs:
        for piece in text.splitlines(keepends=True):
            rows[-1].append(Run(piece, size))
            if piece.endswith("\n"):
                rows.append([])
    return [row for row in rows if any(run.text.strip() for run in row)]


def _is_small_kana(run: Run, beside: float) -> bool:
    return run.size <= beside * RUBY_SIZE and bool(ONLY_KANA.fullmatch(run.text))


def _spells_a_neighbour(row: list[Run], at: int) -> bool:
    """A converter that drops positions leaves ruby in the line of its word."""
    rest = row[max(0, at - 2) : at] + row[at + 1 : at + 3]
    return _is_small_kana(row[at], max(_kanji_sizes(rest), default=0)) and spells(
        row[at].text.strip(), "".join(run.text for run in rest)
    )
