"""SubRip (SRT) and YouTube's SBV: a line of times, then text. Neither has a specification, so a cue that cannot be
placed in time refuses the file."""

import html
import re

from annotator.formats import limits
from annotator.formats.events import Event, Run, ruby_readings
from annotator.formats.records import Document
from annotator.formats.screens import to_cues
from annotator.formats.timecodes import subtitle_seconds
from annotator.text.cleaning import normal_width
from annotator.text.messages import InputError, Message

SRT_TIMING = re.compile(r"\s*([-\d:.,]*)\s*-{1,2}>\s*([-\d:.,]*)(?:\s.*)?")
SBV_TIMING = re.compile(r"\s*(\d+:\d+:[\w.]+)\s*,\s*(\d+:\d+:[\w.]+)\s*")
# Named one by one, because narration is written between angle brackets too.
_TAGS = "[ibusp]|font|span|div|ruby|r[btp]|br|em|strong|su[bp]|bold|italic|small|big"
_MARKUP = re.compile(rf"(</?(?:{_TAGS})(?:\s[^<>]{{0,300}})?/?>|\{{\\[^{{}}]{{0,300}}\}})", re.I)
_SIZE = re.compile(r"""size\s*=\s*["']?(\d{1,4})""", re.I)
# Only a colour that the cue starts in can be its speaker's.
_COLOUR = re.compile(r"""(?:<[^<>]{1,300}>|\{[^{}]{1,300}\}){0,8}<font[^<>]{0,200}color\s*=\s*["']?([#\w]+)""", re.I)
_POSITION = re.compile(r"\\pos\((\d{1,5})[.\d]*,\s*(\d{1,5})")
_ENTITY = re.compile(r"&(?:[a-zA-Z]{2,8}|#\d{1,6}|#x[\da-fA-F]{1,5});")
_USUAL_TIME = re.compile(r"\d\d:[0-5]\d:[0-5]\d[,.]\d{3}", re.ASCII)
_USUAL_TIMING = re.compile(f"({_USUAL_TIME.pattern}) --> ({_USUAL_TIME.pattern})", re.ASCII)
_FFMPEG_SIZE = 36


def read_srt(text: str, document: Document) -> None:
    limits.check_count(document.name, text.count("->"))
    lines = text.split("\n")
    timings = [(at, times) for at, line in enumerate(lines) if "->" in line and (times := _srt_times(line))]
    _read(lines, timings, document, numbered=True)


def read_sbv(text: str, document: Document) -> None:
    limits.check_count(document.name, text.count("\n") // 4)
    lines = text.split("\n")
    timings = [(at, (match[1], match[2])) for at, line in enumerate(lines) if (match := SBV_TIMING.fullmatch(line))]
    _read([line.replace("[br]", "<br>") for line in lines], timings, document, numbered=False)


def _srt_times(line: str) -> tuple[str, str] | None:
    """The two times of a line that is meant as a timing, however badly they are spelled."""
    if usual := _USUAL_TIMING.fullmatch(line):
        return usual[1], usual[2]
    line = line[:200] if line.isascii() else normal_width(line[:200])
    match = SRT_TIMING.fullmatch(line.strip())
    if match and (":" in match[1] or ":" in match[2]):
        return match[1].rstrip("-"), match[2]
    start, arrow, end = line.partition("-->")
    return (start.strip(), end.strip()) if arrow and re.search(r"\d:\d\d:\d", line) else None


def _read(lines: list[str], timings: list[tuple[int, tuple[str, str]]], document: Document, numbered: bool) -> None:
    if not timings:
        raise InputError("No line gives a cue's start and end times.", file=document.name, line=1)
    limits.check_count(document.name, len(timings))
    # A cue's number stands on the line before its times, and so at the end of the block before.
    starts = [_number_line(lines, at) if numbered else at for at, _ in timings]
    if heading := [at for at in range(starts[0]) if lines[at].strip()]:
        if lines[heading[0]].strip().isdecimal():
            raise _untimed(document, heading[0])
        document.note(Message("Text before the first cue was left out."), heading[0] + 1)
    events = []
    for (at, times), first, stop in zip(timings, starts, [*starts[1:], len(lines)], strict=True):
        start, end = _seconds(times[0], document, at + 1), _seconds(times[1], document, at + 1)
        raw = "\n".join(_body(lines, first, at, stop, document, numbered))
        event = Event(start, end, [Run(raw, _FFMPEG_SIZE)], raw, at + 1)
        if "<" in raw or "{" in raw or "&" in raw:
            limits.check_length(document.name, at + 1, raw, limits.RAW_TEXT)
            read_markup(event)
        events.append(event)
    document.programmes[""] = to_cues(events, document, painted=True)


def _number_line(lines: list[str], timing: int) -> int:
    if timing and lines[timing - 1].strip().isdecimal():
        return timing - 1
    spaced = timing > 1 and not lines[timing - 1].strip() and lines[timing - 2].strip().isdecimal()
    return timing - 2 if spaced and (timing == 2 or not lines[timing - 3].strip()) else timing


def _none_is_lost(lines: list[str], first: int, stop: int) -> bool:
    """Whether the next cue's number follows this one's, so that a number between them is text."""
    own, following = (line.strip()[:10] for line in (lines[first], lines[stop] if stop < len(lines) else ""))
    return own.isdecimal() and following.isdecimal() and int(following) == int(own) + 1


def _body(lines: list[str], first: int, timing: int, stop: int, document: Document, numbered: bool) -> list[str]:
    body: list[str] = []
    for at in range(timing + 1, stop):
        line = lines[at].strip()
        if not line:
            continue
        if body and not lines[at - 1].strip():
            if line.isdecimal() and stop == len(lines) and not "".join(lines[at + 1 :]).strip():
                document.note(Message("The file ends after a cue's number. It may have been cut short."), at + 1)
                break
            if not numbered or (line.isdecimal() and not _none_is_lost(lines, first, stop)):
                raise _untimed(document, at)
            document.note(Message("Text after an empty line was kept with the cue above."), at + 1)
        body.append(line)
    return body


def _untimed(document: Document, at: int) -> InputError:
    return InputError("The cue has no line with its start and end times.", file=document.name, line=at + 1)


def _seconds(time: str, document: Document, line: int) -> float:
    if _USUAL_TIME.fullmatch(time):
        return (int(time[:2]) * 3_600_000 + int(time[3:5]) * 60_000 + int(time[6:8] + time[9:])) / 1000
    seconds = subtitle_seconds(re.sub(r"^(\d+:\d\d:\d\d):(?=\d{3}$)", r"\1.", time), document.name, line)
    if time.startswith("-"):
        document.note(Message("A time below zero was read as zero."), line)
    elif len(time) - max(time.rfind(","), time.rfind(".")) != 4 and ("," in time or "." in time):
        document.note(Message("%(value)s was read as %(seconds)s seconds.", {"value": time, "seconds": seconds}), line)
    return seconds


def read_markup(event: Event) -> None:
    """Fill in an event's runs, colour and position from the HTML in its raw text."""
    raw = event.raw
    event.readings = ruby_readings(raw)
    event.runs, sizes, in_ruby = [], [_FFMPEG_SIZE], False
    for index, piece in enumerate(_MARKUP.split(raw)):
        tag = piece.lower() if index % 2 else ""
        if not tag:
            event.runs.append(
                Run(_ENTITY.sub(lambda entity: html.unescape(entity[0]), piece), 0 if in_ruby else sizes[-1])
            )
        elif tag.startswith("<font"):
            sizes.append(int(size[1]) if (size := _SIZE.search(tag)) else sizes[-1])
        elif tag == "</font>" and len(sizes) > 1:
            sizes.pop()
        elif tag.startswith("<br"):
            event.runs.append(Run("\n", sizes[-1]))
        elif tag.startswith(("<rt", "<rp", "</rt", "</rp", "</ruby")):
            in_ruby = tag[1] != "/"
    if colour := _COLOUR.match(raw):
        event.colour = colour[1].lower().replace("#ffffff", "").replace("white", "")
    if position := _POSITION.search(raw):
        event.position = int(position[2]), int(position[1])
