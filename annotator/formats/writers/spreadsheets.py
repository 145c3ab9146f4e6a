"""CSV and xlsx that open correctly in Japanese Excel, and never hold a formula."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, product
from string import ascii_uppercase
from typing import Any

from more_itertools import spy

from annotator.formats.writers.entries import COLUMNS, EntryRecord
from annotator.formats.writers.streams import in_chunks, xml, zipped

SHEET_ROWS = 1_048_575  # Excel's limit, less the header
_CELL_LENGTH = 16_000  # Excel's limit is 32,767 UTF-16 units, of which a character may take two.
# Japanese Excel also takes the full-width signs for the start of a formula.
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_LETTERS = ["".join(letters) for size in (1, 2, 3) for letters in product(ascii_uppercase, repeat=size)]
_WIDTHS = {
    "programme": 22,
    "title": 28,
    "key": 18,
    "name": 22,
    "aliases": 28,
    "readings": 28,
    "outside_ids": 32,
    "text": 70,
    "approved_at": 22,
    "start_timecode": 15,
    "end_timecode": 15,
}

_MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
_RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_PACKAGE = "http://schemas.openxmlformats.org/package/2006"
_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml"
_DEFAULT_TYPES = (
    '<Default Extension="xml" ContentType="application/xml"/>'
    '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
)
_DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_FONT = '<sz val="11"/><name val="Yu Gothic"/><charset val="128"/>'
# The second cell format is the header's. The third is text, so that editing a cell cannot turn it into a formula.
_STYLES = (
    f'<styleSheet xmlns="{_MAIN}"><fonts count="2"><font>{_FONT}</font><font><b/>{_FONT}</font></fonts>'
    '<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill>'
    '</fills><borders count="1"><border/></borders><cellStyleXfs count="1"><xf/></cellStyleXfs>'
    '<cellXfs count="3"><xf xfId="0"/><xf xfId="0" fontId="1" applyFont="1"/>'
    '<xf xfId="0" numFmtId="49" applyNumberFormat="1"/></cellXfs>'
    '<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>'
)


class _Echo:
    def write(self, line: str) -> str:
        return line


def csv_cell(value: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would run."""
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def csv_text(cell: str) -> str:
    """What `csv_cell` was given."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell


def _table(entries: Iterable[EntryRecord]) -> tuple[list[str], Iterator[list[Any]]]:
    """The programmes' own fields come last."""
    first, entries = spy(entries)
    own = [f"programme {name}" if name in COLUMNS else name for each in first for name in each.programme.own_fields]
    rows = ((*entry.values(), *entry.programme.own_fields.values()) for entry in entries)
    return [*COLUMNS, *own], (["; ".join(value) if isinstance(value, list) else value for value in row] for row in rows)


def write_csv(entries: Iterable[EntryRecord]) -> Iterator[bytes]:
    return csv_table(*_table(entries))


def write_xlsx(entries: Iterable[EntryRecord]) -> Iterator[bytes]:
    return xlsx_table(*_table(entries), "entries")


@in_chunks
def csv_table(columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> Iterator[str]:
    writer = csv.writer(_Echo())
    yield "\ufeff" + writer.writerow(map(csv_cell, columns))  # Without the mark, Japanese Excel assumes Shift_JIS.
    for row in rows:
        yield writer.writerow(map(csv_cell, row))


def xlsx_table(columns: Sequence[str], rows: Iterable[Sequence[Any]], title: str) -> Iterator[bytes]:
    """Written here because openpyxl and XlsxWriter finish the whole file before they give its first byte."""
    return zipped(_workbook(columns, iter(rows), title))


def _workbook(
    columns: Sequence[str], rows: Iterator[Sequence[Any]], title: str
) -> Iterator[tuple[str, Iterable[bytes]]]:
    count, first = 0, list(islice(rows, 1))
    while first or not count:
        count += 1
        yield f"xl/worksheets/sheet{count}.xml", _sheet(columns, chain(first, islice(rows, SHEET_ROWS - 1)))
        first = list(islice(rows, 1))
    numbers = range(1, count + 1)
    sheets = "".join(f'<sheet name="{title}{n if n > 1 else ""}" sheetId="{n}" r:id="rId{n}"/>' for n in numbers)
    parts = {"workbook": "sheet.main", "styles": "styles"} | {f"worksheets/sheet{n}": "worksheet" for n in numbers}
    types = "".join(
        f'<Override PartName="/xl/{part}.xml" ContentType="{_TYPE}.{kind}+xml"/>' for part, kind in parts.items()
    )
    for name, text in {
        "xl/workbook.xml": f'<workbook xmlns="{_MAIN}" xmlns:r="{_RELATIONS}"><sheets>{sheets}</sheets></workbook>',
        "xl/styles.xml": _STYLES,
        "xl/_rels/workbook.xml.rels": _relations(
            [*(("worksheet", f"worksheets/sheet{n}.xml") for n in numbers), ("styles", "styles.xml")]
        ),
        "_rels/.rels": _relations([("officeDocument", "xl/workbook.xml")]),
        "[Content_Types].xml": f'<Types xmlns="{_PACKAGE}/content-types">{_DEFAULT_TYPES}{types}</Types>',
    }.items():
        yield name, [(_DECLARATION + text).encode()]


def _relations(targets: list[tuple[str, str]]) -> str:
    listed = "".join(
        f'<Relationship Id="rId{number}" Type="{_RELATIONS}/{kind}" Target="{target}"/>'
        for number, (kind, target) in enumerate(targets, 1)
    )
    return f'<Relationships xmlns="{_PACKAGE}/relationships">{listed}</Relationships>'


@in_chunks
def _sheet(columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> Iterator[str]:
    yield f'{_DECLARATION}<worksheet xmlns="{_MAIN}"><sheetViews><sheetView workbookViewId="0">'
    yield '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews><cols>'
    for number, column in enumerate(columns, 1):
        yield f'<col min="{number}" max="{number}" width="{_WIDTHS.get(column, 12)}" customWidth="1"/>'
    yield f"</cols><sheetData>{_row(1, columns, style=1)}"
    for number, row in enumerate(rows, 2):
        yield _row(number, row, style=2)
    yield "</sheetData></worksheet>"


def _row(number: int, values: Iterable[Any], style: int) -> str:
    cells = []
    for letter, value in zip(_LETTERS, values, strict=False):
        if isinstance(value, bool):
            cells.append(f'<c r="{letter}{number}" t="b"><v>{value:d}</v></c>')
        elif isinstance(value, int | float):
            cells.append(f'<c r="{letter}{number}"><v>{value}</v></c>')
        elif value:
            text = xml(value[:_CELL_LENGTH])
            if "_x" in text:  # Excel reads _x0041_ as A.
                text = re.sub(r"_(?=x[0-9A-Fa-f]{4}_)", "_x005F_", text)
            cells.append(
                f'<c r="{letter}{number}" s="{style}" t="inlineStr"><is><t xml:space="preserve">{text}</t></is></c>'
            )
    return f'<row r="{number}">{"".join(cells)}</row>'
