from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotator.pages.forms import errors_on
from annotator.projects.access import PageRequest, project_page
from annotator.projects.models import Project, Task
from annotator.projects.permissions import Can
from rewriter import pretraining
from rewriter.forms import PretrainingForm


@project_page(Can.TRAIN, task=Task.DESCRIPTIONS)
def pretraining_sets(request: PageRequest, project: Project) -> HttpResponse:
    form = PretrainingForm(request.POST, request.FILES) if request.method == "POST" else PretrainingForm()
    if form.is_valid():
        with errors_on(form):
            pretraining.upload_pretraining(project, form.cleaned_data["files"], by=request.user)
            return redirect("rewriter:pretraining", project.pk)
    context = {
        "form": form,
        "sets": project.pretraining_sets.all(),
        "job": project.jobs.filter(kind=pretraining.JOB_KIND).first(),
    }
    return render(request, "rewriter/pretraining.html", context)


@project_page(Can.TRAIN, task=Task.DESCRIPTIONS)
@require_POST
def delete_pretraining_set(request: PageRequest, project: Project, set_id: int) -> HttpResponse:
    found = get_object_or_404(project.pretraining_sets, pk=set_id)
    pretraining.delete_pretraining_set(found, by=request.user)
    messages.success(request, _("Deleted %(name)s.") % {"name": found.name})
    return redirect("rewriter:pretraining", project.pk)
