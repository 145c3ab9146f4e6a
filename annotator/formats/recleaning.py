"""Cleaning a stored programme again, from its cues' raw text.

Raw text lacks what its file said elsewhere, such as an ASS style's size or which TTML spans were ruby. The stored text
makes up for that: what looks like ruby, a translation or a repeat, and is not in it, stays out.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import pairwise
from pathlib import PurePath

from annotator.formats.events import Event, Run
from annotator.formats.reading import SUFFIXES
from annotator.formats.records import Cue
from annotator.formats.repeats import TOUCHING, without_repeats
from annotator.formats.ruby import ONLY_KANA, RUBY_SIZE, drop_ruby
from annotator.formats.screens import cleaned, screens_of, turns_of
from annotator.formats.subrip import read_markup
from annotator.formats.substation import read_overrides
from annotator.formats.translations import is_chinese, without_translation
from annotator.formats.webvtt import read_payload
from annotator.text.cleaning import clean, normal_width
from annotator.text.japanese import JAPANESE, KANA, KANJI
from annotator.text.marks import UNNAMED

_MARKUP = {
    "WebVTT": re.compile(r"<(?:[cv][. >]|\d\d:\d\d)"),
    "ASS": re.compile(r"\\[Nnh]|\{\\(?!an\d\})"),
    "SRT": re.compile(r"<font|<[ibu]>", re.IGNORECASE),
}
_TAG = re.compile(r"<[ -;=?-~]*>|\{[^{}]*\}|&lrm;")
_LABELLED = re.compile(r"[(（][^)）]*[)）]|≪[^≫]*≫?|[^\s]*(?:[≫:：]|>>|＞＞)")


def clean_again(file_name: str, stored: Sequence[Cue]) -> list[Cue]:
    """The cues that a programme's file would give now.

    `stored` is in reading order, and needs only times, `text` and `raw`. Give `speaker` and `readings` too where they
    are known, since raw text may not hold them. Repeated captions are merged, so there may be fewer cues than before.
    Each has as its `line` the index in `stored` of the cue that it comes from.
    """
    kind = _format_of(file_name, stored)
    painted = kind in ("SRT", "ASS", "SBV")
    events = []
    for at, cue in enumerate(stored):
        lines = _events_of(cue, kind, at)
        drop_ruby(lines)
        earlier = [each.raw for each in stored[max(0, at - 6) : at] if each.end + TOUCHING >= cue.start]
        _leave_out(lines, cue.text, earlier, kind)
        event = turns_of(lines, file_name)[0] if lines[1:] else lines[0]
        if kind == "TTML":
            event.runs = [Run(_without_inline_ruby(event.text, cue.text))]
        event.raw = cue.raw
        events.append(event)
    without_translation(list(screens_of(events)))
    for before, event in pairwise(events):
        if kind == "ASS" and (before.start, before.end) == (event.start, event.end) and JAPANESE.search(event.raw):
            event.speaker = event.speaker or UNNAMED
    cues = cleaned(without_repeats(events, painted=painted))
    # What the file said of its speakers outside the text is lost but for this.
    return [_with_what_was_known(cue, stored[cue.line or 0]) for cue in cues]


def _format_of(file_name: str, stored: Sequence[Cue]) -> str:
    """A file's name may be lost or misleading, and then its markup tells."""
    named = SUFFIXES.get(PurePath(file_name).suffix.lower(), "")
    if named in ("SRT", "SAMI", "ASS", "WebVTT", "TTML"):
        return named
    for kind, markup in _MARKUP.items():
        if any(markup.search(cue.raw) and not markup.search(cue.text) for cue in stored):
            return kind
    return named or "SRT"


def _events_of(cue: Cue, kind: str, at: int) -> list[Event]:
    """The raw text of an ASS cue has a line for each event of its screen."""
    raw = cue.raw or cue.text
    events = [
        Event(cue.start, cue.end, [Run(each)], each, at) for each in (raw.split("\n") if kind == "ASS" else [raw])
    ]
    for event in events if cue.raw else ():
        if kind == "ASS":
            read_overrides(event, {})
            event.colour = ""  # They were one person's lines.
        elif kind == "WebVTT":
            read_payload(event)
        elif kind in ("SRT", "SAMI", "SBV"):
            read_markup(event)
    return events


def _letters(text: str) -> Counter[str]:
    return Counter(re.sub(r"[\W_]", "", normal_width(text)))


def _said(text: str) -> Counter[str]:
    return _letters(clean([Event(0, 0, [Run(text)], "", None)])[0].text)


def _leave_out(events: list[Event], text: str, earlier: list[str], kind: str) -> None:
    """Drop the lines that were left out of the stored `text` with reason."""
    shown = "\n".join(event.text for event in events)
    if "\n" not in shown and (text or kind != "ASS"):
        return
    surplus = _said(shown) - _letters(text)
    if not surplus:
        return
    # Any small text was once taken for ruby.
    largest = max((run.size for event in events for run in event.runs), default=0)
    before = {line.strip() for raw in earlier for line in re.split(r"\n|\\[Nn]", _TAG.sub("", raw))}
    for event in events:
        sized = kind == "TTML" or any(run.size <= largest * RUBY_SIZE for run in event.runs)
        kept = []
        for line in event.text.split("\n"):
            small = sized and (kind != "ASS" or KANJI.search(line))
            foreign = is_chinese(line) or not (KANA.search(line) or small or re.search("[≫>:：]$", line))
            foreign = foreign and normal_width(line.strip()) not in text
            ruby = kind in ("ASS", "TTML") and ONLY_KANA.fullmatch(line)
            repeated = line.strip() in before and "≫" not in line
            letters = _said(line) if repeated or ruby or foreign else None
            if letters and letters <= surplus:
                surplus -= letters
            else:
                kept.append(line)
        if len(kept) <= event.text.count("\n"):
            event.runs = [Run("\n".join(kept))]


def _without_inline_ruby(shown: str, text: str) -> str:
    """The raw text of TTML has ruby straight after its word, with nothing to mark it."""
    labels = [range(*label.span()) for label in _LABELLED.finditer(shown)]
    kept = list(shown)
    for change, first, stop, *_ in SequenceMatcher(None, shown, text).get_opcodes():
        if change in ("delete", "replace"):
            for kana in re.finditer("[ぁ-ゖァ-ヺ][ぁ-ゖァ-ヺー・]*", shown[first:stop]):
                start, end = first + kana.start(), first + kana.end()
                by_kanji = KANJI.search(shown[max(0, start - 3) : end + 3])
                if by_kanji and not any(start in label for label in labels):
                    kept[start:end] = [""] * (end - start)
    return "".join(kept)


def _with_what_was_known(cue: Cue, stored: Cue) -> Cue:
    readings = tuple(dict.fromkeys([*cue.readings, *stored.readings]))
    if cue.speaker not in ("", UNNAMED) or not stored.speaker:
        return replace(cue, readings=readings)
    return replace(cue, speaker=stored.speaker, narration=cue.narration or stored.narration, readings=readings)
