"""Captions that a file writes more than once.

A format with no overlapping cues cuts a caption wherever another comes or goes, and writes it in each piece. Roll-up
captions write each line again as it climbs the screen, and ASS draws a line once for each layer.
"""

from annotator.formats.events import Event, Run
from annotator.text.japanese import JAPANESE

# In seconds. A shorter gap is a rounding of times, and a shorter cue cannot be read.
TOUCHING = 0.021


def without_repeats(events: list[Event], *, painted: bool) -> list[Event]:
    """Keep each line in the event that first shows it. Events are in order of their start.

    Unless they are `painted`, as in SRT and ASS, a cue may just say the same as the last. It is then kept, if it has
    the same start or is not Japanese, and the file is not rolling.
    """
    kept: list[Event] = []
    showing: dict[str, tuple[Event, float]] = {}  # each line's first event, and when it leaves the screen
    longer: list[tuple[Event, float]] = []
    rolled = 0
    rolled_last = False
    for at, event in enumerate(events):
        lines = [line for line in map(str.strip, event.text.split("\n")) if line]
        old = {line for line in lines if line in showing and showing[line][1] + TOUCHING >= event.start}
        again = bool(old) and old >= set(lines)
        its_own = not painted and event.end - event.start > TOUCHING and not rolled_last
        if again and its_own and (event.start == events[at - 1].start or not JAPANESE.search(event.text)):
            old, again = set(), False
        rolled_last = bool(old) and not again
        for line in lines:
            first = showing[line][0] if line in old else event
            showing[line] = first, event.end
            if line in old:
                longer.append((first, event.end))
        if again:
            continue
        if old:
            rolled += 1
            event.runs = [Run("\n".join(line for line in lines if line not in old))]
        kept.append(event)
    if rolled * 2 <= len(kept):
        for event, end in longer:
            event.end = max(event.end, end)
    return kept
