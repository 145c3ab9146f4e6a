from typing import Any
from urllib.parse import urlencode

from django.http import HttpResponse, QueryDict
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _

from annotator.pages.forms import errors_on
from annotator.pages.paging import page_of
from annotator.projects.access import PageRequest, project_page
from annotator.projects.models import Project
from annotator.projects.permissions import Can
from annotator.search.finding import Results, Sort, search
from annotator.search.forms import AREA, KINDS, NAME, SearchForm

HITS_A_PAGE = 20
FACETS = {"category": _("Category"), "area": AREA, "name": NAME, "series": _("Series"), "programme": _("Programme")}


def _with(asked: QueryDict, **values: Any) -> str:
    """The address of the same search's first page, with these filters set, or left out if they are empty."""
    query = asked.dict() | {"page": "", "before": ""} | values
    return "?" + urlencode({name: value for name, value in query.items() if value})


def _choices(asked: QueryDict, form: SearchForm, results: Results) -> dict[str, Any]:
    """Each facet's value links to the search with that filter turned on, or off again."""
    facets = results.facets()
    for name, values in facets.items():
        for value in values:
            value["chosen"] = asked.get(name) == str(value["value"])
            value["url"] = _with(asked, **{name: "" if value["chosen"] and name != "kind" else value["value"]})
    kinds = [{**value, "label": KINDS[value["value"]]} for value in facets.pop("kind")]
    everything = {"count": sum(one["count"] for one in kinds), "capped": any(one["capped"] for one in kinds)}
    everything |= {"label": _("All"), "chosen": not asked.get("kind"), "url": _with(asked, kind="")}
    sort = form.cleaned_data["sort"] or Sort.RELEVANCE
    return {
        "kinds": [everything, *kinds],
        "facets": [{"title": FACETS[name], "values": values} for name, values in facets.items() if values],
        "sorts": [
            {"label": label, "url": _with(asked, sort=value), "chosen": value == sort}
            for value, label in (
                Sort.choices if results.phrases else [(Sort.RELEVANCE, _("Entries first")), *Sort.choices[1:]]
            )
        ],
        "next_hits": [(KINDS[kind], _with(asked, kind=kind, before=at)) for kind, at in results.older.items()],
    }


@project_page(Can.BROWSE)
def search_page(request: PageRequest, project: Project) -> HttpResponse:
    form = SearchForm(project, request.GET)
    context: dict[str, Any] = {"form": form}
    if form.is_valid():
        with errors_on(form):
            results = search(project, **form.cleaned_data, by=request.user)
            context |= {"results": results, "page": page_of(request, results, HITS_A_PAGE)}
            context |= _choices(request.GET, form, results)
    context["filters"] = [(label, value, _with(request.GET, **{name: ""})) for name, label, value in form.in_use()]
    return render(request, "search/search.html", context)
