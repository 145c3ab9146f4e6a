"""Answers a search: a window of hits with their counts, or every hit."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from heapq import merge
from itertools import chain, islice
from typing import Any

from django.db import models
from django.db.models import Count
from django.utils.translation import gettext_lazy as _
from more_itertools import chunked

from annotator.accounts.models import User
from annotator.corpus.models import Category
from annotator.projects.models import Project, Task
from annotator.projects.permissions import Can, granted, require
from annotator.review.models import Entry
from annotator.search.hits import Hit, hits_of
from annotator.search.matching import Match, Matcher
from annotator.search.models import DocumentKind, UnindexedTrack
from annotator.search.naming import about, with_names, within
from annotator.search.query import Condition, Query, parse
from annotator.search.words import speaker_word
from annotator.text.messages import InputError

# Of each kind, so many hits are counted at a time.
WINDOW = 1000
ROWS_A_STATEMENT = 20_000


class Sort(models.TextChoices):
    RELEVANCE = "relevance", _("Best match")
    NEWEST = "newest", _("Newest first")
    OLDEST = "oldest", _("Oldest first")


@dataclass(frozen=True)
class Search:
    """What is asked for. An empty `q` browses. `kind` is "entry", "suggestion" or "cue"."""

    q: str = ""
    kind: str = ""
    programme: int | None = None
    category: Category | None = None
    series: str = ""
    speaker: str = ""
    name: str = ""  # these two are as `naming.names_meant` takes them
    area: str = ""
    date_from: date | None = None
    date_to: date | None = None
    sort: str = ""

    @property
    def shown(self) -> list[DocumentKind]:
        return [DocumentKind[self.kind.upper()]] if self.kind else list(DocumentKind)


class _Searcher:
    def __init__(self, project: Project, asked: Search, by: User | None) -> None:
        allowed = granted(by, project)
        if Can.BROWSE not in allowed:
            require(by, Can.BROWSE, project)
        if asked.date_from and asked.date_to and asked.date_from > asked.date_to:
            raise InputError("The first date is after the last.")
        self.project, self.asked = project, asked
        query = parse(asked.q, romaji=Task.SEGMENTS in project.tasks)
        self.query = query and with_names(project.pk, query)
        speakers = [((speaker_word(asked.speaker),),)] if asked.speaker else []
        names = [words(project.pk, typed) for words, typed in ((about, asked.name), (within, asked.area)) if typed]
        self.also = Condition((*speakers, *names))
        self.phrases = self.query.phrases if self.query else []
        self.kinds = [kind for kind in DocumentKind if kind != DocumentKind.SUGGESTION or Can.SEE_ALL in allowed]

    def _matcher(self, kind: DocumentKind, query: Query, rows_a_statement: int) -> Matcher:
        asked = self.asked
        details = [("id", "=", asked.programme), ("series", "=", asked.series or None)]
        dates = [("date", ">=", asked.date_from), ("date", "<=", asked.date_to)]
        programmes = [test for test in (*details, *dates) if test[2] is not None]
        category_id = asked.category.pk if asked.category else None
        return Matcher(self.project.pk, kind, query, self.also, programmes, category_id, rows_a_statement)

    def matches(self, kind: DocumentKind, rows_a_statement: int, cursor: int | None = None) -> Iterator[Match]:
        if self.query is None or (self.asked.category and kind == DocumentKind.CUE):
            return iter(())
        matcher = self._matcher(kind, self.query, rows_a_statement)
        if self.query.groups and self.asked.sort in ("", Sort.RELEVANCE):
            return matcher.best_first(cursor)
        return matcher.by_date(self.asked.sort != Sort.OLDEST, cursor)

    def in_order(self, matches_of: Callable[[DocumentKind], Iterable[Match]]) -> Iterator[Match]:
        each = [matches_of(kind) for kind in self.asked.shown if kind in self.kinds]
        if self.asked.sort in ("", Sort.RELEVANCE):
            return chain(*each)
        sign = 1 if self.asked.sort == Sort.OLDEST else -1
        return merge(
            *each, key=lambda one: (not one.date, sign * (one.date or date.min).toordinal(), sign * one.programme_id)
        )


class Results:
    """The first `WINDOW` hits of each kind, in order. Slicing it reads them; a paginator can."""

    def __init__(self, searcher: _Searcher, before: int | None) -> None:
        self.project, self.phrases, shown = searcher.project, searcher.phrases, searcher.asked.shown
        found = {
            kind: list(islice(searcher.matches(kind, WINDOW + 1, before if kind in shown else None), WINDOW + 1))
            for kind in searcher.kinds
        }
        self.kinds = {kind: (min(len(rows), WINDOW), len(rows) > WINDOW) for kind, rows in found.items()}
        # For each kind that has more hits, the `before` that gives the next of them.
        self.older = {
            kind.name.lower(): rows[WINDOW - 1].cursor
            for kind, rows in found.items()
            if kind in shown and rows[WINDOW:]
        }
        self.indexing = UnindexedTrack.objects.filter(track__project=self.project).exists()
        self.matches = list(searcher.in_order(lambda kind: found[kind][:WINDOW]))

    def __len__(self) -> int:
        return len(self.matches)

    def __getitem__(self, part: slice) -> list[Hit]:
        return hits_of(self.project, self.matches[part], self.phrases)

    def facets(self, most: int = 8) -> dict[str, list[dict[str, Any]]]:
        """For each filter, its commonest values among these hits. A `capped` count is the least that it can be."""

        def values(counts: Iterable[tuple[Any, str, int]], capped: bool) -> list[dict[str, Any]]:
            return [{"value": value, "label": label, "count": n, "capped": capped} for value, label, n in counts]

        programmes = Counter(one.programme_id for one in self.matches).most_common(most)
        titles = dict(self.project.programmes.filter(pk__in=dict(programmes)).values_list("pk", "title"))
        series = Counter(one.series for one in self.matches if one.series).most_common(most)
        counts = Counter(one.category_id for one in self.matches if one.category_id)
        categories = self.project.categories.filter(pk__in=counts) if counts else ()
        entries = Entry.objects.filter(pk__in=[one.row for one in self.matches if one.kind == DocumentKind.ENTRY])

        def commonest(field: str) -> list[dict[str, Any]]:
            rows = entries.filter(**{f"{field}__isnull": False}).values_list(field, f"{field}__spelling")
            return values(rows.annotate(n=Count("pk")).order_by("-n", field)[:most], "entry" in self.older)

        has_entries = bool(counts) and self.kinds[DocumentKind.ENTRY][0]
        return {
            "kind": [
                {"value": kind.name.lower(), "count": count, "capped": capped}
                for kind, (count, capped) in self.kinds.items()
            ],
            "category": values(
                ((one.name, str(one), counts[one.pk]) for one in categories), bool(self.older.keys() - {"cue"})
            ),
            "area": commonest("name__area") if has_entries else [],
            "name": commonest("name") if has_entries else [],
            "series": values(((name, name, n) for name, n in series), bool(self.older)),
            "programme": values(((pk, titles.get(pk, ""), n) for pk, n in programmes), bool(self.older)),
        }


def search(project: Project, q: str = "", *, before: int | None = None, by: User | None, **filters: Any) -> Results:
    """Entries, the promoted runs' undecided suggestions, and cues. Only those who may see suggestions find them.

    `filters` are the fields of `Search`. `before` goes on to a kind's next hits, and is from the last results' `older`.
    """
    asked = Search(q, **filters)
    if before is not None and not asked.kind:
        raise InputError("Choose a kind to see its next hits.")
    return Results(_Searcher(project, asked, by), before)


def all_hits(project: Project, q: str = "", *, by: User | None, **filters: Any) -> Iterator[Hit]:
    """Every hit of the same search, however many, read as they are taken. A bad search is refused at once."""
    searcher = _Searcher(project, Search(q, **filters), by)
    matches = searcher.in_order(lambda kind: searcher.matches(kind, ROWS_A_STATEMENT))
    return chain.from_iterable(hits_of(project, some, searcher.phrases) for some in chunked(matches, WINDOW))
