"""Captions that a file writes more than once.

A format with no overlapping cues cuts a caption wherever another comes or goes, and writes it in each piece. Roll-up
captions write each line again as it climbs the screen, and ASS draws a line once for each layer.
"""

from itertools import pairwise

from annotator.formats.events import Event, Run
from annotator.text.japanese import JAPANESE

# In seconds. A shorter gap is a rounding of times, and a shorter cue cannot be read.
TOUCHING = 0.021
# In code points. People do answer はい in one cue after another, but seldom repeat a longer line.
SHORT_LINE = 8


def without_repeats(events: list[Event], *, painted: bool) -> list[Event]:
    """Keep each line in the event that first shows it. Events are in order of their start.

    Unless they are `painted`, as in SRT and ASS, a cue may just say the same as the last. It is then kept, if it has
    the same start or is not Japanese, and the file is not rolling.
    """
    for _ in range(4):  # Taking one caption out of a cue may show that the rest is a repeat too.
        events, changed = _once(events, painted)
        if not changed:
            break
    return events


def _once(events: list[Event], painted: bool) -> tuple[list[Event], bool]:
    shown = [[line for line in map(str.strip, event.text.split("\n")) if line] for event in events]
    any_line = _carries_lines(events, shown)
    kept: list[Event] = []
    showing: dict[str, tuple[Event, float]] = {}  # each line's first event, and when it leaves the screen
    longer: list[tuple[Event, float]] = []
    rolled, rolled_last = 0, False
    for at, (event, lines) in enumerate(zip(events, shown, strict=True)):
        old = [line for line in lines if line in showing and showing[line][1] + TOUCHING >= event.start]
        if old:
            own = not painted and event.end - event.start > TOUCHING and not rolled_last
            own = own and old == lines and (event.start == events[at - 1].start or not JAPANESE.search(event.text))
            whole = lines == shown[at - 1] or (old == shown[at - 1] and not _is_short(old))
            if own or not (any_line or whole):
                old = []
        # A name on a line of its own belongs to the line below.
        new = [
            line
            for line, below in zip(lines, [*lines[1:], ""], strict=False)
            if line not in old or (below and below not in old and _is_note(line))
        ]
        rolled_last = bool(old and new)
        for line in lines:
            first = event if line in new else showing[line][0]
            showing[line] = first, event.end if line in new else max(event.end, showing[line][1])
            if first is not event:
                longer.append((first, 0 if _is_note(line) and first.text.strip() != line else event.end))
        if old and new:
            rolled += 1
            event.runs = [Run("\n".join(new))]
        if new or not old:
            kept.append(event)
    if rolled * 2 <= len(kept):
        for event, end in longer:
            event.end = max(event.end, end)
    return kept, bool(longer)


def _is_note(line: str) -> bool:
    """A name or a sound, which may stay on the screen for longer than the words beside it."""
    return line[0] in "(（[" and line[-1] in ")）]"


def _is_short(lines: list[str]) -> bool:
    return sum(map(len, lines)) < SHORT_LINE


def _carries_lines(events: list[Event], shown: list[list[str]]) -> bool:
    """Whether a line that two touching cues share is always one caption, however short.

    It is in a file that leaves a gap between other cues, or that often carries long lines over.
    """
    touching = carried = 0
    for (before, above), (event, lines) in pairwise(zip(events, shown, strict=True)):
        if event.start <= before.end + TOUCHING:
            touching += 1
            carried += above != lines and not _is_short([line for line in lines if line in above])
    return touching * 3 < len(events) or carried * 50 > len(events)
