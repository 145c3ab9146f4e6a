"""The pages that belong to no one subject."""

from typing import Any

from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe
from drf_spectacular.views import SpectacularSwaggerSplitView

from annotator.jobs.workers import living_workers
from annotator.projects.access import PageRequest, project_page
from annotator.projects.models import Project
from annotator.projects.permissions import Can
from togaki.middleware import POLICY


@require_safe
def health(request: HttpRequest) -> HttpResponse:
    try:
        return JsonResponse({"workers": living_workers().count()})
    except DatabaseError:
        return JsonResponse({"detail": "The database does not answer."}, status=503)


@project_page(Can.VIEW)
def overview(request: PageRequest, project: Project) -> HttpResponse:
    return render(request, "overview.html")


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    advice = _("This form has expired. Go back, reload the page and send it again.")
    return render(request, "400.html", {"reason": advice}, status=403)


class ApiManual(SpectacularSwaggerSplitView):
    def finalize_response(self, *args: Any, **kwargs: Any) -> Any:
        response = super().finalize_response(*args, **kwargs)
        response["Content-Security-Policy"] = f"{POLICY}; style-src 'self' 'unsafe-inline'"  # Swagger UI needs it
        return response
