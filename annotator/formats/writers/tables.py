"""Any rows under named columns, in the three formats that tables have."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from annotator.formats.writers import WRITERS
from annotator.formats.writers.spreadsheets import csv_table, xlsx_table
from annotator.formats.writers.streams import in_chunks, to_json


class TableWriter(NamedTuple):
    write: Callable[[Sequence[str], Iterable[Sequence[Any]]], Iterator[bytes]]
    suffix: str
    content_type: str


@in_chunks
def _json_table(columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> Iterator[str]:
    return (to_json(dict(zip(columns, row, strict=True))) + "\n" for row in rows)


TABLES = {
    "csv": TableWriter(csv_table, *WRITERS["csv"][1:3]),
    "xlsx": TableWriter(partial(xlsx_table, title="Sheet"), *WRITERS["xlsx"][1:3]),
    "jsonl": TableWriter(_json_table, *WRITERS["jsonl"][1:3]),
}
