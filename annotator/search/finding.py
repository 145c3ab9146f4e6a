"""Answers a query with a bounded amount of work, however large the archive."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, repeat
from operator import attrgetter, methodcaller
from typing import Any

import numpy as np
from django.db import connection
from django.db.models import Value

from annotator.accounts.models import User
from annotator.corpus.models import Category, Cue, Programme, Track
from annotator.projects.models import Project
from annotator.projects.permissions import Can, granted
from annotator.review.models import Entry
from annotator.review.services import suggested_wording
from annotator.runs.models import Suggestion
from annotator.search.backends import backend
from annotator.search.models import Document, DocumentKind
from annotator.search.words import Phrase, highlights, readings
from annotator.text.messages import InputError

# Of each kind, only so many matches are counted and ranked at a time, from the newest back.
WINDOW = 1000
MAX_TERMS, MAX_LENGTH = 12, 200
TERM = re.compile(r'["“”＂「]([^"“”＂「」]*)["“”＂」]|(\S+)')
# BM25's usual constants, and what people approved before what a model proposed, before what was merely said.
K1, B = 1.2, 0.75
WEIGHTS = {DocumentKind.ENTRY: 2.0, DocumentKind.SUGGESTION: 1.4, DocumentKind.CUE: 1.0}
IN_ORDER_BONUS = 1.3


@dataclass(slots=True)
class Found:
    relevance: float
    kind: DocumentKind
    id: int
    track_id: int
    programme_id: int
    category_id: int | None
    series: str


@dataclass(frozen=True)
class Hit:
    kind: str
    id: int
    track: Track
    cue_id: int
    start: float | None
    end: float | None
    category: Category | None
    key: str
    text: str
    highlights: list[tuple[int, int]]
    relevance: float
    # These three are a cue's.
    speaker: str = ""
    narration: bool = False
    readings: Sequence[Sequence[str]] = ()

    @property
    def programme(self) -> Programme:
        return self.track.programme

    @property
    def track_id(self) -> int:
        return self.track.pk

    @property
    def title(self) -> str:
        return self.programme.title

    @property
    def speaker_name(self) -> str:
        return self.speaker.strip("?")

    @property
    def pieces(self) -> list[tuple[str, bool]]:
        """The text, cut where highlights begin and end, and whether each piece is one."""
        cuts = [0, *(edge for span in self.highlights for edge in span), len(self.text)]
        return [(self.text[cuts[index] : cuts[index + 1]], index % 2 == 1) for index in range(len(cuts) - 1)]


class Results:
    """Hits, best first. Slicing it reads them; a paginator can."""

    def __init__(
        self,
        project: Project,
        terms: list[list[Phrase]],
        found: dict[DocumentKind, list[Found]],
        kind: DocumentKind | None,
    ) -> None:
        self.project, self.terms = project, terms
        self.kinds = {each: (min(len(rows), WINDOW), len(rows) > WINDOW) for each, rows in found.items()}
        shown = [each for each in found if kind in (None, each)]
        # For each kind that has more matches, the `before` that gives the next of them.
        self.older = {each.name.lower(): found[each][WINDOW - 1].id for each in shown if len(found[each]) > WINDOW}
        windows = chain.from_iterable(found[each][:WINDOW] for each in shown)
        self.ranked = sorted(windows, key=attrgetter("relevance"), reverse=True)

    def __len__(self) -> int:
        return len(self.ranked)

    @cached_property
    def categories(self) -> dict[int | None, Category]:
        if not any(row.category_id for row in self.ranked):
            return {}
        return {category.pk: category for category in self.project.categories.all()}

    def __getitem__(self, part: slice) -> list[Hit]:
        wanted = self.ranked[part]
        rows = {kind: _rows(kind, [row.id for row in wanted if row.kind == kind]) for kind in DocumentKind}
        tracks = self.project.tracks.select_related("programme").in_bulk({row.track_id for row in wanted})
        phrases = [phrase for term in self.terms for phrase in term]
        return [
            Hit(
                kind=found.kind.name.lower(),
                id=found.id,
                track=tracks[found.track_id],
                category=self.categories.get(found.category_id),
                highlights=highlights(row["text"], phrases),
                relevance=round(found.relevance, 3),
                **row,
            )
            for found in wanted
            if found.track_id in tracks and (row := rows[found.kind].get(found.id))
        ]

    def facets(self, most: int = 8) -> dict[str, list[dict[str, Any]]]:
        """For each filter, its commonest values among the ranked hits."""
        programmes = Counter(row.programme_id for row in self.ranked).most_common(most)
        titles = dict(self.project.programmes.filter(pk__in=dict(programmes)).values_list("pk", "title"))
        categories = Counter(self.categories.get(row.category_id) for row in self.ranked if row.category_id)
        series = Counter(row.series for row in self.ranked if row.series)
        return {
            "kind": [
                {"value": kind.name.lower(), "count": count, "capped": capped}
                for kind, (count, capped) in self.kinds.items()
            ],
            "category": [{"value": one.name, "label": str(one), "count": n} for one, n in categories.items() if one],
            "series": [{"value": name, "label": name, "count": n} for name, n in series.most_common(most)],
            "programme": [{"value": pk, "label": titles.get(pk, ""), "count": n} for pk, n in programmes],
        }


def _rows(kind: DocumentKind, ids: list[int]) -> dict[int, dict[str, Any]]:
    if not ids:
        return {}
    spoken, shared = ("speaker", "narration", "readings"), ("pk", "start", "end")
    names = ("start", "end", "cue_id", "text", "key", *spoken)
    rows: list[Any]
    if kind == DocumentKind.CUE:
        cues = Cue.objects.filter(pk__in=ids).order_by().annotate(key=Value(""))
        rows = list(cues.values_list(*shared, "id", "text", "key", *spoken))
    elif kind == DocumentKind.ENTRY:
        rows = list(Entry.objects.filter(pk__in=ids).values_list(*shared, "first_cue", "wording", "key"))
    else:
        rows = [
            (one.pk, one.start, one.end, one.first_cue_id, suggested_wording(one), one.key)
            for one in Suggestion.objects.filter(pk__in=ids).defer("evidence")
        ]
    return {pk: dict(zip(names, values, strict=False)) for pk, *values in rows}


def parse(query: str) -> list[list[Phrase]]:
    """A query's terms, each as the phrases that satisfy it. Spaces part terms, except between quotation marks."""
    written = [quoted or bare for quoted, bare in TERM.findall(query[: MAX_LENGTH + 1])]
    if len(query) > MAX_LENGTH or len(written) > MAX_TERMS:
        raise InputError(
            "Search for at most %(terms)s terms and %(characters)s characters.", terms=MAX_TERMS, characters=MAX_LENGTH
        )
    return [phrases for phrases in map(readings, written) if phrases]


def _spaced(phrase: Phrase) -> str:
    return f" {' '.join(phrase)} "


def _matches(
    project: Project,
    kind: DocumentKind,
    terms: Sequence[Sequence[Phrase]],
    programme: int | None,
    before: int | None,
    filters: dict[str, Any],
) -> list[tuple[Any, ...]]:
    """The newest matches, one more than the window holds, as (id, track, programme, category, series, tokens)."""
    first, last = low, high = kind.ids(project.pk)
    if programme is not None:
        ids = Document.objects.filter(track__programme=programme, pk__range=(first, last)).values_list("pk", flat=True)
        low, high = ids.order_by("pk").first() or 0, ids.order_by("pk").last() or 0
    if before is not None:
        high = min(high, first + before - 1)
    match = backend().match(terms)
    conditions = [match.condition, f"{match.id_column} BETWEEN %s AND %s", "t.published"]
    parameters = [*match.parameters, low, high]
    for phrases in terms:
        if any(len(phrase) > 1 for phrase in phrases):  # the index knows words, and not their order
            conditions.append(f"({' OR '.join(['d.tokens LIKE %s'] * len(phrases))})")
            parameters += [f"%{_spaced(phrase)}%" for phrase in phrases]
    for column, value in filters.items():
        if value is not None:
            conditions.append(f"{column} = %s")
            parameters.append(value)
    if kind == DocumentKind.SUGGESTION:
        conditions.append(
            f"""EXISTS (SELECT 1 FROM review_opensuggestion q JOIN runs_run r ON r.id = q.run_id
                WHERE q.suggestion_id = d.id - {first} AND r.is_promoted)"""
        )
    with connection.cursor() as cursor:
        cursor.execute(
            f"""SELECT d.id - {first}, d.track_id, p.id, d.category, p.series, d.tokens
                FROM {match.tables} CROSS JOIN corpus_track t CROSS JOIN corpus_programme p
                WHERE t.id = d.track_id AND p.id = t.programme_id AND {" AND ".join(conditions)}
                ORDER BY {match.id_column} DESC LIMIT {WINDOW + 1}""",
            parameters,
        )
        return cursor.fetchall()


def _rank(kind: DocumentKind, rows: list[tuple[Any, ...]], terms: Sequence[Sequence[Phrase]]) -> list[Found]:
    """BM25 without its inverse document frequency: every hit holds every term, and counting them is unbounded."""
    if not rows:
        return []
    *columns, texts = zip(*rows, strict=True)

    def occurrences(phrase: Phrase) -> np.ndarray:
        return np.fromiter(map(methodcaller("count", _spaced(phrase)), texts), float)

    lengths = np.fromiter(map(len, texts), float)
    counts = np.array([sum(map(occurrences, phrases)) for phrases in terms])  # (term, document)
    scores = (counts * (K1 + 1) / (counts + K1 * (1 - B + B * lengths / lengths.mean()))).sum(axis=0)
    if len(terms) > 1:
        scores[occurrences(tuple(word for phrases in terms for word in phrases[0])) > 0] *= IN_ORDER_BONUS
    return list(map(Found, (WEIGHTS[kind] * scores).tolist(), repeat(kind), *columns))


def search(
    project: Project,
    query: str,
    *,
    kind: str = "",
    programme: int | None = None,
    category: Category | None = None,
    series: str = "",
    before: int | None = None,
    by: User | None,
) -> Results:
    """Entries, cues and the promoted runs' undecided suggestions that hold every term of the query.

    `kind` is "entry", "suggestion" or "cue". Only those who may see suggestions find them.
    `before` goes on to that kind's older matches, and comes from the `older` of the last results.
    """
    if before is not None and not kind:
        raise InputError("Choose a kind to see its older matches.")
    chosen = DocumentKind[kind.upper()] if kind else None
    allowed, terms = granted(by, project), parse(query)
    kinds = [one for one in DocumentKind if (Can.SEE_ALL if one == DocumentKind.SUGGESTION else Can.VIEW) in allowed]
    filters = {"p.id": programme, "d.category": category and category.pk, "p.series": series or None}
    found: dict[DocumentKind, list[Found]] = {one: [] for one in kinds}
    for one in kinds:
        if terms and not (category and one == DocumentKind.CUE):
            rows = _matches(project, one, terms, programme, before if one == chosen else None, filters)
            found[one] = _rank(one, rows, terms)
    return Results(project, terms, found, chosen)
