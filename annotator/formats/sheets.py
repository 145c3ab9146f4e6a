"""The rows of a CSV, TSV or xlsx file, as text, below a header that may stand under a title."""

import csv
import datetime
import io
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice, takewhile
from typing import Any

from defusedxml import EntitiesForbidden
from defusedxml.ElementTree import iterparse

from annotator.formats import limits
from annotator.formats.timecodes import clock, parse_time
from annotator.text.messages import InputError

HEADINGS = {
    "start": "start starttime starttc startsec startseconds begin begintime in intime inpoint intc tcin timein from "
    "time timecode tc timestamp 開始 開始時間 開始時刻 開始点 開始秒 開始tc 開始タイムコード 提示時間 提示時刻 "
    "表示時刻 表示開始 時間 時刻 タイムコード イン in点 イン点 スタート",
    "end": "end endtime endtimecode endtc endsec endseconds stop out outtime outpoint outtc tcout timeout to 終了 "
    "終了時間 終了時刻 終了点 終了秒 終了tc 終了タイムコード 消去時間 消去時刻 表示終了 アウト out点 アウト点 エンド",
    "duration": "duration dur length 長さ 尺 表示時間 継続時間 デュレーション",
    "text": "text caption captions captiontext subtitle subtitles subtitletext closedcaption cc content transcript "
    "transcription utterance annotation "
    "dialogue sentence narration 字幕 字幕文 字幕本文 字幕テキスト 字幕内容 クローズドキャプション キャプション "
    "テキスト 本文 内容 文 セリフ せりふ 台詞 ナレーション 発話 テロップ",
    # Premiere's list of markers, where the words may be in either.
    "marker": "markername マーカー名",
    "speaker": "speaker voice character 話者 話者名 発話者 話し手",
    "file": "file filename captionfile subtitlefile ファイル ファイル名 字幕ファイル 字幕ファイル名",
    "programme": "programme program programmeid programid video videoid archiveid externalid assetid 番組 番組id "
    "番組番号 番組コード 動画 動画id 映像id アーカイブid 素材id 素材番号 管理番号",
    "id": "id no 番号",
    "label": "label verdict mark ラベル 判定 正負",
    "key": "key keyterm keyword term キー キーワード キー語 キーターム 重要語",
    "category": "category カテゴリ カテゴリー 分類 種別",
    "action": "action actionlabel 動作 動作ラベル 行動",
    "title": "title programmetitle programtitle name タイトル 題名 番組名 番組タイトル",
    "series": "series seriestitle シリーズ シリーズ名",
    "date": "date airdate broadcastdate 日付 放送日 放送年月日",
    "rate": "framerate fps rate フレームレート",
    "drop": "dropframe df ドロップフレーム",
    "offset": "starttimecode offset startoffset som 先頭タイムコード 先頭tc オフセット",
    "url": "mediafile videofile 映像ファイル 動画ファイル mediaurl url media videourl "
    "メディアurl 動画url 映像url メディア",
}
_COLUMN_OF = {heading: column for column, headings in HEADINGS.items() for heading in headings.split()}
_TITLE_ROWS = 50
# The ids of the number formats that Japanese Excel has built in, and those of them that show a time.
_JAPANESE_FORMATS = {*range(27, 37), *range(50, 59)}
_JAPANESE_TIMES = {32, 33}
_ONLY_TIMES = ({"start", "end"}, {"start", "duration"}, {"start", "end", "duration"})

NumberedRow = tuple[int, list[str]]
# For a table of something other than timed text: the place of each known column, if a row is its header.
Header = Callable[[list[str]], dict[str, int]]


@dataclass
class Table:
    """`columns` gives each known column's place. `rows` has the rows below the header, without the empty ones."""

    columns: dict[str, int]
    headings: list[str]
    rows: Iterator[NumberedRow]
    delimiter: str = ""


def delimited_table(text: str, name: str, header: Header | None = None) -> Table | None:
    """The table under whichever separator makes a header of one of the first rows."""
    limits.check_count(name, text.count("\n") // 4)
    head = text[:100_000]
    for has_header in (True, False):
        for delimiter in ",\t;|":
            try:
                found = find_table(_delimited_rows(head, delimiter, name, strict=False), header, has_header)
            except InputError:
                continue
            if found and (table := find_table(_delimited_rows(text, delimiter, name), header, has_header)):
                table.delimiter = delimiter
                return table
    return None


def _delimited_rows(text: str, delimiter: str, name: str, strict: bool = True) -> Iterator[NumberedRow]:
    # Programs that write tabs seldom quote, so a quotation mark there is text unless it encloses the whole cell.
    unquoted = delimiter == "\t" and re.search(r'(?:^|\t)"(?!(?:[^"]|"")*+"(?:\t|$))', text, re.MULTILINE)
    reader = csv.reader(
        io.StringIO(text),
        delimiter=delimiter,
        quotechar=None if unquoted else '"',
        skipinitialspace=True,
        strict=strict,
    )
    line = 1
    try:
        for row in reader:
            yield line, row
            line = reader.line_num + 1
    except csv.Error:
        raise InputError(
            "A quotation mark is unclosed, or stands in the middle of a cell.", file=name, line=line
        ) from None


def workbook_tables(data: bytes, name: str, header: Header | None = None) -> Iterator[tuple[str, Table | None]]:
    """The title of each visible sheet that holds anything, and its table if any. A formula gives its last result."""
    import openpyxl

    def rows(sheet: "openpyxl.worksheet._read_only.ReadOnlyWorksheet") -> Iterator[NumberedRow]:
        sheet.reset_dimensions()
        try:
            for line, row in enumerate(sheet.iter_rows(max_col=limits.COLUMNS), 1):
                limits.check_count(name, line // 2)
                if any(cell.value is not None for cell in row):
                    yield line, ["" if cell.value is None else _cell_text(_as_shown(cell)) for cell in row]
        except InputError:
            raise
        except Exception:
            raise _damaged(name) from None

    try:
        _refuse_entities(data)
        with warnings.catch_warnings(action="ignore"):
            workbook = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    except EntitiesForbidden:
        raise InputError("XML entities may not be declared.", file=name) from None
    except Exception:  # openpyxl lets through whatever its zip and XML readers raise.
        raise _damaged(name) from None
    for sheet in workbook.worksheets:
        if sheet.sheet_state == "visible" and (first := next(rest := rows(sheet), None)):
            yield sheet.title, find_table(chain([first], rest), header)


def _refuse_entities(data: bytes) -> None:
    """Where lxml is installed, openpyxl reads some parts with it instead of defusedxml, and it expands entities."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for part in archive.namelist():
            if part.endswith((".xml", ".rels")):
                with archive.open(part) as stream:
                    next(iterparse(stream, ["start"]))  # They are declared before the first element.


def _damaged(name: str) -> InputError:
    return InputError("The workbook is damaged. Open it in Excel and save it again as xlsx.", file=name)


def _as_shown(cell: Any) -> object:
    """openpyxl leaves a bare number where Excel shows a Japanese date or time, or pads and parts its digits."""
    from openpyxl.utils.datetime import from_excel

    if cell.data_type != "n" or not cell.has_style or cell.value < 0:
        return cell.value
    if (built_in := cell.style_array.numFmtId) in _JAPANESE_FORMATS:
        return from_excel(cell.value, cell.parent.parent.epoch, timedelta=built_in in _JAPANESE_TIMES)
    pattern = re.sub(r'["\\!]', "", cell.number_format)
    if re.fullmatch(r"00[0:;-]*0|00", pattern) and cell.value == int(cell.value):
        digits = f"{int(cell.value):0{pattern.count('0')}}"
        extra = len(digits) - pattern.count("0")
        return digits[:extra] + pattern.replace("0", "{}").format(*digits[extra:])
    return cell.value


def _cell_text(cell: object) -> str:
    if isinstance(cell, datetime.timedelta):
        return clock(cell.total_seconds())
    if isinstance(cell, datetime.datetime):
        # Excel keeps a time of 24 hours or more as a day in 1900.
        return (
            clock((cell - datetime.datetime(1899, 12, 31)).total_seconds())
            if cell.year <= 1900
            else cell.isoformat(" ")
        )
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return str(cell).replace("_x000D_", "")


def plain_heading(heading: str) -> str:
    plain = unicodedata.normalize("NFKC", heading[:80]).lower()
    return re.sub(r"[(\[][^)\]]*[)\]]|[_\s](?:m?s|m?sec|seconds)$| - (?:hh:|ss\.).*|[\W_]", "", plain)


def column_of(heading: str) -> str | None:
    return _COLUMN_OF.get(plain_heading(heading))


def find_table(
    rows: Iterable[NumberedRow], header: Header | None = None, has_header: bool | None = None
) -> Table | None:
    """Unless `has_header` says which it is, a table is taken to have none only if none is found."""
    filled = ((line, row) for line, row in rows if any(cell.strip() for cell in row))
    top = list(islice(filled, _TITLE_ROWS))
    for at, (_, row) in enumerate(top if has_header is not False else ()):
        if columns := (header or _header)(row):
            return Table(columns, row, chain(top[at + 1 :], filled))
    above: list[str] = []
    for at, (_, row) in enumerate(() if has_header or header else top):
        if columns := _bare_columns(row) or _elan_columns(row):
            # Under a heading such as "speaker", the last column is not the text: the table lacks one.
            heading = above[columns["text"]] if columns["text"] < len(above) else ""
            return Table(columns, [], chain(top[at:], filled)) if column_of(heading) in (None, "text") else None
        above = row
    for at, (_, row) in enumerate(() if has_header or header else top[:3]):
        known = {column: place for place, heading in enumerate(row[: limits.COLUMNS]) if (column := column_of(heading))}
        # A manifest with nothing but fields of its own.
        if (
            known.keys() & {"file", "programme"}
            and not known.keys() & {"start", "end", "label"}
            and "".join(row[1:]).strip()
        ):
            return Table(known, row, chain(top[at + 1 :], filled))
    return None


def _header(row: list[str]) -> dict[str, int]:
    columns: dict[str, int] = {}
    for place, heading in enumerate(row[: limits.COLUMNS]):
        if column := column_of(heading):
            columns.setdefault(column, place)
    if "marker" in columns:
        described = (
            place for place, heading in enumerate(row) if plain_heading(heading) in ("description", "comment", "説明")
        )
        columns.setdefault("text", next(described, columns["marker"]))
    unknown = [place for place, heading in enumerate(row) if heading.strip() and not column_of(heading)]
    if len(unknown) == 1 and columns.keys() - {"id", "speaker"} in _ONLY_TIMES:
        columns["text"] = unknown[0]
    about = columns.keys() & {"file", "programme", "id"}
    details = columns.keys() & {"title", "series", "date", "rate", "offset", "url"}
    timed = columns.keys() & {"start", "offset"} and columns.keys() & {"text", "label"}
    return columns if timed or (about and (details or "text" in columns or len(about) > 1)) else {}


def _bare_columns(row: list[str]) -> dict[str, int]:
    """With no header, a row is taken for a start, perhaps an end, and a text, perhaps after a running number."""
    cells = [cell.strip() for cell in row]
    while not cells[-1]:
        cells.pop()
    first = int(len(cells) > 2 and cells[0].isdecimal() and (len(cells) == 4 or ":" in cells[1]))
    times = cells[first:-1]
    if len(times) not in (1, 2) or not all(map(_is_time, times)) or _is_time(cells[-1]):
        return {}
    if len(times) == 1 and times[0].isdecimal():
        return {}  # It may as well be a running number.
    return dict(zip(("start", "end"), range(first, len(cells) - 1), strict=False)) | {"text": len(cells) - 1}


def _elan_columns(row: list[str]) -> dict[str, int]:
    """ELAN writes a tier, perhaps a participant, then a start, an end and a duration, each in up to three spellings."""
    cells = [cell.strip() for cell in row[:14]]
    first = next((place for place in (1, 2) if place < len(cells) and _is_time(cells[place])), 0)
    times = list(takewhile(_is_time, cells[first:])) if first and not _is_time(cells[0]) else []
    if not times or not "".join(cells[first + len(times) :][:1]):
        return {}
    shapes = [(":" in time, "." in time) for time in times]
    alike = [first + place for place, shape in enumerate(shapes) if shape == shapes[0]]
    if len(alike) == 3:
        start, end, duration = (parse_time(cells[place]) for place in alike)
        is_elan = abs(end - start - duration) < 0.01
    else:
        is_elan = len(alike) == 2 and first == 2
    return {"speaker": first - 1, "start": alike[0], "end": alike[1], "text": first + len(times)} if is_elan else {}


def _is_time(text: str) -> bool:
    try:
        parse_time(text)
    except InputError:
        return False
    return True
