"""The pages that belong to no one subject."""

from typing import Any

from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe
from drf_spectacular.views import SpectacularSwaggerSplitView

from annotator.jobs.models import ACTIVE
from annotator.jobs.workers import living_workers
from annotator.projects.access import PageRequest, project_page
from annotator.projects.models import Project
from annotator.projects.permissions import Can
from annotator.runs.interface import model_app
from togaki.middleware import POLICY
from togaki.overview import steps_of


@require_safe
def health(request: HttpRequest) -> HttpResponse:
    try:
        return JsonResponse({"workers": living_workers().count()})
    except DatabaseError:
        return JsonResponse({"detail": "The database does not answer."}, status=503)


@project_page(Can.BROWSE)
def overview(request: PageRequest, project: Project) -> HttpResponse:
    if Can.VIEW not in request.granted:
        return redirect("search:search", project.pk)
    context: dict[str, Any] = {
        "steps": steps_of(project, request.granted),
        "entries": project.entries.filter(track__published=True).select_related("track__programme")[:6],
        "programmes": project.programmes.prefetch_related("tracks").order_by("-pk")[:6],
    }
    if Can.SEE_ALL in request.granted:
        context["active_jobs"] = project.jobs.filter(state__in=ACTIVE, parent=None)[:3]
        context["promoted"] = [(run, model_app(run.task).headline(run)) for run in project.runs.promoted()]
        context["first_run"] = next(filter(None, (model_app(task).first_run(project) for task in project.tasks)), None)
    return render(request, "overview.html", context)


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    advice = _("This form has expired. Go back, reload the page and send it again.")
    return render(request, "400.html", {"reason": advice}, status=403)


class ApiManual(SpectacularSwaggerSplitView):
    def finalize_response(self, *args: Any, **kwargs: Any) -> Any:
        response = super().finalize_response(*args, **kwargs)
        response["Content-Security-Policy"] = f"{POLICY}; style-src 'self' 'unsafe-inline'"  # Swagger UI needs it
        return response
