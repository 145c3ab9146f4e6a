from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotator.pages.forms import errors_on
from annotator.pages.ids import id_in
from annotator.pages.paging import page_of
from annotator.projects.access import PageRequest, project_page
from annotator.projects.models import Project
from annotator.projects.permissions import Can
from annotator.transfer.forms import PlacingForm
from annotator.transfer.unplaced import discard_work, place_work, unplaced_in


@project_page(Can.IMPORT)
def unplaced(request: PageRequest, project: Project) -> HttpResponse:
    rows = unplaced_in(project).select_related("track__programme", "author")
    for name, field in (("import", "import_record"), ("programme", "track__programme")):
        if name in request.GET:
            rows = rows.filter(**{field: id_in(request.GET, name)})
    return render(request, "transfer/unplaced.html", {"page": page_of(request, rows)})


@project_page(Can.IMPORT)
def place(request: PageRequest, project: Project, line_id: int) -> HttpResponse:
    line = get_object_or_404(unplaced_in(project), pk=line_id)
    form = PlacingForm(line, request.POST or None)
    if form.is_valid():
        with errors_on(form):
            place_work(line, form.span, key=form.cleaned_data.get("key"), by=request.user)
            messages.success(request, _("The work is back in the programme."))
            return redirect("transfer:unplaced", project.pk)
    return render(request, "transfer/place.html", {"line": line, "form": form})


@project_page(Can.IMPORT)
@require_POST
def discard(request: PageRequest, project: Project, line_id: int) -> HttpResponse:
    discard_work(get_object_or_404(unplaced_in(project), pk=line_id), by=request.user)
    return redirect("transfer:unplaced", project.pk)
