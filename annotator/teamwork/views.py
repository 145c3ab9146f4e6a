"""The pages for those who run the labelling."""

from functools import partial

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from annotator.labelling import progress
from annotator.labelling.leases import leases_held
from annotator.labelling.queues import teamwork_of
from annotator.labelling.views.base import visibility_of
from annotator.labelling.views.work import balance_rows
from annotator.labelling.visibility import NOTES
from annotator.pages.forms import Versioned
from annotator.pages.paging import page_of
from annotator.projects.access import PageRequest, project_page
from annotator.projects.models import Project
from annotator.projects.permissions import Can
from annotator.teamwork import services
from annotator.teamwork.agreement import agreement_in
from annotator.teamwork.dashboard import dashboard_of


class TeamworkForm(Versioned, forms.Form):
    overlap_percent = forms.IntegerField(
        label=gettext_lazy("Overlap, in per cent"),
        help_text=gettext_lazy("The share of items that several people label, blind to each other's work."),
        min_value=0,
        max_value=100,
    )
    overlap_people = forms.IntegerField(
        label=gettext_lazy("People for each of those"), min_value=2, max_value=services.MOST_PEOPLE
    )
    hints_on_test_data = forms.BooleanField(
        label=gettext_lazy("Show model hints and drafts on test programmes"),
        help_text=gettext_lazy("Test labels then lean towards the model, and its scores look better than they are."),
        required=False,
    )


@project_page(Can.SEE_ALL)
def dashboard(request: PageRequest, project: Project) -> HttpResponse:
    context = {"figures": dashboard_of(project, request.task), "held": leases_held(project, request.task)}
    return render(request, request.task.template("dashboard"), context | {"balance": partial(balance_rows, request)})


@project_page(Can.SEE_ALL)
def agreement(request: PageRequest, project: Project) -> HttpResponse:
    return render(request, request.task.template("agreement"), {"agreement": agreement_in(project, request.task)})


@project_page(Can.SEE_ALL)
def disputes(request: PageRequest, project: Project) -> HttpResponse:
    every = progress.labels_for(project, request.task)
    page = page_of(request, every.disputes(visibility_of(request).blind_in))
    labels = every.all().filter(pk__in=list(page)).select_related("track__programme")
    return render(request, "teamwork/disputes.html", {"page": page, "labels": labels})


@project_page(Can.SEE_ALL)
def notes(request: PageRequest, project: Project) -> HttpResponse:
    page = page_of(request, visibility_of(request).activity().filter(action__in=NOTES))
    return render(request, "labelling/notes.html", {"page": page})


@project_page(Can.MANAGE)
def sharing(request: PageRequest, project: Project) -> HttpResponse:
    form = TeamworkForm(request.POST or None, initial=vars(teamwork_of(project.pk)))
    if form.is_valid():
        services.change_teamwork(project, **form.cleaned_data, by=request.user)
        messages.success(request, _("Saved."))
        return redirect(request.path)
    return render(request, "teamwork/sharing.html", {"form": form})
