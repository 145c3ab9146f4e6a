from typing import Any

import django_filters
from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.corpus.api import CategoryField, InTrack
from annotator.labelling import marking, negatives, passages, services
from annotator.labelling.api.base import (
    CountField,
    CueField,
    ExtentField,
    LabellingAPI,
)
from annotator.labelling.api.labels import LabelFilter, LabelsAPI, StandingField
from annotator.labelling.models import Label, Mark, Origin
from annotator.pages.api import ConflictSerializer, VersionField, VersionSerializer
from annotator.projects.models import Task
from annotator.projects.permissions import Can
from annotator.runs.interface import segment_app


class MarkSerializer(InTrack):
    id = serializers.UUIDField(source="uuid", required=False, help_text="The caller may choose a new mark's id.")
    first_cue = CueField()
    start_offset = CountField(help_text="In code points.")
    last_cue = CueField()
    end_offset = CountField(help_text="In code points, and exclusive.")
    extent = ExtentField()
    start = serializers.FloatField(read_only=True, allow_null=True)
    end = serializers.FloatField(read_only=True, allow_null=True)
    text = serializers.CharField(read_only=True)
    category = CategoryField()
    key = serializers.CharField(max_length=200, allow_blank=True, default="")
    label = serializers.ChoiceField(Label.choices)  # type: ignore[assignment]
    version = VersionField()
    author = serializers.CharField(read_only=True, allow_null=True)
    origin = serializers.ChoiceField(Origin.choices, read_only=True)
    standing = StandingField()
    external_id = serializers.CharField(read_only=True)
    updated_at = serializers.DateTimeField(read_only=True)
    url = serializers.CharField(source="get_absolute_url", read_only=True, help_text="The mark's page.")


class MarkFilter(LabelFilter):
    category = django_filters.CharFilter("category__name")
    label = django_filters.ChoiceFilter(choices=Label.choices)


class RulingSerializer(VersionSerializer):
    label = serializers.ChoiceField(Label.choices)  # type: ignore[assignment]


class Marks(LabelsAPI):
    """Marks. Someone who is only an annotator sees their own."""

    for_task = Task.SEGMENTS
    project_field = "category__project"
    queryset = Mark.objects.filter(track__published=True).select_related(
        "author", "track", "category", "first_cue", "last_cue"
    )
    serializer_class = MarkSerializer
    filterset_class = MarkFilter
    lookup_field = "uuid"
    lookup_value_regex = "[0-9a-fA-F-]{32,36}"

    def stored_data(self, current: Mark) -> dict[str, Any]:
        return MarkSerializer(current, context={"view": self}).data

    @extend_schema(responses={201: MarkSerializer, 200: MarkSerializer, 409: ConflictSerializer})
    def create(self, request: Request) -> Response:
        """Mark a passage, or change one's mark. The same request again changes nothing."""
        sent = self.sent()
        segment = passages.passage(*(sent.pop(name) for name in marking.PLACE))
        mark, created = services.save_mark(segment=segment, **sent, by=self.user)
        return Response(self.get_serializer(mark).data, status=201 if created else 200)

    @extend_schema(parameters=[VersionSerializer], responses={204: None, 409: ConflictSerializer})
    def destroy(self, request: Request, uuid: str) -> Response:
        services.remove_mark(self.get_object(), **self.asked(VersionSerializer), by=self.user)
        return Response(status=204)

    @extend_schema(responses={200: MarkSerializer, 409: ConflictSerializer})
    @action(["post"], detail=True, needs_to_write=Can.SETTLE, serializer_class=RulingSerializer)
    def settle(self, request: Request, uuid: str) -> Response:
        """Rule that this mark's passage and key term count, with the given label.

        To replace someone else's ruling, send its version.
        """
        return Response(self.stored_data(services.settle_mark(self.get_object(), **self.sent(), by=self.user)))


class KeyTermsSerializer(serializers.Serializer[Any]):
    category = CategoryField(write_only=True)
    sentences = serializers.ListField(
        child=serializers.CharField(max_length=10_000, allow_blank=True), max_length=100, write_only=True
    )
    terms = serializers.ListField(child=serializers.ListField(child=serializers.CharField()), read_only=True)


class KeyTerms(LabellingAPI):
    for_task = Task.SEGMENTS
    serializer_class = KeyTermsSerializer

    def post(self, request: Request) -> Response:
        """For each sentence, the terms that could be a key, the likeliest first."""
        sent = self.sent()
        return Response({"terms": segment_app().key_terms(sent["category"], sent["sentences"])})


class CategorySerializer(serializers.Serializer[Any]):
    category = CategoryField()


class DrawSerializer(CategorySerializer):
    count = CountField(required=False, help_text="The default is as many as balance the classes.")


COUNT = inline_serializer("NegativesCount", {"count": serializers.IntegerField()})


class RandomNegatives(LabellingAPI):
    for_task = Task.SEGMENTS
    needs_to_write = Can.VIEW  # the service lets in annotators and researchers
    serializer_class = DrawSerializer

    @extend_schema(responses={201: COUNT})
    def post(self, request: Request) -> Response:
        """Draw negatives from unmarked passages."""
        return Response({"count": negatives.add_random_negatives(**self.sent(), by=self.user)}, status=201)

    @extend_schema(parameters=[CategorySerializer], responses={200: COUNT})
    def delete(self, request: Request) -> Response:
        """Remove all that were drawn for the category."""
        return Response({"count": negatives.remove_random_negatives(**self.asked(CategorySerializer), by=self.user)})
