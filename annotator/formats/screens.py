"""From what a file paints on the screen to cues in reading order. Every subtitle reader ends here.

Broadcast captions have no ruby markup: furigana is small text placed above its word. Each positioned line is an event
of its own, and a screen lasts until the next one, so end times may be missing.
"""

import math
import re
from collections import defaultdict
from itertools import groupby
from operator import attrgetter

from annotator.formats import limits
from annotator.formats.events import Event, Run
from annotator.formats.records import Cue, Document
from annotator.formats.repeats import without_repeats
from annotator.formats.timecodes import DAY
from annotator.text.cleaning import clean_all
from annotator.text.japanese import JAPANESE
from annotator.text.messages import Message

# Ruby is half the size of its text, or a little more: Caption2Ass writes 50 beside 90.
RUBY_SIZE = 0.62
# How long the last cue is taken to stay, where the file does not say.
LAST_CUE_SECONDS = 5.0
_KANA = re.compile(r"[\sぁ-ヿｦ-ﾟ]+")


def to_cues(events: list[Event], document: Document, *, painted: bool = False) -> list[Cue]:
    """`painted` says that Japanese events with the same times are the lines of one screen."""
    for event in events:
        limits.check_length(document.name, event.line, event.text)
        if event.end < event.start:
            document.note(Message("The cue ends before it starts."), event.line)
    _pass_midnight(events, document)
    events.sort(key=attrgetter("start"))
    _close_open_ends(events)
    ruby_below = _ruby_size(events)
    shown = []
    for _, same_times in groupby((event for event in events if not event.clears), attrgetter("start", "end")):
        screen = list(same_times)
        if ruby_below is not None:
            _drop_ruby(screen, ruby_below)
        if painted and len(screen) > 1 and any(JAPANESE.search(event.raw) for event in screen):
            screen = _turns(screen, document.name)
        shown += screen
    shown = without_repeats(shown, painted=painted)
    return [
        Cue(
            event.start,
            event.end,
            said.text,
            event.raw,
            said.speaker or event.speaker,
            said.continues,
            event.line,
            said.narration,
            said.readings,
            said.closed,
        )
        for event, said in zip(shown, clean_all([event.text for event in shown]), strict=True)
    ]


def _pass_midnight(events: list[Event], document: Document) -> None:
    """Some converters write the time of day, which starts again in the middle of a late programme."""
    rate = document.timecode_rate
    day = float(rate.frames_a_day / rate.fps) if rate else DAY
    days, previous = 0, 0.0
    for event in events:
        if day - 3600 < previous < day and event.start < 3600:
            days += 1
            document.note(Message("The times pass midnight, so 24 hours were added from here on."), event.line)
        previous = event.start
        crosses = day - 3600 < event.start < day and event.end < 3600
        if days or crosses:
            event.start, event.end = round(event.start + days * day, 3), round(event.end + (days + crosses) * day, 3)


def _close_open_ends(events: list[Event]) -> None:
    """Converters write an unknown end as 9:59:59.99 or as 1,193 hours. No Japanese caption stays for ten minutes."""
    following = later = math.inf
    for event in reversed(events):
        if event.start < later:
            following, later = later, event.start
        length = event.end - event.start
        if length > 600 and (length > 1000 * 3600 or 35999 <= event.end < 36000 or JAPANESE.search(event.text)):
            if following < math.inf:
                event.end = min(event.end, following)
            elif length > 3600:
                event.end = round(event.start + LAST_CUE_SECONDS, 3)


def _ruby_size(events: list[Event]) -> float | None:
    """The largest that ruby may be beside the size in which most is written, bare kana aside. None if it has none."""
    used = {run.size for event in events for run in event.runs}
    if len(used) < 2 and 0 not in used:
        return None
    sizes: dict[float, float] = defaultdict(float)
    for event in events:
        for text, size in event.runs:
            if size:
                sizes[size] += size * 1e-9 if _KANA.fullmatch(text) else len(text)
    return max(sizes, key=sizes.__getitem__, default=0) * RUBY_SIZE


def _drop_ruby(screen: list[Event], ruby_below: float) -> None:
    if all(run.size > ruby_below for event in screen for run in event.runs):
        return
    has_base = any(size > ruby_below and JAPANESE.search(text) for event in screen for text, size in event.runs)
    for event in screen:
        event.runs = [
            run
            for run in event.runs
            if run.size > ruby_below or not (has_base or not run.size or _KANA.fullmatch(run.text))
        ]


def _turns(screen: list[Event], name: str) -> list[Event]:
    """Join a screen's lines from top to bottom, starting again where the colour or the speaker changes."""
    raw_only = [event.raw for event in screen if not event.text.strip()]
    lines = [event for event in screen if event.text.strip()] or screen[:1]
    if all(event.position for event in lines):
        lines.sort(key=attrgetter("position"))
    turns: list[Event] = []
    previous = lines[0]
    for event in lines:
        same_row = bool(event.position and previous.position and event.position[0] == previous.position[0])
        if turns and event.speaker == previous.speaker and event.colour == previous.colour:
            joint = "" if same_row else "\n"
            turns[-1].runs = [
                Run(limits.check_length(name, event.line, turns[-1].text.rstrip("\n") + joint + event.text))
            ]
            turns[-1].raw += "\n" + event.raw
        else:
            turns.append(event)
        previous = event
    for turn in turns[1:]:
        turn.speaker = turn.speaker or "?"
    turns[0].raw = "\n".join(dict.fromkeys([*raw_only, turns[0].raw]))
    return turns
