"""Tables of cues, of captions, of marks, and manifests of programmes. The header tells which one a table is."""

import datetime
import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from statistics import median
from urllib.parse import urlsplit

from annotator.formats import limits
from annotator.formats.containers import is_media
from annotator.formats.events import Event, Run
from annotator.formats.records import Document, ManifestRow, MarkRow, Pair
from annotator.formats.screens import to_cues
from annotator.formats.sheets import Table, column_of, delimited_table, workbook_tables
from annotator.formats.timecodes import SMPTE, FrameRate, clock, parse_time, rate_of, timecode_number
from annotator.text.messages import InputError, Message

_LABELS = {
    spelling: label
    for label, spellings in {
        "positive": "positive pos p yes true 1 + 正 正例 はい ○ 〇",
        "negative": "negative neg n no false 0 - -1 負 負例 いいえ ×",
        "unsure": "unsure ? 不明 保留 △",
    }.items()
    for spelling in spellings.split()
}
_CATEGORIES = {"場所": "place", "地名": "place", "人物": "person", "人": "person"}
_DETAILS = ("title", "series", "date", "rate", "drop", "offset", "url")
_MILLISECONDS = re.compile(r"(?<![a-z.])(?:ms|msec|milliseconds?)\b|ミリ秒")
_YES = ("1", "true", "yes", "y", "df", "drop", "はい", "あり", "○")


def read_delimited(text: str, document: Document, rate: FrameRate | None) -> None:
    table = delimited_table(text, document.name)
    if table is None:
        raise _no_header(document)
    _TableReader(table, document, rate).read()


def read_workbook(data: bytes, document: Document, rate: FrameRate | None) -> None:
    """Every sheet with a header is read. Where several hold cues, each is a programme named by its sheet."""
    by_sheet = {}
    for title, table in workbook_tables(data, document.name):
        if table is None:
            document.note(Message('The sheet "%(sheet)s" has no header, and was left out.', {"sheet": title}))
            continue
        _TableReader(table, document, rate).read()
        if "" in document.programmes:
            by_sheet[title] = document.programmes.pop("")
    for title, cues in by_sheet.items():
        document.programmes.setdefault(title if len(by_sheet) > 1 else "", []).extend(cues)
    if not (document.programmes or document.pairs or document.marks or document.manifest):
        raise _no_header(document)


def _no_header(document: Document) -> InputError:
    return InputError(
        "No header row was found. A table of cues needs the columns start and text (開始 and 字幕).",
        file=document.name,
        line=1,
    )


class _TableReader:
    def __init__(self, table: Table, document: Document, rate: FrameRate | None) -> None:
        self.table, self.document, self.rate = table, document, rate
        self.columns = dict(table.columns)
        self.row: list[str] = []
        self.line = 0
        self.noted_rate = False
        self.in_milliseconds = False

    def read(self) -> None:
        columns = self.columns
        if "text" in columns or "label" in columns:
            # In a manifest these words mean the programme's first frame, and elsewhere the row's own start.
            if "start" not in columns and "offset" in columns:
                columns["start"] = columns["offset"]
        elif "offset" not in columns and "start" in columns:
            columns["offset"] = columns["start"]
        try:
            if "label" in columns and "start" in columns and ("key" in columns or "text" not in columns):
                self.document.marks += [self._mark() for _ in self._rows()]
            elif "text" in columns and "start" in columns:
                self._read_cues()
            elif "text" in columns:
                self.document.pairs += [self._pair() for _ in self._rows()]
            else:
                self.document.manifest += [self._manifest_row() for _ in self._rows()]
        except InputError as error:
            if error.message.file:
                raise
            cause = error.message
            raise InputError(cause.template, file=self.document.name, line=self.line, **cause.values) from None

    def _rows(self) -> Iterator[None]:
        headings = self.table.headings
        width = max((place + 1 for place, heading in enumerate(headings) if heading.strip()), default=0)
        for count, (self.line, self.row) in enumerate(self.table.rows, 1):  # noqa: B020
            limits.check_count(self.document.name, count)
            if self.row == headings:
                continue  # as when tables are pasted one under another
            if self.table.delimiter and width == len(headings) > 0 and "".join(self.row[width:]).strip():
                raise InputError(
                    "The row has more cells than the header. Put quotation marks around a text with commas."
                )
            yield

    def _cell(self, column: str, limit: int = limits.NAME) -> str:
        place = self.columns.get(column, len(self.row))
        text = self.row[place].strip() if place < len(self.row) else ""
        return limits.check_length(self.document.name, self.line, text, limit)

    def _required(self, column: str) -> str:
        if value := self._cell(column):
            return value
        raise InputError('"%(field)s" is missing.', field=column)

    def _time(self, column: str) -> float:
        value = self._required(column)
        rate = FrameRate.parse(self._cell("rate")) if self._cell("rate") else self.rate
        if not rate and not self.noted_rate and SMPTE.fullmatch(value) and ";" not in value:
            self.noted_rate = True
            self.document.note(
                Message("No frame rate is given, so timecodes were read at 30 fps. A manifest can give another."),
                self.line,
            )
        if column == "start":
            self.document.timecode_rate = rate_of(value, rate) or self.document.timecode_rate
        heading = self.table.headings[self.columns[column]] if self.table.headings else ""
        if (self.in_milliseconds or _MILLISECONDS.search(heading.lower())) and ":" not in value:
            return parse_time(value.replace(",", "") + "e-3")
        if re.fullmatch(r"[1-9]\d{0,2},\d{3}(\.\d+)?", value):
            if "." not in value and self.table.delimiter != ";":
                raise InputError('"%(value)s" may be thousands or decimals. Write it without the comma.', value=value)
            value = value.replace(",", "") if "." in value else value
        return parse_time(value, rate)

    def _end(self, start: float) -> float:
        if self._cell("end"):
            return self._time("end")
        return round(start + self._time("duration"), 6) if self._cell("duration") else math.inf

    def _programme(self) -> str:
        return self._cell("programme") or self._cell("file")

    def _find_unit(self) -> None:
        """Whisper writes milliseconds, and does not say so. In seconds, its cues would each last many minutes."""
        top = list(islice(self.table.rows, 50))
        self.table.rows = chain(top, self.table.rows)
        places = [self.columns["start"], self.columns.get("end", self.columns.get("duration", limits.COLUMNS))]
        lengths = []
        for _, row in top:
            cells = [row[place] for place in places if place < len(row)]
            if len(cells) == 2 and not re.search("[:：分秒]", "".join(cells)):
                with suppress(InputError):
                    start, last = map(parse_time, cells)
                    lengths.append(last - start if "end" in self.columns else last)
        if lengths and median(lengths) >= 600 and not _MILLISECONDS.search(" ".join(self.table.headings).lower()):
            self.in_milliseconds = True
            self.document.note(Message("The times are too large to be seconds, and were read as milliseconds."))

    def _read_cues(self) -> None:
        events: dict[str, list[Event]] = {}
        if (
            self.table.headings
            and "marker" not in self.columns
            and not column_of(heading := self.table.headings[self.columns["text"]])
        ):
            self.document.note(Message('The column "%(heading)s" was taken for the text.', {"heading": heading[:80]}))
        self._find_unit()
        programme = ""
        for _ in self._rows():
            text = self._cell("text", limits.TEXT) or self._cell("marker", limits.TEXT)
            if not text and not re.match(r"\d", self._cell("start")):
                self.document.note(Message("A row with no time and no text was left out."), self.line)
                continue
            if is_negative := re.match(r"-\d", self._cell("start")):
                self.document.note(Message("A time below zero was read as zero."), self.line)
            start = 0.0 if is_negative else self._time("start")
            programme = self._programme() or programme  # People name it on its first row only, or merge the cells.
            event = Event(start, self._end(start), [Run(text)], text, self.line, self._cell("speaker"))
            events.setdefault(programme, []).append(event)
        for name, found in (events or {"": []}).items():
            self.document.programmes.setdefault(name, []).extend(to_cues(found, self.document))

    def _pair(self) -> Pair:
        name = self._cell("id") or f"{self._programme()}#{self.line}"
        caption = self._cell("text", limits.TEXT)
        return Pair(name, caption, video=self._programme() or None, action=self._cell("action") or None, line=self.line)

    def _mark(self) -> MarkRow:
        label = _LABELS.get(_plain(self._required("label")))
        if label is None:
            raise InputError('"label" must be positive, negative or unsure.')
        written = _plain(self._cell("start")), _plain(self._cell("end"))
        timecodes = written if all(map(SMPTE.fullmatch, written)) else None
        if timecodes and not (self.rate or self._cell("rate")):  # The programme's rate counts them.
            start, end = (float(timecode_number(timecode)[0]) for timecode in timecodes)
        else:
            end = self._end(start := self._time("start"))
        if end == math.inf:
            raise InputError('"%(field)s" is missing.', field="end")
        category = _plain(self._cell("category"))
        category = _CATEGORIES.get(category, category)
        programme = self._cell("programme") or self._cell("file", 1000) or self._required("file")
        return MarkRow(programme, start, end, label, self._cell("key"), category or None, self.line, timecodes)

    def _manifest_row(self) -> ManifestRow:
        file, external_id = self._cell("file", 1000), self._cell("programme") or self._cell("id")
        if not file and not external_id:
            raise InputError('"%(field)s" is missing.', field="file")
        offset = _plain(self._cell("offset"))
        rate = self._frame_rate(offset)
        if offset and not SMPTE.fullmatch(offset):
            whole, fraction = divmod(parse_time(offset), 1)
            if fraction:
                raise InputError('"%(value)s" is not a timecode, such as 10:00:00:00.', value=offset[:40])
            offset = f"{clock(whole).removesuffix('.000')}:00"
        if offset:
            timecode_number(offset)
            offset = rate.timecode(rate.frames(offset)) if rate else offset
        url = self._cell("url", 1000)
        media_file = url if not _is_web_address(url) and is_media(url) and not re.match(r"(?!s3:)\w\w+:", url) else ""
        if url and not media_file and not _is_web_address(url):
            raise InputError("A media URL starts with http:// or https://.")
        url = "" if media_file else url
        date = _date(self._cell("date")) if self._cell("date") else None
        title, series = self._cell("title"), self._cell("series")
        return ManifestRow(
            file, external_id, title, series, date, rate, offset, url, self.line, self._own_fields(), media_file
        )

    def _own_fields(self) -> tuple[tuple[str, str], ...]:
        """Two columns with one heading are one field."""
        read = ["file", "programme" if "programme" in self.columns else "id", *_DETAILS]
        taken, found = {self.columns.get(column) for column in read}, defaultdict(list)
        for place, (heading, cell) in enumerate(zip(self.table.headings, self.row, strict=False)):
            if place not in taken and heading.strip() and cell.strip():
                found[" ".join(heading.split())[: limits.NAME]].append(cell.strip())
        name = self.document.name
        return tuple(
            (heading, limits.check_length(name, self.line, "; ".join(cells))) for heading, cells in found.items()
        )

    def _frame_rate(self, offset: str) -> FrameRate | None:
        """Whether frames are dropped is said beside the rate, in a column, or by the start timecode's semicolon."""
        written = self._cell("rate")
        if not written:
            return None
        rate = FrameRate.parse(written)
        if self._cell("drop"):
            return FrameRate.parse(f"{float(rate.fps):.5g} {'DF' if _plain(self._cell('drop')) in _YES else 'NDF'}")
        if SMPTE.fullmatch(offset) and not re.search("df|drop", _plain(written)):
            return FrameRate.of(float(rate.fps), ";" in offset)
        return rate


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).lower()


def _is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    return parts.scheme in ("http", "https") and bool(parts.netloc)


def _date(text: str) -> datetime.date:
    """The year comes first, in the Western or a Japanese era: 01/02/2024 could be either of two days."""
    eras = {"令和": 2018, "r": 2018, "平成": 1988, "h": 1988, "昭和": 1925, "s": 1925}
    plain = _plain(text).replace("元年", "1年")
    match = re.match(r"(?:(\d{4})|(令和|平成|昭和|[rhs])(\d\d?))[-/.年]\s*(\d\d?)[-/.月]\s*(\d\d?)(?!\d)", plain)
    try:
        if match:
            year = int(match[1]) if match[1] else eras[match[2]] + int(match[3])
            return datetime.date(year, int(match[4]), int(match[5]))
        return datetime.date.fromisoformat(plain)
    except ValueError:
        raise InputError(
            '"%(value)s" is not a date with the year first, such as 2024-04-01.', value=text[:40]
        ) from None
