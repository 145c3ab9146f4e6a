"""What labelling's routes share."""

from functools import cached_property
from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _
from rest_framework import serializers
from rest_framework.generics import GenericAPIView

from annotator.corpus.models import Cue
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


class CountField(serializers.IntegerField):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(min_value=0, max_value=10**9, **kwargs)


class ExtentField(serializers.ListField):
    child = serializers.ListField(child=serializers.IntegerField())

    def __init__(self) -> None:
        super().__init__(read_only=True, help_text="Both ends, as [cue position, offset].")


class CueField(serializers.PrimaryKeyRelatedField[Cue]):
    """One of the project's own cues, of the route's task if it has one."""

    default_error_messages = {
        "does_not_exist": _("This text is not in the project. Its programme may have been corrected.")
    }

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(pk_field=IdField(), **kwargs)

    def get_queryset(self) -> QuerySet[Cue]:
        view = self.context.get("view")
        return cues_in(getattr(view, "project", None), getattr(view, "for_task", ""))

    def to_internal_value(self, data: Any) -> Cue:
        cue = super().to_internal_value(data)
        cue.track.project = self.context["view"].project  # which spares every submit a query
        return cue
