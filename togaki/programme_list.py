"""The list of programmes, with the state of the work on each, and what is done to several at once."""

from collections import Counter
from typing import Any, NamedTuple

from django.contrib import messages
from django.db import transaction
from django.db.models import Count, Exists, F, OuterRef, QuerySet, Subquery
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from annotator.corpus.forms import ProgrammeFilter, chosen_in, filters_in
from annotator.corpus.models import Programme, Track
from annotator.corpus.own_fields import field_names
from annotator.corpus.services import set_test_programme
from annotator.labelling.models import Description, Mark, Standing
from annotator.pages.ids import ids_in
from annotator.pages.paging import page_of
from annotator.projects.access import PageRequest, project_page
from annotator.projects.models import Project
from annotator.projects.permissions import Can
from annotator.review.models import Entry, OpenSuggestion
from annotator.teamwork.services import MOST_PROGRAMMES, annotators_of, assign
from annotator.text.messages import InputError

# By the name in the address: the heading, and what is sorted on.
COLUMNS = {
    "title": (_("Title"), "title"),
    "id": (_("Archive id"), "external_id"),
    "series": (_("Series"), "series"),
    "date": (_("Broadcast date"), "date"),
    "length": (_("Length"), "duration"),
    "state": (_("State"), "is_signed_off"),
    "entries": (_("Entries"), "entry_count"),
}
PAGES = {"export": "exports:entries", "delete": "transfer:delete-programmes"}


class Row(NamedTuple):
    programme: Programme
    labels: int
    waiting: int
    entries: int


def _sorted(rows: QuerySet[Programme], order: str) -> QuerySet[Programme]:
    if order.removeprefix("-") not in COLUMNS:
        return rows
    tracks = Track.objects.filter(programme=OuterRef("pk"))
    entries = Entry.objects.filter(track__programme=OuterRef("pk"), track__published=True).order_by()
    rows = rows.alias(
        duration=Subquery(tracks.values("duration")[:1]),
        is_signed_off=Exists(tracks.exclude(signed_off_at=None)),
        entry_count=Subquery(entries.values("project").annotate(count=Count("pk")).values("count")),
    )
    key = F(COLUMNS[order.removeprefix("-")][1])
    return rows.order_by(key.desc(nulls_last=True) if order.startswith("-") else key.asc(nulls_first=True), "pk")


def _rows(project: Project, programmes: list[Programme]) -> list[Row]:
    tracks = {track.pk: each.pk for each in programmes for track in each.tracks.all()}

    def counted(*querysets: QuerySet[Any]) -> Counter[int]:
        counts: Counter[int] = Counter()
        for rows in querysets:
            for track_id, count in rows.filter(track__in=tracks).order_by().values_list("track").annotate(Count("pk")):
                counts[tracks[track_id]] += count
        return counts

    labels = counted(*(model.objects.filter(standing=Standing.SETTLED) for model in (Mark, Description)))
    waiting = counted(OpenSuggestion.objects.filter(run__in=project.runs.promoted()))
    entries = counted(Entry.objects.all())
    return [Row(each, labels[each.pk], waiting[each.pk], entries[each.pk]) for each in programmes]


@project_page(Can.BROWSE)
def programmes(request: PageRequest, project: Project) -> HttpResponse:
    rows = project.programmes.prefetch_related("tracks", "own_fields", "assignments__user")
    order = request.GET.get("sort", "")
    page = page_of(request, _sorted(ProgrammeFilter(request.GET, rows).qs, order))
    context = {
        "page": page,
        "rows": _rows(project, list(page)),
        "columns": [(name, title, f"-{name}" if order == name else name) for name, (title, _key) in COLUMNS.items()],
        "order": order,
        "field_names": field_names(project),
        "people": annotators_of(project) if Can.MANAGE in request.granted else (),
    }
    return render(request, "corpus/programmes.html", context)


def _choice(request: PageRequest) -> QueryDict:
    """The ticked programmes, or all that the list's filters match, as the query of `chosen_in`."""
    choice = QueryDict(mutable=True)
    if "all" in request.POST:
        choice.update(filters_in(request.GET))
    elif ticked := ids_in(request.POST, "programmes"):
        choice["programmes"] = ",".join(map(str, ticked))
    else:
        raise InputError("Tick at least one programme.")
    return choice


@project_page(Can.IMPORT)
@require_POST
def act(request: PageRequest, project: Project) -> HttpResponse:
    action, choice = request.POST.get("action", ""), _choice(request)
    if action in PAGES:
        return redirect(reverse(PAGES[action], args=[project.pk], query=choice))
    rows = chosen_in(project, choice)
    chosen = list((project.programmes.all() if rows is None else rows)[: MOST_PROGRAMMES + 1])
    if len(chosen) > MOST_PROGRAMMES:
        raise InputError("Choose up to %(count)s programmes at a time.", count=MOST_PROGRAMMES)
    if action == "assign":
        people = annotators_of(project).filter(pk__in=ids_in(request.POST, "people"))
        assign(project, chosen, people, by=request.user)
    elif action in ("set-aside", "give-back"):
        with transaction.atomic():
            for programme in chosen:
                set_test_programme(programme, action == "set-aside", by=request.user)
    else:
        raise InputError("Choose what to do with them.")
    messages.success(request, gettext("Programmes changed: %(count)s") % {"count": len(chosen)})
    return redirect(reverse("programmes", args=[project.pk], query=request.GET))
