"""What labelling's routes share."""

from functools import cached_property
from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext as _
from rest_framework import serializers
from rest_framework.exceptions import NotAuthenticated
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.corpus.models import Cue
from annotator.labelling.history import Stale
from annotator.labelling.payloads import cues_in
from annotator.labelling.visibility import Visibility
from annotator.pages.ids import IdField
from annotator.projects.access import ProjectAPI
from annotator.projects.permissions import Can


class LabellingAPI(ProjectAPI, GenericAPIView[Any]):
    needs_to_write = Can.ANNOTATE

    @cached_property
    def visibility(self) -> Visibility:
        return Visibility(self.project, self.user, self.granted)

    def check_permissions(self, request: Request) -> None:
        # A page names whose unsaved work it holds, so that it is not stored as the next person's to use the browser.
        if request.headers.get("X-Togaki-User", str(request.user.pk)) != str(request.user.pk):
            raise NotAuthenticated
        super().check_permissions(request)

    def handle_exception(self, exc: Exception) -> Response:
        if isinstance(exc, Stale):
            detail = _("A different version is already saved. To replace it, send its version number.")
            return Response({"detail": detail, "current": self.get_serializer(exc.current).data}, status=409)
        return super().handle_exception(exc)


class CountField(serializers.IntegerField):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(min_value=0, max_value=10**9, **kwargs)


class ExtentField(serializers.ListField):
    child = serializers.ListField(child=serializers.IntegerField())

    def __init__(self) -> None:
        super().__init__(read_only=True, help_text="Both ends, as [cue position, offset].")


class CueField(serializers.PrimaryKeyRelatedField[Cue]):
    """One of the project's own cues, of the route's task if it has one."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(pk_field=IdField(), **kwargs)

    def get_queryset(self) -> QuerySet[Cue]:
        view = self.context.get("view")
        return cues_in(getattr(view, "project", None), getattr(view, "for_task", ""))

    def to_internal_value(self, data: Any) -> Cue:
        cue = super().to_internal_value(data)
        cue.track.project = self.context["view"].project  # which spares every submit a query
        return cue


class ConflictSerializer(serializers.Serializer[Any]):
    detail = serializers.CharField()
    current = serializers.DictField(help_text="The stored label.")
