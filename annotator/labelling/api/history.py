"""Comments and history."""

from typing import Any

import django_filters
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.corpus.api import InTrack
from annotator.labelling import services
from annotator.labelling.api.base import CueField, LabellingAPI
from annotator.labelling.models import Activity
from annotator.pages.ids import IdFilter
from annotator.projects.permissions import Can


class ActivitySerializer(InTrack, serializers.ModelSerializer[Activity]):
    by = serializers.CharField(allow_null=True)

    class Meta:
        model = Activity
        fields = ["id", "programme", "track", "cue", "by", "at", "action", "note", "data"]


class ActivityFilter(django_filters.FilterSet):
    programme = IdFilter("track__programme")
    cue = IdFilter()
    by = django_filters.CharFilter("by__username")
    action = django_filters.ChoiceFilter(choices=Activity.Action.choices)


class History(LabellingAPI, mixins.ListModelMixin):
    queryset = Activity.objects.none()
    serializer_class = ActivitySerializer
    filterset_class = ActivityFilter

    def get_queryset(self) -> QuerySet[Activity]:
        if getattr(self, "swagger_fake_view", False):
            return Activity.objects.none()
        return self.visibility.activity()

    def get(self, request: Request) -> Response:
        """Labels, skips and comments, newest first. An annotator sees no one else's labels, and overlap is blind."""
        return self.list(request)


class CommentSerializer(serializers.Serializer[Any]):
    cue = CueField()
    text = serializers.CharField(max_length=services.LONGEST_NOTE)


class Comments(LabellingAPI):
    needs_to_write = Can.VIEW
    serializer_class = CommentSerializer

    @extend_schema(responses={201: ActivitySerializer, 200: ActivitySerializer})
    def post(self, request: Request) -> Response:
        """Comment on a caption, or on the passage that begins in a cue. The same request again changes nothing."""
        comment, created = services.add_comment(**self.sent(), by=self.user)
        return Response(ActivitySerializer(comment).data, status=201 if created else 200)
