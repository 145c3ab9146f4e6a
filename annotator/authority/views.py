from typing import Any

from django.contrib import messages
from django.db.models import Count
from django.http import Http404, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext
from django.views.decorators.http import require_POST

from annotator.authority import browsing, services, tables
from annotator.authority.changes import undo_change
from annotator.authority.forms import MergeForm, NameForm, SplitForm, TableForm, kinds_of
from annotator.authority.options import options_for
from annotator.authority.tasks import NAMING, start_naming, unnamed
from annotator.formats.authority import FORMATS
from annotator.gazetteer.subjects import PLACE, Level
from annotator.jobs.models import ACTIVE
from annotator.names.choices import present_name
from annotator.names.labels import outside_link
from annotator.names.models import Name, NameChange
from annotator.names.storing import LONGEST
from annotator.pages.forms import errors_on
from annotator.pages.ids import id_in, ids_in
from annotator.pages.paging import page_of
from annotator.projects.access import PageRequest, project_page
from annotator.projects.models import Project
from annotator.projects.permissions import Can
from annotator.text.messages import InputError

MOST_INSIDE, MOST_NAMESAKES, SPLIT_PAGE = 60, 10, 200


def _typed(request: PageRequest, field: str) -> str:
    return request.GET.get(field, "").replace("\0", "").strip()[:LONGEST]


@project_page(Can.BROWSE)
def names(request: PageRequest, project: Project) -> HttpResponse:
    """Places begin with their areas. `?q=` looks among all kinds, and `?in=` lists what lies directly in a name."""
    kind, text, rows = _typed(request, "kind") or PLACE, _typed(request, "q"), browsing.listed(project)
    context: dict[str, Any] = {"kinds": kinds_of(project), "kind": kind, "text": text}
    if text:
        rows, context["kind"] = browsing.matching(rows, project, text), ""
    elif "in" in request.GET:
        context["outer"] = get_object_or_404(project.names, pk=id_in(request.GET, "in"))
        rows = rows.filter(parent=context["outer"])
    elif kind == PLACE:
        areas = sorted(browsing.counted(browsing.areas(project)), key=lambda area: -area.entry_count)
        prefectures = [area for area in areas if area.level == Level.PREFECTURE]
        context["prefectures"] = sorted(prefectures, key=browsing.north_to_south)
        context["countries"] = [area for area in areas if area.level == Level.COUNTRY]
        context["has_areas"], rows = bool(areas), browsing.unplaced(project)
    else:
        rows = rows.filter(kind=kind)
    if Can.REVIEW in request.granted:
        context["job"] = project.jobs.filter(kind=NAMING, state__in=ACTIVE).first()
        context["unnamed"] = unnamed(project).filter(track__published=True).count()
    return render(request, "names/names.html", context | {"page": page_of(request, browsing.most_used(rows))})


@project_page(Can.BROWSE)
def name(request: PageRequest, project: Project, name_id: int) -> HttpResponse:
    try:
        found = present_name(project.pk, name_id)
    except InputError:
        raise Http404 from None
    if found.pk != name_id:
        return redirect(found)
    inside, entries = browsing.listed(project).filter(parent=found), browsing.appearances(found)
    own = found.entries.filter(track__published=True).order_by()
    context = {
        "name": found,
        "ids": [(text, outside_link(text)) for text in found.outside_ids],
        "page": page_of(request, entries),
        "programme_count": entries.order_by().values("track__programme").distinct().count(),
        "key_terms": own.values("key").annotate(count=Count("pk")).order_by("-count", "key")[:MOST_NAMESAKES],
        "inside": browsing.most_used(inside)[:MOST_INSIDE],
        "inside_count": inside.count(),
        "most_inside": MOST_INSIDE,
        "namesakes": browsing.most_used(browsing.namesakes(found))[:MOST_NAMESAKES],
        "changes": _changes(project).filter(name=found)[:3],
    }
    return render(request, "names/name.html", context)


def _done(request: PageRequest, project: Project, change: NameChange | None, name: Name | None = None) -> HttpResponse:
    if change:
        messages.success(request, change.message.render(gettext))
    return redirect(name) if name else redirect("names:changes", project.pk)


@project_page(Can.REVIEW)
def add(request: PageRequest, project: Project) -> HttpResponse:
    blank = Name(project=project, kind=_typed(request, "kind") or PLACE)
    form = NameForm(blank, request.POST or None)
    if form.is_valid():
        with errors_on(form):
            return redirect(services.add_name(project, blank.kind, **form.changes(), by=request.user))
    return render(request, "names/edit.html", {"name": blank, "form": form})


@project_page(Can.REVIEW)
def edit(request: PageRequest, project: Project, name_id: int) -> HttpResponse:
    name = get_object_or_404(project.names, pk=name_id)
    form = NameForm(name, request.POST or None)
    if form.is_valid():
        with errors_on(form):
            return _done(request, project, services.change_name(name, **form.changes(), by=request.user), name)
    is_unused = not (name.entries.exists() or name.children.exists())
    return render(request, "names/edit.html", {"name": name, "form": form, "is_unused": is_unused})


@project_page(Can.REVIEW)
@require_POST
def delete(request: PageRequest, project: Project, name_id: int) -> HttpResponse:
    return _done(request, project, services.delete_name(get_object_or_404(project.names, pk=name_id), by=request.user))


@project_page(Can.REVIEW)
def merge(request: PageRequest, project: Project, name_id: int) -> HttpResponse:
    name = get_object_or_404(project.names, pk=name_id)
    form = MergeForm(name, project.names.filter(pk=id_in(request.GET, "into")).first(), request.POST or None)
    if form.is_valid():
        with errors_on(form):
            target = present_name(project.pk, form.cleaned_data["into"])
            return _done(request, project, services.merge_names(name, target, by=request.user), target)
    return render(request, "names/merge.html", {"name": name, "form": form})


@project_page(Can.REVIEW)
def split(request: PageRequest, project: Project, name_id: int) -> HttpResponse:
    name = get_object_or_404(project.names, pk=name_id)
    form, chosen = SplitForm(name, request.POST or None), ids_in(request.POST, "entry")
    if form.is_valid():
        with errors_on(form):
            change = services.split_name(name, chosen, form.cleaned_data["name"], by=request.user)
            return _done(request, project, change, change.name if change else name)
    page = page_of(request, browsing.appearances(name).filter(name=name), SPLIT_PAGE)
    return render(request, "names/split.html", {"name": name, "form": form, "page": page, "chosen": chosen})


def _changes(project: Project) -> Any:
    return project.name_changes.select_related("by", "name").defer("added", "edited", "moved")


@project_page(Can.SEE_ALL)
def changes(request: PageRequest, project: Project) -> HttpResponse:
    return render(
        request,
        "names/changes.html",
        {"page": page_of(request, _changes(project)), "kinds": kinds_of(project), "tab": "changes"},
    )


@project_page(Can.REVIEW)
@require_POST
def undo(request: PageRequest, project: Project, change_id: int) -> HttpResponse:
    undo_change(get_object_or_404(project.name_changes, pk=change_id), by=request.user)
    messages.success(request, gettext("The change was undone."))
    return redirect("names:changes", project.pk)


@project_page(Can.EXPORT)
def table(request: PageRequest, project: Project) -> HttpResponseBase:
    if request.GET.get("format") in FORMATS:
        return tables.export_names(project, request.GET["format"], by=request.user).response()
    form = TableForm(project, request.POST or None, request.FILES or None)
    if form.is_valid():
        with errors_on(form):
            file, kind = form.cleaned_data["file"], form.cleaned_data["kind"]
            done = tables.import_names(project, file.name, file.read(), kind=kind, by=request.user)
            if done.change is None:
                messages.success(request, gettext("The project already has everything in this table."))
                return redirect("names:table", project.pk)
            return _done(request, project, done.change)
    return render(request, "names/table.html", {"form": form, "kinds": kinds_of(project), "tab": "table"})


@project_page(Can.REVIEW)
@require_POST
def fill(request: PageRequest, project: Project) -> HttpResponse:
    start_naming(project, by=request.user)
    return redirect("names:names", project.pk)


@project_page(Can.REVIEW)
def options(request: PageRequest, project: Project) -> HttpResponse:
    kind, text, scope, key = (_typed(request, field) for field in ("kind", "q", "scope", "key"))
    found = options_for(project, kind, text, scope, key=key, without=id_in(request.GET, "without"))
    return render(request, "names/options.html", {"options": found})
