"""What the routes of marks and of descriptions share."""

from typing import Any

import django_filters
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from rest_framework import mixins, serializers, viewsets

from annotator.labelling.api.base import LabellingAPI
from annotator.labelling.models import Description, Mark, Standing
from annotator.pages.ids import IdFilter
from annotator.projects.permissions import Can


class StandingField(serializers.ChoiceField):
    def __init__(self) -> None:
        help_text = "Null for a caller who may not see the other labels."
        super().__init__(Standing.choices, read_only=True, allow_null=True, help_text=help_text)

    def get_attribute(self, instance: Mark | Description) -> str | None:
        return instance.standing if self.context["view"].visibility.sees_all_in(instance.track_id) else None


class LabelFilter(django_filters.FilterSet):
    programme = IdFilter("track__programme")
    track = IdFilter()
    author = django_filters.CharFilter("author__username")
    standing = django_filters.ChoiceFilter(choices=Standing.choices)


class LabelsAPI(LabellingAPI, mixins.ListModelMixin, mixins.RetrieveModelMixin, viewsets.GenericViewSet[Any]):
    def get_queryset(self) -> QuerySet[Any]:
        rows = super().get_queryset()
        if getattr(self, "swagger_fake_view", False):
            return rows
        if self.request.query_params.get("standing"):
            if Can.SEE_ALL not in self.granted:
                raise PermissionDenied
            rows = rows.exclude(track__in=self.visibility.blind_in)
        return rows.filter(self.visibility.labels(imported=False))
