"""The two databases' inverted indexes. Each only finds documents that hold given words; the rest is shared."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from django.db import connection

from annotator.search.words import Phrase


class Match(NamedTuple):
    """Pieces of a query in which the document is `d`."""

    tables: str
    id_column: str
    condition: str
    parameters: list[Any]


class SQLite:
    schema = (
        """CREATE VIRTUAL TABLE IF NOT EXISTS search_words
           USING fts5(tokens, content='', tokenize='ascii', detail=none, columnsize=0)""",
        """CREATE TRIGGER IF NOT EXISTS search_words_add AFTER INSERT ON search_document BEGIN
           INSERT INTO search_words(rowid, tokens) VALUES (new.id, new.tokens); END""",
        """CREATE TRIGGER IF NOT EXISTS search_words_remove AFTER DELETE ON search_document BEGIN
           INSERT INTO search_words(search_words, rowid, tokens) VALUES ('delete', old.id, old.tokens); END""",
    )
    empty = (
        "DROP TRIGGER IF EXISTS search_words_remove",
        "DROP TABLE IF EXISTS search_words",
        "DELETE FROM search_document",
        *schema,
    )

    def match(self, terms: Sequence[Sequence[Phrase]]) -> Match:
        def all_of(phrase: Phrase) -> str:
            return "(" + " AND ".join(f'"{word}"' for word in phrase) + ")"  # a word holds no quotation mark

        expression = " AND ".join(f"({' OR '.join(map(all_of, phrases))})" for phrases in terms)
        # CROSS JOIN keeps the planner from starting at any other table.
        tables = "search_words w CROSS JOIN search_document d ON d.id = w.rowid"
        return Match(tables, "w.rowid", "search_words MATCH %s", [expression])


class PostgreSQL:
    # An array, because what `to_tsvector` makes of Japanese depends on the server's locale.
    schema = ("CREATE INDEX IF NOT EXISTS search_words ON search_document USING gin (string_to_array(tokens, ' '))",)
    empty = ("DELETE FROM search_document",)

    def match(self, terms: Sequence[Sequence[Phrase]]) -> Match:
        holds = "string_to_array(d.tokens, ' ') @> %s::text[]"
        # One test for all the terms that have a single reading, since each test splits the text again.
        certain = tuple(word for phrases in terms if len(phrases) == 1 for word in phrases[0])
        terms = [phrases for phrases in terms if len(phrases) > 1] + ([[certain]] if certain else [])
        condition = " AND ".join(f"({' OR '.join([holds] * len(phrases))})" for phrases in terms)
        return Match("search_document d", "d.id", condition, [list(one) for phrases in terms for one in phrases])


def backend() -> SQLite | PostgreSQL:
    return SQLite() if connection.vendor == "sqlite" else PostgreSQL()


def _execute(statements: Sequence[str]) -> None:
    with connection.cursor() as cursor:
        for statement in statements:
            cursor.execute(statement)


def install(**_: Any) -> None:
    """Runs after every migration, because SQLite loses a table's triggers whenever a migration alters it."""
    if "search_document" in connection.introspection.table_names():
        _execute(backend().schema)


def empty() -> None:
    _execute(backend().empty)
