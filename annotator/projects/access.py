"""How pages and API routes reach a project: outsiders get 404, and members without the role get 403."""

from collections.abc import Callable
from functools import wraps
from typing import Any, cast

from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from rest_framework.exceptions import NotAuthenticated
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer
from rest_framework.views import APIView

from annotator.accounts.models import User
from annotator.pages.api import conflict_data
from annotator.pages.stale import Stale
from annotator.projects.models import Project, Task
from annotator.projects.permissions import Can, granted

View = Callable[..., HttpResponseBase]


class PageRequest(HttpRequest):
    """For type checking: what a view behind `project_page` receives."""

    user: User
    project: Project
    granted: frozenset[Can]
    task: Task
    htmx: Any


def _find(user: User, project_id: int, task: str) -> tuple[Project, frozenset[Can], Task]:
    """The task is the one that a route is for, or else the one that `?task=` asks for, or else the first."""
    project = get_object_or_404(Project.objects.standing(), pk=project_id)
    allowed = granted(user, project)
    if not allowed or task not in ("", *project.tasks):
        raise Http404("No Project matches the given query.")
    return project, allowed, Task(task or project.task)


def project_page(needs: Can, *, task: str = "") -> Callable[[View], View]:
    """Turn the address's `project_id` into the view's second argument, for those who may have it."""

    def decorate(view: View) -> View:
        @login_required
        @wraps(view)
        def guarded(request: PageRequest, project_id: int, **kwargs: Any) -> HttpResponseBase:
            wanted = task or request.GET.get("task", "")
            request.project, request.granted, request.task = _find(request.user, project_id, wanted)
            if needs not in request.granted:
                raise PermissionDenied
            return view(request, request.project, **kwargs)

        return guarded

    return decorate


class ProjectAPI(APIView):
    """Put this first among a route's bases. Handlers do not receive `project_id`; they have `self.project`.

    A generic view's `queryset` is narrowed to the project by the lookup in `project_field`.
    """

    needs = Can.VIEW
    needs_to_write = Can.MANAGE
    for_task = ""
    project_field = "project"
    lookup_value_regex = r"[0-9]{1,18}"

    project: Project
    granted: frozenset[Can]
    task: Task

    @property
    def user(self) -> User:
        return cast(User, self.request.user)

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        self.project_id = kwargs.pop("project_id")
        return super().dispatch(request, *args, **kwargs)

    def check_permissions(self, request: Request) -> None:
        # A page names whose unsaved work it holds, so that it is not stored as the next person's to use the browser.
        if request.headers.get("X-Togaki-User", str(request.user.pk)) != str(request.user.pk):
            raise NotAuthenticated
        super().check_permissions(request)
        wanted = self.for_task or request.query_params.get("task", "")
        self.project, self.granted, self.task = _find(self.user, self.project_id, wanted)
        if (self.needs if request.method in SAFE_METHODS else self.needs_to_write) not in self.granted:
            raise PermissionDenied

    def handle_exception(self, exc: Exception) -> Response:
        if isinstance(exc, Stale):
            return Response(conflict_data(exc, self.stored_data(exc.current)), status=409)
        return super().handle_exception(exc)

    def stored_data(self, current: Any) -> dict[str, Any]:
        """How a 409 answer shows what is stored."""
        return self.get_serializer(current).data  # type: ignore[attr-defined]

    def sent(self, shape: type[Serializer[Any]] | None = None) -> dict[str, Any]:
        """The request's body, checked by a serializer, which is the route's own unless one is given."""
        return self._checked(shape or self.get_serializer_class(), self.request.data)  # type: ignore[attr-defined]

    def asked(self, shape: type[Serializer[Any]]) -> dict[str, Any]:
        """The request's query, checked by a serializer."""
        return self._checked(shape, self.request.query_params)

    def _checked(self, shape: type[Serializer[Any]], data: Any) -> dict[str, Any]:
        serializer = shape(data=data, context={"view": self, "request": self.request})
        serializer.is_valid(raise_exception=True)
        return dict(serializer.validated_data)

    def get_queryset(self) -> Any:
        rows = super().get_queryset()  # type: ignore[misc]
        if getattr(self, "swagger_fake_view", False):
            return rows.none()
        return rows.filter(**{self.project_field: self.project})
