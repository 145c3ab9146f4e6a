"""WebVTT, by the W3C's parsing rules, but for what people's files break: loose times, and empty lines in odd places."""

import html
import re

from annotator.formats import limits
from annotator.formats.events import Event, Run, ruby_readings
from annotator.formats.records import Document
from annotator.formats.screens import to_cues
from annotator.formats.timecodes import subtitle_seconds
from annotator.text.japanese import JAPANESE
from annotator.text.messages import InputError, Message

_TIME = r"(-?(?:\d{1,12}:[0-5]?\d|[0-5]?\d|\d{3,5}):[0-5]?\d(?:[.,]\d{1,9})?)(?![\d:.,])"
_TIMING = re.compile(rf"[ \t\f]*{_TIME}[ \t\f]*-->[ \t\f]*{_TIME}", re.ASCII)
_NOT_A_CUE = re.compile(r"(?:NOTE|STYLE|REGION)(?:\s|$)")
_TAG = re.compile(r"<([^>]*)>?")
_KNOWN_TAG = re.compile(r"/?(?:[cibuv]|lang|ruby|r[tp])(?:[.\s]|$)")

# b24tovtt's escapes for ARIB STD-B24 control codes, each with its parameters, and its group and unit headers.
_B24_CODE = re.compile(
    r"%\+\{[^%]*%\+\}|%\^\[[\d; ]*.|%1C..|%16.|%\^P(?: |%20)?.|%\^[KQRSTWX].|%\^\](?: |%20)?.|%\^.|%=[{}]|%[0-9A-F]{2}"
)


def read_webvtt(text: str, document: Document) -> None:
    limits.check_count(document.name, text.count("-->"))
    lines = text.split("\n")
    signature = next((at for at, line in enumerate(lines) if line.strip()), 0)
    if not re.match(r"\s*WEBVTT", lines[signature], re.IGNORECASE):
        raise InputError("A WebVTT file starts with the line WEBVTT.", file=document.name, line=signature + 1)
    if "-->" in lines[signature]:
        document.note(Message("A cue was left out, because its times cannot be read."), signature + 1)
    cues: list[tuple[re.Match[str], int, list[str]]] = []
    at = signature + 1
    in_header = True
    while at < len(lines):
        if not lines[at]:
            at, in_header = at + 1, False
            continue
        first = at
        if "-->" not in lines[at] and at + 1 < len(lines) and "-->" in lines[at + 1]:
            at += 1  # past the cue's identifier
        timing = at
        at += 1
        while at < len(lines) and lines[at] and "-->" not in lines[at]:
            at += 1
        if times := _TIMING.match(lines[timing]):
            body = lines[timing + 1 : at]
            # An editor may leave spaces on the empty line, and the next identifier would then read as text.
            if at < len(lines) and lines[at] and len(body) > 2 and not body[-2].strip():
                body = body[:-2]
            elif at < len(lines) and lines[at] and body[1:] and body[-1].strip().isdecimal():
                body = body[:-1] if lines[timing - 1].strip().isdecimal() else body  # the next cue's number
            cues.append((times, timing + 1, body))
        elif "-->" in lines[timing]:
            document.note(Message("A cue was left out, because its times cannot be read."), timing + 1)
        elif not in_header and not _NOT_A_CUE.match(lines[first]) and "".join(lines[first:at]).strip():
            if cues and not "".join(lines[cues[-1][1] + len(cues[-1][2]) : first]).strip():
                document.note(Message("Text after an empty line was kept with the cue above."), first + 1)
                cues[-1][2].extend(lines[cues[-1][1] + len(cues[-1][2]) : at])
            else:
                document.note(Message("Text with no times was left out."), first + 1)
    events = [_event(times, "\n".join(filter(None, body)).strip(), document, line) for times, line, body in cues]
    document.programmes[""] = to_cues([event for event in events if event], document)


def _event(times: re.Match[str], raw: str, document: Document, line: int) -> Event | None:
    start, end = (subtitle_seconds(time, document.name, line) for time in times.groups())
    event = Event(start, end, [Run(raw)], raw, line)
    limits.check_length(document.name, line, raw, limits.RAW_TEXT)
    return read_payload(event)


def read_payload(event: Event) -> Event | None:
    """Fill in an event's runs and speaker from its raw text. Return None if it is no caption."""
    if "<v b24caption" in event.raw:
        return _read_b24(event)
    if "<" in event.raw or "&" in event.raw:
        _read_tags(event, event.raw)
        event.readings = ruby_readings(event.raw)
    return event


def _read_tags(event: Event, raw: str) -> None:
    event.runs, in_ruby, in_reading, voice = [], False, False, ""
    # By the rules `<ここは京都です>` is an unknown tag. It is narration, which must not be lost.
    if JAPANESE.search(raw):
        raw = raw.replace("<<", "&lt;<")
    raw = re.sub(r"<(?=([^<>]*))", lambda bracket: "&lt;" if _is_narration(bracket[1]) else "<", raw)
    for index, piece in enumerate(_TAG.split(raw)):
        name = re.split(r"[.\s]", piece, maxsplit=1)[0] if index % 2 else None
        if name is None:
            event.runs.append(Run(html.unescape(re.sub(r"&#\d{9,}", "", piece)), 0 if in_reading else 1))
        elif name in ("ruby", "/ruby"):
            in_ruby, in_reading = name == "ruby", False
        elif name in ("rt", "rp", "/rt", "/rp"):
            in_reading = in_ruby and name[0] != "/"
        elif name == "v":
            speaker = " ".join(piece.split()[1:])
            if voice and speaker != voice:
                event.runs.append(Run("\n≫"))
            event.speaker, voice = event.speaker or speaker, speaker


def _is_narration(inside: str) -> bool:
    return bool(JAPANESE.search(inside)) and not _KNOWN_TAG.match(inside)


def _read_b24(event: Event) -> Event | None:
    """Read the first language's text from among its control codes, whether or not `<c>` still encloses them."""
    statements = re.findall(r"<v b24caption([1-8])>((?:(?!<v |</v>).)*)", event.raw)
    if not statements:
        return None  # management data
    language = min(number for number, _ in statements)
    event.runs, size = [], 1
    for body in (body for number, body in statements if number == language):
        for index, piece in enumerate(re.split(r"<c>([^<]*)(?:</c>)?", body)):
            texts = _B24_CODE.split(piece)
            for text, code in zip(texts, [*_B24_CODE.findall(piece), ""], strict=True):
                if text and index % 2 == 0:
                    event.runs.append(Run(html.unescape(text), size))
                if code in ("%^H", "%^I", "%^J", "%0C"):
                    size = 0 if code == "%^H" else 1
                elif code in ("%0D", "%0A") or code.startswith("%1C") or (code.startswith("%^[") and code[-1] == "a"):
                    event.runs.append(Run("\n"))
                elif code in ("%20", "%25") and index % 2 == 0 and event.text.strip():
                    event.runs.append(Run(chr(int(code[1:], 16)), size))
    event.clears = not event.text.strip()
    return event
