"""My work: a person's labels that stand, and their comments and skips."""

from django.http import HttpResponse
from django.shortcuts import render

from annotator.labelling.models import Origin
from annotator.labelling.progress import labels_for
from annotator.labelling.views.base import visibility_of
from annotator.labelling.visibility import NOTES
from annotator.pages.paging import page_of
from annotator.projects.access import PageRequest, project_page
from annotator.projects.models import Project
from annotator.projects.permissions import Can


@project_page(Can.ANNOTATE)
def labels(request: PageRequest, project: Project) -> HttpResponse:
    own = labels_for(project, request.task).all().filter(author=request.user, origin=Origin.ANNOTATED)
    page = page_of(request, own.select_related("track__programme").order_by("-updated_at", "-pk"))
    return render(request, "labelling/own_labels.html", {"page": page})


@project_page(Can.ANNOTATE)
def notes(request: PageRequest, project: Project) -> HttpResponse:
    own = visibility_of(request).activity().filter(by=request.user, action__in=NOTES)
    return render(request, "labelling/notes.html", {"page": page_of(request, own), "is_own": True})
