"""An authority list: a table of names, a row each, in CSV, TSV or xlsx."""

import io
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from more_itertools import map_reduce

from annotator.formats import limits
from annotator.formats.archives import is_workbook, open_zip
from annotator.formats.decoding import decode
from annotator.formats.sheets import Table, delimited_table, plain_heading, workbook_tables
from annotator.formats.writers.spreadsheets import csv_table, csv_text, xlsx_table
from annotator.gazetteer.subjects import PERSON, PLACE, Level
from annotator.text.messages import InputError

FORMATS = ("csv", "xlsx")
MOST_ROWS = 20_000  # An import is one transaction, which others may be waiting for.
COLUMNS = ("id", "kind", "name", "aliases", "readings", "parent", "level", "outside_ids", "note", "area")
HEADINGS = {
    "id": "id code no 番号 コード 管理番号 典拠id 典拠番号",
    "kind": "kind category type 種別 種類 区分 分類 カテゴリ カテゴリー",
    "name": "name spelling preferredname preferredspelling preflabel 名前 名称 正式名称 "
    "統一名称 優先表記 表記 標目 見出し 氏名",
    "aliases": "aliases alias variants othernames altlabel 別名 別称 別表記 異表記",
    "readings": "readings reading kana 読み よみ ヨミ 読み方 読み仮名 よみがな ヨミガナ ふりがな フリガナ",
    "parent": "parent parentid broader 親 親id 上位 上位id 上位語 所在地",
    "level": "level 階層 レベル",
    "outside_ids": "outsideids outsideid externalids ids 外部id",
    "note": "note notes comment 備考 注記 メモ",
}
# A column with one of these headings holds ids of that scheme.
SCHEMES = ("wikidata", "geonames", "viaf", "ndl", "isni")
_COLUMN_OF = {heading: column for column, headings in HEADINGS.items() for heading in headings.split()}
_COLUMN_OF |= {scheme + ending: scheme for scheme in SCHEMES for ending in ("", "id")}
_SEVERAL = ("aliases", "readings", "outside_ids")  # 別名1, 別名2 and so on
_LEVELS = {
    "国": Level.COUNTRY,
    "都道府県": Level.PREFECTURE,
    "市区町村": Level.TOWN,
    "市町村": Level.TOWN,
    "区": Level.WARD,
}
_KINDS = dict.fromkeys(("地名", "場所", "places", "location", *_LEVELS, *Level), PLACE)
_KINDS |= dict.fromkeys(("人名", "人物", "個人名", "persons", "people"), PERSON)
_SEPARATOR = re.compile("[;；|｜\n]")


@dataclass(frozen=True)
class NameRow:
    """`id` is the list's own. `parent` is another row's id, or a spelling. `area` is only written."""

    name: str
    id: str = ""
    kind: str = ""
    aliases: tuple[str, ...] = ()
    readings: tuple[str, ...] = ()
    parent: str = ""
    level: str = ""
    outside_ids: tuple[str, ...] = ()
    note: str = ""
    area: str = ""
    line: int | None = None


def split_values(cell: str) -> list[str]:
    """Values part at a semicolon, a bar or a line's end, or in a cell that has none of those, at 、."""
    parts = _SEPARATOR.split(cell) if _SEPARATOR.search(cell) else cell.split("、")
    return [value for part in parts if (value := " ".join(part.split()))]


def join_values(values: Iterable[str]) -> str:
    cell = "; ".join(values)
    return f"{cell};" if "、" in cell and ";" not in cell else cell


def _header(row: list[str]) -> dict[str, int]:
    """A column that may come several times is keyed by its name and its place."""
    columns: dict[str, int] = {}
    for place, heading in enumerate(map(plain_heading, row[: limits.COLUMNS])):
        if (several := _COLUMN_OF.get(heading.rstrip("0123456789"))) in _SEVERAL:
            columns[f"{several} {place}"] = place
        elif column := _COLUMN_OF.get(heading):
            columns.setdefault(column, place)
    return columns if "name" in columns else {}


def _tables(file: str, data: bytes) -> list[Table]:
    limits.check_size(file, len(data))
    if data.startswith(b"PK\x03\x04") and is_workbook(open_zip(file, io.BytesIO(data), 2 * limits.FILE_BYTES)):
        return [table for _, table in workbook_tables(data, file, _header) if table]
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError("This is an old or password-protected Excel file. Save it as plain xlsx.", file=file)
    if not (text := decode(file, data)).strip():
        raise InputError("The file is empty.", file=file)
    return [table] if (table := delimited_table(text, file, _header)) else []


def _row(file: str, line: int, cells: list[str], places: dict[str, list[int]]) -> NameRow:
    def cells_of(column: str) -> list[str]:
        return [csv_text(cells[place]) for place in places.get(column, ()) if place < len(cells)]

    def one(column: str) -> str:
        return " ".join("".join(cells_of(column)).split())

    def code(column: str) -> str:
        return unicodedata.normalize("NFKC", one(column))

    def several(column: str) -> list[str]:
        return [value for cell in cells_of(column) for value in split_values(cell)]

    if not one("name"):
        raise InputError('"%(field)s" is missing.', field="name", file=file, line=line)
    kind, level = code("kind").lower(), code("level").lower()
    if level and (level := _LEVELS.get(level, level)) not in list(Level):
        raise InputError("The level must be empty, or one of: %(known)s.", known=", ".join(Level), file=file, line=line)
    ids = several("outside_ids") + [f"{scheme}:{value}" for scheme in SCHEMES for value in several(scheme)]
    return NameRow(
        one("name"),
        code("id"),
        _KINDS.get(kind, kind),
        tuple(several("aliases")),
        tuple(several("readings")),
        code("parent"),
        str(level),
        tuple(ids),
        one("note"),
        line=line,
    )


def read_names(file: str, data: bytes) -> list[NameRow]:
    """Every sheet with a header is read."""
    tables, rows = _tables(file, data), list[NameRow]()
    if not tables:
        raise InputError("No header row was found. A list of names needs the column name (名称).", file=file, line=1)
    lines_of: dict[str, int | None] = {}
    for table in tables:
        places = map_reduce(table.columns, lambda key: key.split()[0], table.columns.__getitem__)
        for line, cells in table.rows:
            if len(rows) == MOST_ROWS:
                raise InputError(
                    "The file holds more than the limit of %(limit)s names. Split it.", limit=MOST_ROWS, file=file
                )
            rows.append(row := _row(file, line, cells, places))
            if row.id in lines_of:
                raise InputError(
                    "The id %(id)s is also on line %(other)s.", id=row.id, other=lines_of[row.id], file=file, line=line
                )
            if row.id:
                lines_of[row.id] = line
    if not rows:
        raise InputError("The table has a header, and no names.", file=file)
    return rows


def write_names(rows: Iterable[NameRow], format_name: str) -> Iterator[bytes]:
    cells = ([getattr(row, column) for column in COLUMNS] for row in rows)
    table = ([join_values(cell) if isinstance(cell, tuple) else cell for cell in row] for row in cells)
    return xlsx_table(COLUMNS, table, "names") if format_name == "xlsx" else csv_table(COLUMNS, table)
