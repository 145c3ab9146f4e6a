"""Reads one kind of matching documents in order, and only as far as they are wanted."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import count, dropwhile, islice
from typing import Any, NamedTuple

from django.db import connection
from django.db.models import QuerySet, Sum
from more_itertools import chunked

from annotator.corpus.models import Cue, Programme, Track
from annotator.search.backends import Source, backend
from annotator.search.models import BRIEFEST, RANK_BITS, ROW_BITS, ROW_MASK, DocumentKind
from annotator.search.query import Choice, Condition, Query
from annotator.search.words import substring

# So many matches are read in a few milliseconds, and it is not worth looking for a better way.
FEW = 2000
MOST_PROGRAMMES_A_STEP = 256
_LOOKUPS = {"=": "exact", ">=": "gte", "<=": "lte"}
_EVERYTHING = Source("search_document d", "d.id")


class Match(NamedTuple):
    kind: DocumentKind
    row: int
    track_id: int
    programme_id: int
    category_id: int | None
    series: str
    date: date | None
    relevance: float
    cursor: int  # what to give for the matches after this one


class _SQL(NamedTuple):
    text: str
    parameters: Sequence[Any] = ()


def _joined(pieces: Sequence[_SQL]) -> _SQL:
    text = " AND ".join(f"({piece.text})" for piece in pieces)
    return _SQL(text or "TRUE", [value for piece in pieces for value in piece.parameters])


def _holds(choice: Choice) -> _SQL:
    patterns = [f"%{substring(phrase)}%" for phrase in choice]
    # In groups, since SQLite refuses a chain of more than 1,000.
    groups = (f"({' OR '.join(['d.tokens LIKE %s'] * len(some))})" for some in chunked(patterns, 100))
    return _SQL(" OR ".join(groups), patterns)


def _meets(condition: Condition) -> _SQL:
    return _joined([_holds(choice) for choice in condition.choices])


def _fails(condition: Condition) -> _SQL:
    text, parameters = _meets(condition)
    return _SQL(f"NOT ({text})", parameters)


def _among(column: str, rows: QuerySet[Any]) -> _SQL:
    text, parameters = rows.order_by().values("pk").query.sql_with_params()
    return _SQL(f"{column} IN ({text})", parameters)


@dataclass
class Matcher:
    project_id: int
    kind: DocumentKind
    query: Query
    also: Condition  # what the filters ask of a document's words
    programmes: Sequence[tuple[str, str, Any]]  # and of its programme: a column, `=`, `>=` or `<=`, and a value
    category_id: int | None
    rows_a_statement: int

    def __post_init__(self) -> None:
        self.first, self.last = self.kind.ids(self.project_id)
        self.wanted = self.query.wanted & self.also
        lookups = {f"{column}__{_LOOKUPS[operator]}": value for column, operator, value in self.programmes}
        self.chosen = Programme.objects.filter(project=self.project_id, **lookups)

    def _count(self, most: int) -> int:
        """By the index alone, which counts words in any order and in any programme."""
        source = backend().holding(self.wanted, ids_only=True) if self.wanted.choices else _EVERYTHING
        with connection.cursor() as cursor:
            cursor.execute(
                f"""SELECT COUNT(*) FROM (SELECT 1 FROM {source.tables}
                    WHERE {source.condition} AND {source.id_column} BETWEEN %s AND %s LIMIT %s) AS matches""",
                [*source.parameters, self.first, self.last, most],
            )
            return int(cursor.fetchone()[0])

    @cached_property
    def _few(self) -> int:
        return self._count(FEW)

    def _has_at_least(self, matches: int) -> bool:
        """Or `FEW`, if that is more."""
        return self._few == FEW and (matches <= FEW or self._count(matches) == matches)

    @cached_property
    def _balance(self) -> int:
        """To read all of n rows takes n steps. To come upon enough of them takes that number times the archive over n.

        The two are equal here.
        """
        archive = Cue.objects.order_by("-pk").values_list("pk", flat=True).first() or 0
        return math.isqrt(archive * self.rows_a_statement)

    @cached_property
    def _few_tracks(self) -> QuerySet[Track] | None:
        """Those of the chosen programmes, if reading them through is less work than reading the words' matches."""
        if not self.programmes or self._few < FEW:
            return None
        tracks = Track.objects.filter(programme__in=self.chosen)
        steps = 3 * (tracks.aggregate(cues=Sum("cue_count"))["cues"] or 0)  # each grade reads them again
        return tracks if steps < self._balance and self._has_at_least(steps) else None

    def _filters(self) -> list[_SQL]:
        filters = [_SQL("t.published"), *map(_fails, self.query.unwanted)]
        if self.category_id:
            filters.append(_SQL("d.category = %s", [self.category_id]))
        if self.kind == DocumentKind.SUGGESTION:
            filters.append(
                _SQL(f"""EXISTS (SELECT 1 FROM review_opensuggestion q JOIN runs_run r ON r.id = q.run_id
                         WHERE q.suggestion_id = d.id & {ROW_MASK} AND r.is_promoted)""")
            )
        return filters

    def _read(
        self,
        condition: Condition,
        tracks: QuerySet[Track] | None,
        order: str,
        first: _SQL | None = None,
        top: int | None = None,
        without: Sequence[Condition] = (),
    ) -> list[tuple[Any, ...]]:
        """Starts from the tracks if they are given, and otherwise from the words.

        `{id}` in `order` is the document's id, and `top` is the highest. `first` is one more column.
        """
        if tracks is None:
            source = backend().holding(condition) if condition.choices else _EVERYTHING
            id_column = source.id_column
            where = [_SQL(f"p.{column} {operator} %s", [value]) for column, operator, value in self.programmes]
        else:
            source, id_column = _EVERYTHING, "d.id + 0"  # a sum, so that no planner walks the ids for their order
            where = [_among("d.track_id", tracks)]
        where += [_meets(condition), *map(_fails, without), *self._filters()]
        within = _SQL(f"{source.id_column} BETWEEN %s AND %s", [self.first, self.last if top is None else top])
        text, parameters = _joined([_SQL(*source[2:]), within, *where])
        with connection.cursor() as cursor:
            cursor.execute(
                f"""SELECT {first.text + "," if first else ""} d.id, d.track_id, p.id, d.category, p.series, p.date
                    FROM {source.tables} {backend().joins} WHERE {text} ORDER BY {order.format(id=id_column)}""",
                [*(first.parameters if first else ()), *parameters],
            )
            return list(cursor.fetchall())

    def best_first(self, cursor: int | None) -> Iterator[Match]:
        """By grade, then the shortest, then the last added. A cursor is a grade and the low bits of an id."""
        if not self._few:
            return
        grades = self.query.grades(by_subject=self.kind != DocumentKind.CUE)
        first_grade, below = divmod(cursor, 1 << RANK_BITS) if cursor is not None else (0, 1 << RANK_BITS)
        after = first_grade, self.first + below
        rows = self._grade_by_grade(grades, *after) if self._few == FEW else self._graded(grades, *after)
        best, step = len(DocumentKind) - self.kind, 1 / (BRIEFEST + 2) / len(grades)
        for grade, pk, track, programme, category, series, day in rows:
            rank = pk - self.first
            relevance = best - (grade + 1) / len(grades) + (1 + (rank >> ROW_BITS)) * step
            yield Match(
                self.kind, pk & ROW_MASK, track, programme, category, series, day, relevance, grade << RANK_BITS | rank
            )

    def _graded(self, grades: Sequence[Condition], first_grade: int, below: int) -> Iterator[tuple[Any, ...]]:
        """Few matches are graded in one pass."""
        tests = [_meets(grade) for grade in grades[:-1]]
        cases = " ".join(f"WHEN {test.text} THEN {grade}" for grade, test in enumerate(tests))
        grade = _SQL(f"CASE {cases} ELSE {len(tests)} END", _joined(tests).parameters)
        rows = self._read(self.wanted, None, "1, d.id DESC", first=grade)
        return dropwhile(lambda row: (row[0], -row[1]) <= (first_grade, -below), rows)

    def _grade_by_grade(self, grades: Sequence[Condition], first_grade: int, below: int) -> Iterator[tuple[Any, ...]]:
        """The index gives each grade's matches in their order, so the rest are never read."""
        order = f"{{id}} DESC LIMIT {self.rows_a_statement}"
        for grade in range(first_grade, len(grades)):
            top, condition = below - 1 if grade == first_grade else self.last, grades[grade] & self.also
            while True:
                rows = self._read(condition, self._few_tracks, order, _SQL(str(grade)), top, without=grades[:grade])
                yield from rows
                if len(rows) < self.rows_a_statement:
                    break
                top = rows[-1][1] - 1

    def by_date(self, newest_first: bool, cursor: int | None) -> Iterator[Match]:
        """Programmes without a date come last. A programme's matches are in the order of its text."""
        if not self._few:
            return
        direction = "DESC" if newest_first else "ASC"
        order = f"p.date {direction} NULLS LAST, p.id {direction}, d.track_id, d.id & {ROW_MASK}"
        rows = self._walked(order, newest_first) if self._has_at_least(self._balance) else self._sorted(order)
        for after, (pk, *rest) in islice(enumerate(rows, 1), cursor, None):
            yield Match._make((self.kind, pk & ROW_MASK, *rest, 0.0, after))

    def _sorted(self, order: str) -> Iterator[tuple[Any, ...]]:
        for offset in count(0, self.rows_a_statement):
            limited = f"{order} LIMIT {self.rows_a_statement} OFFSET {offset}"
            yield from (rows := self._read(self.wanted, self._few_tracks, limited))
            if len(rows) < self.rows_a_statement:
                return

    def _walked(self, order: str, newest_first: bool) -> Iterator[tuple[Any, ...]]:
        sign, step = "-" if newest_first else "", 2
        for undated in (False, True):  # apart, so that each is read in the order of an index
            programmes = self.chosen.filter(date__isnull=undated).order_by(f"{sign}date", f"{sign}pk")
            done = 0
            while some := list(programmes.values_list("pk", flat=True)[done : done + step]):
                tracks = Track.objects.filter(programme__in=some)
                yield from (rows := self._read(self.wanted, tracks, order))
                done += len(some)
                if len(rows) < self.rows_a_statement / 2:
                    step = min(2 * step, MOST_PROGRAMMES_A_STEP)
