"""The two databases' inverted indexes. Each only finds documents that hold given words; the rest is shared."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

from django.db import connection

from annotator.search.query import Condition
from annotator.search.words import GRAMMAR, OPEN, SIGNS, Phrase

MOST_WORDS_A_PHRASE = 4


class Source(NamedTuple):
    """Pieces of a query in which the document is `d`."""

    tables: str
    id_column: str
    condition: str = "TRUE"
    parameters: Sequence[Any] = ()


def _telling_words(phrase: Phrase) -> frozenset[str]:
    """A particle narrows little, and has the longest list to read."""
    words = [word for word in phrase if not word.endswith(OPEN)]
    telling = [word for word in words if word.lstrip(SIGNS) not in GRAMMAR] or words
    return frozenset(sorted(telling, key=len)[-MOST_WORDS_A_PHRASE:])


def _expression(condition: Condition, quote: str, both: str, either: str) -> str:
    """It holds for whatever meets the condition, and for some more: the index knows no order. No word has a quote."""

    def any_of(options: set[frozenset[str]]) -> str:
        """A word that several spellings share is named once, since each naming reads its whole list."""
        branches = []
        for word, _ in Counter(sorted(chain(*options))).most_common():
            if rests := {words - {word} for words in options if word in words}:
                options = {words for words in options if word not in words}
                branches.append(quote + word + quote + (both + any_of(rests) if all(rests) else ""))
        return f"({either.join(branches)})"

    return both.join(any_of(set(map(_telling_words, choice))) for choice in dict.fromkeys(condition.choices))


class SQLite:
    schema = (
        f"""CREATE VIRTUAL TABLE IF NOT EXISTS search_words
            USING fts5(tokens, content='', tokenize="ascii tokenchars '{SIGNS}'", detail=none, columnsize=0)""",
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
    settle: tuple[str, ...] = ()
    # CROSS JOIN keeps the planner from starting at any other table.
    joins = "CROSS JOIN corpus_track t ON t.id = d.track_id CROSS JOIN corpus_programme p ON p.id = t.programme_id"

    def holding(self, condition: Condition, ids_only: bool = False) -> Source:
        tables = "search_words w" + ("" if ids_only else " CROSS JOIN search_document d ON d.id = w.rowid")
        return Source(tables, "w.rowid", "search_words MATCH %s", [_expression(condition, '"', " AND ", " OR ")])


class PostgreSQL:
    # Not `to_tsvector`, because what that makes of Japanese depends on the server's locale.
    words = "array_to_tsvector(string_to_array(btrim(tokens), ' '))"
    # New documents wait in a list that every query reads through. It may hold about 5,000, and not the usual 20,000.
    schema = (
        f"""CREATE INDEX IF NOT EXISTS search_words ON search_document USING gin (({words}))
            WITH (gin_pending_list_limit = 1024)""",
    )
    empty = ("DELETE FROM search_document",)
    settle = ("SELECT gin_clean_pending_list('search_words')",)
    # OFFSET makes each a look-up. The planner often expects one match, and would read every programme for each.
    joins = """CROSS JOIN LATERAL (SELECT * FROM corpus_track WHERE id = d.track_id OFFSET 0) t
               CROSS JOIN LATERAL (SELECT * FROM corpus_programme WHERE id = t.programme_id OFFSET 0) p"""

    def holding(self, condition: Condition, ids_only: bool = False) -> Source:
        expression = _expression(condition, "'", " & ", " | ")
        return Source("search_document d", "d.id", f"{self.words} @@ %s::tsquery", [expression])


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


def settle() -> None:
    """Finish whatever the index has put off, so that queries need not."""
    _execute(backend().settle)
