from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotator.corpus.forms import ProgrammeFilter, ProgrammeForm
from annotator.corpus.services import change_programme, set_test_programme
from annotator.pages.forms import errors_on
from annotator.pages.paging import page_of
from annotator.projects.access import PageRequest, project_page
from annotator.projects.models import Project
from annotator.projects.permissions import Can

CUES_A_PAGE = 500


@project_page(Can.VIEW)
def programmes(request: PageRequest, project: Project) -> HttpResponse:
    rows = ProgrammeFilter(request.GET, project.programmes.all()).qs
    return render(request, "corpus/programmes.html", {"page": page_of(request, rows)})


@project_page(Can.VIEW)
def programme(request: PageRequest, project: Project, programme_id: int) -> HttpResponse:
    programme = get_object_or_404(project.programmes, pk=programme_id)
    page = page_of(request, programme.cues.all(), CUES_A_PAGE)
    return render(request, "corpus/programme.html", {"programme": programme, "page": page, "tab": "cues"})


@project_page(Can.IMPORT)
def details(request: PageRequest, project: Project, programme_id: int) -> HttpResponse:
    programme = get_object_or_404(project.programmes, pk=programme_id)
    form = ProgrammeForm(request.POST or None, instance=project.programmes.get(pk=programme_id))
    if form.is_valid():
        with errors_on(form):
            change_programme(form.instance, **form.changes(), by=request.user)
            messages.success(request, _("Saved."))
            return redirect("corpus:details", project.pk, programme.pk)
    return render(request, "corpus/details.html", {"programme": programme, "form": form, "tab": "details"})


@project_page(Can.TRAIN)
@require_POST
def set_test(request: PageRequest, project: Project, programme_id: int) -> HttpResponse:
    programme = get_object_or_404(project.programmes, pk=programme_id)
    set_test_programme(programme, "is_test" in request.POST, by=request.user)
    return redirect(programme)
