"""From what a file paints on the screen to cues in reading order. Every subtitle reader ends here.

Broadcast captions have no ruby markup: furigana is small text placed above its word. Each positioned line is an event
of its own, and a screen lasts until the next one, so end times may be missing.
"""

import math
from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter

from annotator.formats import limits
from annotator.formats.events import Event, Run
from annotator.formats.records import Cue, Document
from annotator.formats.repeats import without_repeats
from annotator.formats.ruby import drop_ruby
from annotator.formats.timecodes import DAY
from annotator.formats.translations import without_translation
from annotator.text.cleaning import clean, normal_width
from annotator.text.japanese import JAPANESE, KANA
from annotator.text.marks import UNNAMED
from annotator.text.messages import Message

# How long the last cue is taken to stay, where the file does not say.
LAST_CUE_SECONDS = 5.0
_VOICE = attrgetter("speaker", "colour", "style")
# In pixels. A shadow or an outline is drawn no further from its line.
_SHADOW = 12


def to_cues(events: list[Event], document: Document, *, painted: bool = False) -> list[Cue]:
    """`painted` says that Japanese events with the same times are the lines of one screen."""
    for event in events:
        limits.check_length(document.name, event.line, event.text)
        if event.end < event.start:
            document.note(Message("The cue ends before it starts."), event.line)
    _pass_midnight(events, document)
    events.sort(key=attrgetter("start"))
    _close_open_ends(events)
    screens = list(screens_of(events))
    for screen in screens:
        drop_ruby(screen)
    if translation := without_translation(screens):
        add_translation(translation, document)
        screens = list(screens_of(events))
    # Where few events share their times and nothing places them, they are captions that happen to start together.
    in_lines = sum(len(screen) > 1 for screen in screens) * 4 > len(screens)
    shown = []
    for screen in screens:
        if painted and len(screen) > 1 and any(JAPANESE.search(event.raw) for event in screen):
            placed = any(event.position or event.style or event.raw != event.text for event in screen)
            screen = turns_of(screen, document.name) if in_lines or placed else screen
        shown += screen
    return cleaned(without_repeats(shown, painted=painted))


def add_translation(events: list[Event], document: Document) -> None:
    document.note(Message("The file is in two languages. The translation becomes a track of its own."))
    _close_open_ends(events := sorted(events, key=attrgetter("start")))
    document.translations.append(cleaned(without_repeats([each for each in events if not each.clears], painted=False)))


def screens_of(events: list[Event]) -> Iterator[list[Event]]:
    """The events that share their times. They are already in order of their start."""
    for _, starting in groupby((event for event in events if not event.clears), attrgetter("start")):
        by_end: dict[float, list[Event]] = {}
        for event in starting:
            by_end.setdefault(event.end, []).append(event)
        yield from by_end.values()


def cleaned(events: list[Event]) -> list[Cue]:
    return [
        Cue(
            event.start,
            event.end,
            said.text,
            event.raw,
            said.speaker,
            said.continues,
            event.line,
            said.narration,
            said.readings
            + tuple((normal_width(word), normal_width(kana)) for word, kana in event.readings if KANA.search(kana)),
            said.closed,
            said.turns,
        )
        for event, said in zip(events, clean(events), strict=True)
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


def turns_of(screen: list[Event], name: str) -> list[Event]:
    """Join a screen's lines from top to bottom, starting again where the colour, style or speaker changes."""
    raw_only = [event.raw for event in screen if not event.text.strip()]
    layers: dict[str, Event] = {}
    for event in screen:
        if event.text.strip():
            first = layers.setdefault(event.text.strip(), event)
            if _apart(first, event):
                layers[f"{len(layers)}\0"] = event
    lines = list(layers.values()) or screen[:1]
    if all(event.position for event in lines):
        lines.sort(key=attrgetter("position"))
    turns: list[Event] = []
    previous = lines[0]
    for event in lines:
        same_row = bool(event.position and previous.position and event.position[0] == previous.position[0])
        if turns and _VOICE(event) == _VOICE(previous):
            joint = "" if same_row else "\n"
            turns[-1].runs = [
                Run(limits.check_length(name, event.line, turns[-1].text.rstrip("\n") + joint + event.text))
            ]
            turns[-1].raw += "\n" + event.raw
            turns[-1].readings += event.readings
        else:
            turns.append(event)
        previous = event
    for turn in turns[1:]:
        turn.speaker = turn.speaker or UNNAMED
    turns[0].raw = "\n".join(dict.fromkeys([*raw_only, turns[0].raw]))
    return turns


def _apart(one: Event, other: Event) -> bool:
    """The same words in one place are layers of one line."""
    return bool(one.position and other.position and math.dist(one.position, other.position) > _SHADOW)
