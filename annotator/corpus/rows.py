"""Writing many rows of plain numbers and text, several times as fast as the ORM, which builds a model for each."""

from collections.abc import Iterable, Sequence
from itertools import chain, groupby
from typing import Any

from django.db import connection, models
from django.db.models import F
from more_itertools import chunked

# SQLite takes 32,766 values in a statement, and its word index writes a segment after each.
ROWS_A_STATEMENT = 1000


def _columns(model: type[models.Model], names: Iterable[str]) -> list[str]:
    fields = {field.attname: field for field in model._meta.concrete_fields}
    return [connection.ops.quote_name(str(fields[name].column)) for name in names]


def copy_rows(table: str, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> int:
    """On SQLite it returns the last id. It uses the driver itself, since Django's cursor reads each statement again."""
    last, names = 0, f"{table} ({', '.join(columns)})"
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if connection.vendor == "postgresql":
            with cursor.copy(f"COPY {names} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
            return last
        for some in chunked(rows, ROWS_A_STATEMENT):
            places = ",".join([f"({','.join('?' * len(columns))})"] * len(some))
            last = connection.connection.execute(f"INSERT INTO {names} VALUES {places}", [*chain(*some)]).lastrowid
    return last


def insert_rows(
    model: type[models.Model], names: Sequence[str], rows: Sequence[Sequence[Any]], **shared: Any
) -> list[int]:
    """Call it in a transaction. Returns the ids, which rise. Other fields take `shared`, or their defaults."""
    if not rows:
        return []
    blank, table = model(**shared), model._meta.db_table
    others = [field for field in model._meta.concrete_fields if not field.primary_key and field.attname not in names]
    rest = [field.get_db_prep_save(field.pre_save(blank, True), connection) for field in others]
    columns = _columns(model, [*names, *(field.attname for field in others)])
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_get_serial_sequence(%s, 'id')", [table])
            cursor.execute("SELECT nextval(%s) FROM generate_series(1, %s)", [cursor.fetchone()[0], len(rows)])
            ids = sorted(pk for (pk,) in cursor.fetchall())
        copy_rows(table, ["id", *columns], ((pk, *row, *rest) for pk, row in zip(ids, rows, strict=True)))
        return ids
    last = copy_rows(table, columns, ((*row, *rest) for row in rows) if rest else rows)
    return list(range(last - len(rows) + 1, last + 1))  # Nobody else writes to SQLite meanwhile.


def update_rows(model: type[models.Model], names: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    """Each row is the new values, and then an id."""
    settings = ", ".join(f"{column} = %s" for column in _columns(model, names))
    with connection.cursor() as cursor:
        cursor.executemany(f"UPDATE {model._meta.db_table} SET {settings} WHERE id = %s", rows)


def move_rows(model: type[models.Model], track_id: int, moves: Iterable[tuple[int, int]]) -> None:
    """Give a track's rows other positions. Each move is a position now and the one to be, in the order of the first.

    Those that move alike take one statement. All go beyond the end first, so that none is moved twice.
    """
    rows, beyond = model._default_manager.filter(track=track_id), 1 << 30
    runs = groupby(enumerate(moves), lambda each: (each[1][0] - each[0], each[1][1] - each[1][0]))
    for (_, shift), run in runs:
        if shift:
            positions = [before for _, (before, _) in run]
            rows.filter(position__range=(positions[0], positions[-1])).update(position=F("position") + shift + beyond)
    rows.filter(position__gte=beyond).update(position=F("position") - beyond)
