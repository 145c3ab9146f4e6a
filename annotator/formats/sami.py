"""SAMI: loose HTML in which each `SYNC` replaces what its language showed before."""

import html
import math
import re
from collections import defaultdict

from annotator.formats import limits
from annotator.formats.events import Event
from annotator.formats.records import Document
from annotator.formats.screens import add_translation, to_cues
from annotator.formats.subrip import read_markup
from annotator.text.japanese import KANA
from annotator.text.messages import InputError

_SYNC = re.compile(r"""<sync\b[^<>]{0,200}?\bstart\s*=\s*["']?([^\s"'<>]{0,40})[^<>]{0,200}>""", re.I)
_PARAGRAPH = re.compile(r"<p\b([^<>]{0,300})>", re.I)
_CLASS = re.compile(r"""class\s*=\s*["']?([\w-]+)""", re.I)
_SOURCE = re.compile(r"""id\s*=\s*["']?source""", re.I)
_CLOSING = re.compile(r"</(?:p|sync|body|sami)\s*>|<!--[^<>]*-->", re.I)


def read_sami(text: str, document: Document) -> None:
    limits.check_count(document.name, text.count("<") // 3)
    languages: dict[str, list[Event]] = defaultdict(list)
    syncs = list(_SYNC.finditer(text))
    if not syncs:
        raise InputError("No line gives a cue's start and end times.", file=document.name, line=1)
    line, counted = 1, 0
    for sync, stop in zip(syncs, [*(each.start() for each in syncs[1:]), len(text)], strict=True):
        line, counted = line + text.count("\n", counted, sync.start()), sync.start()
        time = re.fullmatch(r"(-?\d{1,30})(?:ms)?", sync[1], re.ASCII)
        if not time:
            raise InputError(
                '"%(value)s" is not a time, such as 00:01:23.500.', value=sync[1], file=document.name, line=line
            )
        start = limits.check_time(max(0, int(time[1])) / 1000, time[1], document.name, line)
        body = limits.check_length(document.name, line, text[sync.end() : stop], limits.RAW_TEXT)
        bare, *paragraphs = _PARAGRAPH.split(_CLOSING.sub("", body))
        if not paragraphs:
            paragraphs = [f"class={next(iter(languages), '')}", bare]
        speaker = ""
        for attributes, content in zip(paragraphs[::2], paragraphs[1::2], strict=True):
            raw = ("" if KANA.search(content) else " ").join(map(str.strip, content.strip().split("\n")))
            if _SOURCE.search(attributes):
                speaker = html.unescape(re.sub("<[^<>]*>", "", raw)).strip()[: limits.NAME]
                continue
            events = languages[named[1].lower() if (named := _CLASS.search(attributes)) else ""]
            event = Event(start, math.inf, [], raw, line, speaker)
            read_markup(event)
            event.clears = not event.text.strip()
            events.append(event)
    document.programmes[""] = to_cues(_one_language(list(languages.values()), document), document)


def _one_language(languages: list[list[Event]], document: Document) -> list[Event]:
    """The Japanese, or else the first."""
    chosen = max(languages, key=lambda events: sum(bool(KANA.search(event.text)) for event in events), default=[])
    at_time = {event.start: event for event in chosen if not event.clears}
    others = [event for events in languages if events is not chosen for event in events if not event.clears]
    if sum(event.start in at_time for event in others) * 2 <= len(others):
        return [event for events in languages for event in events]  # The classes are only styles.
    for events in languages:
        if events is not chosen:
            add_translation(events, document)
    return chosen
