"""Reading a file of any kind. Its content decides the format, and its name only where the content does not."""

import io
import re
from itertools import chain
from pathlib import PurePath

from annotator.formats import limits
from annotator.formats.activitynet import read_activitynet, videos_of
from annotator.formats.archives import is_workbook, open_zip
from annotator.formats.broadcast import is_stl, read_scc, read_stl
from annotator.formats.decoding import decode
from annotator.formats.jsonl import pair_from, parse_json, rows, segment_from
from annotator.formats.records import Cue, Document
from annotator.formats.sami import read_sami
from annotator.formats.screens import to_cues
from annotator.formats.subrip import read_sbv, read_srt
from annotator.formats.substation import read_substation
from annotator.formats.tables import read_delimited, read_workbook
from annotator.formats.timecodes import FrameRate
from annotator.formats.transcripts import PASTED_TIME, event_from, events_in, read_pasted, read_srv
from annotator.formats.ttml import read_ttml
from annotator.formats.webvtt import read_webvtt
from annotator.text.languages import is_garbled
from annotator.text.messages import InputError

_SUBTITLE_READERS = {
    "WebVTT": read_webvtt,
    "ASS": read_substation,
    "TTML": read_ttml,
    "SRT": read_srt,
    "SBV": read_sbv,
    "SAMI": read_sami,
    "SCC": read_scc,
    "YouTube XML": read_srv,
    "Transcript": read_pasted,
}
_SIGNS = {
    "WebVTT": re.compile(r"\A\s*WEBVTT", re.IGNORECASE),
    "SCC": re.compile(r"\A\s*Scenarist_SCC|^\d\d:\d\d:\d\d[:;]\d\d\s+(?:[\da-f]{4} ){3}", re.MULTILINE | re.IGNORECASE),
    "ASS": re.compile(r"^[ \t]*\[(?:Script Info|Events)\][ \t]*$", re.MULTILINE | re.IGNORECASE),
    "SAMI": re.compile(r"\A\s*(?:<[!?][^<>]*>\s*){0,9}<sami\b", re.IGNORECASE),
    "YouTube XML": re.compile(r"\A\s*(?:<\?xml[^<>]*>\s*)?<(?:timedtext|transcript)\b"),
    "TTML": re.compile(r"\A\s*<(?:\?xml|!--|!DOCTYPE (?!html)|(?:\w+:)?tt\b)"),
    "JSON": re.compile(r'\A\s*(?:\[\s*)?\{\s*"'),
    "SRT": re.compile(r"^[ \t]*\d{1,5}:\d[\d:.,]{0,16}[ \t]*-->", re.MULTILINE),
    "SBV": re.compile(r"\A\s*\d+:\d\d:\d\d\.\d+,\d+:\d\d:\d\d\.\d+[ \t]*$", re.MULTILINE),
}
SUFFIXES = {
    suffix: name
    for name, suffixes in {
        "SRT": ".srt",
        "WebVTT": ".vtt",
        "ASS": ".ass .ssa",
        "TTML": ".ttml .dfxp .xml .imsc .itt",
        "SBV": ".sbv .sub",
        "SAMI": ".smi .sami",
        "SCC": ".scc",
        "EBU STL": ".stl",
        "YouTube XML": ".srv1 .srv2 .srv3",
        "JSON": ".json .jsonl .ndjson .json3",
        "CSV": ".csv .tsv .tab .txt",
    }.items()
    for suffix in suffixes.split()
}


def read_file(name: str, data: bytes, *, rate: FrameRate | None = None, first_line: int = 1) -> Document:
    """Read whatever a file holds.

    `rate` is for a table's timecodes. `first_line` is for a part of a long JSON Lines file.
    """
    limits.check_size(name, len(data))
    document = Document(name)
    if data.startswith(b"PK\x03\x04"):
        if not is_workbook(open_zip(name, io.BytesIO(data), 2 * limits.FILE_BYTES)):
            raise InputError("This is a zip. Unpack it first, or import it on its own.", file=name)
        document.format = "xlsx"
        read_workbook(data, document, rate)
        return document
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError("This is an old or password-protected Excel file. Save it as plain xlsx.", file=name)
    if is_stl(data):
        document.format = "EBU STL"
        read_stl(data, document)
        return document
    text = decode(name, data)
    if not text.strip():
        raise InputError("The file is empty.", file=name)
    document.format = _format_of(name, text[:20_000])
    if document.format == "JSON":
        _read_json(text, document, first_line)
    elif document.format == "CSV":
        read_delimited(text, document, rate)
    elif document.format == "EBU STL":
        raise InputError("This is not an EBU STL file. If it is another kind of STL, save it as SRT.", file=name)
    else:
        _SUBTITLE_READERS[document.format](text, document)
    for cues in document.programmes.values():
        if is_garbled([cue.text for cue in cues]):
            raise InputError(
                "The text is in no language that Togaki can read. It may be in another encoding: save it as UTF-8.",
                file=name,
            )
    return document


def _format_of(name: str, head: str) -> str:
    found = next((format_name for format_name, sign in _SIGNS.items() if sign.search(head)), None)
    if not found and len(PASTED_TIME.findall(head)) > max(1, len(re.findall(r"(?m)^\s*\S", head)) // 8):
        return "Transcript"
    found = found or SUFFIXES.get(PurePath(name).suffix.lower())
    if found or re.search(r"\A[^\x00-\x08]*[,;\t][^\x00-\x08]*\Z", head[:500]):
        return found or "CSV"
    raise InputError("This is not SRT, WebVTT, ASS, TTML, SBV, SAMI, SCC, EBU STL, CSV, TSV, xlsx or JSON.", file=name)


def _read_json(text: str, document: Document, first_line: int) -> None:
    one_object = re.match(r"\s*\{", text) and not re.search(r"\}[ \t]*\n\s*\{", text)
    listed = re.search(r'"(?:segments|transcription|events)"\s*:\s*\[', text) if one_object else None
    if listed and (events := events_in(parse_json(text, document.name), document.name)) is not None:
        document.programmes[""] = to_cues(events, document)
        return
    # ActivityNet's first value is an object, or in the official labels a version or a taxonomy. No line's is.
    nested = re.match(r'\s*\{\s*"(?:[^"]*"\s*:\s*\{|version"|taxonomy")', text)
    if nested and one_object and (videos := videos_of(parse_json(text, document.name))):
        document.format = "ActivityNet"
        read_activitynet(videos, document)
        return
    document.format = "JSON Lines"
    found = rows(document.name, text, first_line)
    first = next(found)
    if "caption" in first.values:
        document.pairs = [pair_from(row, caption=True, sentences=False) for row in chain([first], found)]
    elif "text" in first.values:
        document.programmes[""] = to_cues([event_from(row) for row in chain([first], found)], document)
    elif "sentences" in first.values:
        document.segments = [
            segment_from(row, labelled=row.values.get("label") is not None) for row in chain([first], found)
        ]
    else:
        raise InputError(
            'A line needs "sentences" for a segment, or "caption" for a pair.', file=first.file, line=first.line
        )


def timed_programmes(document: Document) -> list[list[Cue]]:
    """The cues of each programme in a file, which must hold some kind of timed text."""
    if document.programmes:
        return list(document.programmes.values())
    videos: dict[str | None, list[Cue]] = {}
    for pair in document.pairs:
        if pair.start is None or pair.end is None:
            raise InputError("The caption has no start and end times.", file=document.name, line=pair.line)
        videos.setdefault(pair.video, []).append(Cue(pair.start, pair.end, pair.caption, pair.caption, "?"))
    if not videos:
        raise InputError("The file holds labels or a manifest, and no timed text.", file=document.name)
    return list(videos.values())


def read_cues(name: str, data: bytes) -> list[Cue]:
    """Read the cues of a caption file or table, in reading order."""
    return [cue for cues in timed_programmes(read_file(name, data)) for cue in cues]
