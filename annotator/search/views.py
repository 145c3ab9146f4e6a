from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _

from annotator.pages.forms import errors_on
from annotator.pages.ids import LARGEST_ID
from annotator.pages.paging import page_of
from annotator.projects.access import PageRequest, project_page
from annotator.projects.models import Project
from annotator.projects.permissions import Can
from annotator.search.finding import WINDOW, Results, search

HITS_A_PAGE = 20
KINDS = {"entry": _("Entries"), "suggestion": _("Suggestions"), "cue": _("Cues")}
FACETS = {"kind": _("Kind"), "category": _("Category"), "series": _("Series"), "programme": _("Programme")}


class SearchForm(forms.Form):
    q = forms.CharField(required=False)
    kind = forms.ChoiceField(choices=KINDS, required=False)
    programme = forms.IntegerField(required=False, min_value=0, max_value=LARGEST_ID)
    series = forms.CharField(required=False)
    before = forms.IntegerField(required=False, min_value=0, max_value=LARGEST_ID)

    def __init__(self, project: Project, *args: Any) -> None:
        super().__init__(*args)
        self.fields["category"] = forms.ModelChoiceField(project.categories, to_field_name="name", required=False)


def _facets(request: PageRequest, results: Results) -> list[dict[str, Any]]:
    """Each value links to the search with that filter turned on, or off again."""
    facets = results.facets()
    for name, values in facets.items():
        for value in values:
            query = request.GET.copy()
            query.pop("page", None)
            query.pop("before", None)
            value["chosen"] = query.pop(name, [""])[-1] == str(value["value"])
            if not value["chosen"]:
                query[name] = value["value"]
            value["query"] = query.urlencode()
            value.setdefault("label", KINDS.get(value["value"]))
    return [{"title": FACETS[name], "values": values} for name, values in facets.items() if values]


@project_page(Can.VIEW)
def search_page(request: PageRequest, project: Project) -> HttpResponse:
    form = SearchForm(project, request.GET)
    form.is_valid()  # a filter that names nothing is left out
    filters = dict(form.cleaned_data)
    context: dict[str, Any] = {"form": form, "window": WINDOW}
    if query := filters.pop("q", ""):
        with errors_on(form):
            results = search(project, query, **filters, by=request.user)
            context |= {"results": results, "page": page_of(request, results, HITS_A_PAGE)}
            context |= {"facets": _facets(request, results), "is_filtered": any(filters.values())}
            context["older"] = [(kind, KINDS[kind], before) for kind, before in results.older.items()]
    return render(request, "search/search.html", context)
