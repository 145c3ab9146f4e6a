from django.http.response import HttpResponseBase
from django.shortcuts import render

from annotator.corpus.forms import chosen_in, filters_in
from annotator.exports import services
from annotator.exports.forms import FORMATS, ExportForm
from annotator.formats.writers.tables import TABLES
from annotator.labelling.progress import labels_for
from annotator.pages.forms import errors_on, form_problem
from annotator.projects.access import PageRequest, project_page
from annotator.projects.models import Project
from annotator.projects.permissions import Can
from annotator.review.results import entries_of
from annotator.search.forms import SearchForm


@project_page(Can.EXPORT)
def export(request: PageRequest, project: Project) -> HttpResponseBase:
    form = ExportForm(project, request.GET if "format" in request.GET else None, initial=request.GET.dict())
    programmes = chosen_in(project, request.GET)
    if form.is_valid():
        chosen = form.cleaned_data
        with errors_on(form):
            return services.export_entries(
                project,
                chosen["format"],
                programme=chosen["programme"],
                programmes=programmes,
                category=chosen.get("category", ""),
                bulk=not chosen["without_bulk"],
                site=request.build_absolute_uri("/"),
                by=request.user,
            ).response()
    entries = entries_of(project)
    context = {
        "form": form,
        "formats": FORMATS.items(),
        "chosen": request.GET.get("format", "csv"),
        "entry_count": (entries if programmes is None else entries.filter(track__programme__in=programmes)).count(),
        "programme_count": None if programmes is None else programmes.count(),
        "choice": filters_in(request.GET).items(),
        "labels": [(task, labels_for(project, task).settled().count()) for task in project.tasks],
    }
    return render(request, "exports/export.html", context)


@project_page(Can.EXPORT)
def export_labels(request: PageRequest, project: Project) -> HttpResponseBase:
    return services.export_labels(project, request.task, by=request.user).response()


@project_page(Can.EXPORT)
def export_hits(request: PageRequest, project: Project) -> HttpResponseBase:
    form, format_name = SearchForm(project, request.GET), request.GET.get("format", "")
    if not form.is_valid():
        raise form_problem(form)
    return services.export_hits(
        project, format_name if format_name in TABLES else "csv", **form.cleaned_data, by=request.user
    ).response()
