"""What labelling does to a whole track of speech."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.corpus.api import TRACK, ProgrammeSerializer, SentenceSerializer
from annotator.corpus.finding import track_asked
from annotator.corpus.models import Programme, Sentence, Track
from annotator.labelling import passages, services
from annotator.labelling.api.base import CountField, ExtentField, LabellingAPI
from annotator.projects.models import Task


class JoinSerializer(serializers.Serializer[Any]):
    position = CountField()
    text = serializers.CharField(trim_whitespace=False, help_text="The sentence as the caller knows it.")


class SplitSerializer(JoinSerializer):
    at = CountField(help_text="The code point of `text` that begins the second sentence.")


class CorrectedSerializer(SentenceSerializer):
    extent = ExtentField()

    class Meta:
        model = Sentence
        fields = [*SentenceSerializer.Meta.fields, "extent"]


class SignOffSerializer(serializers.Serializer[Any]):
    fully_marked = serializers.BooleanField(default=True, help_text="False takes a sign-off back.")


class ProgrammeWork(LabellingAPI, viewsets.GenericViewSet[Programme]):
    queryset = Programme.objects.all()
    pagination_class = None
    filter_backends = []
    for_task = Task.SEGMENTS

    def track(self, pk: str) -> Track:
        return track_asked(self.request, self.project, pk, Task.SEGMENTS)

    @extend_schema(parameters=[TRACK], responses=CorrectedSerializer(many=True))
    @action(["post"], detail=True, serializer_class=SplitSerializer)
    def split(self, request: Request, pk: str) -> Response:
        """Cut a sentence in two. Marks stay where they are."""
        halves = passages.split_sentence(self.track(pk), **self.sent(), by=self.user)
        return Response(CorrectedSerializer(halves, many=True).data)

    @extend_schema(parameters=[TRACK], responses=CorrectedSerializer(many=True))
    @action(["post"], detail=True, serializer_class=JoinSerializer)
    def join(self, request: Request, pk: str) -> Response:
        """Join a sentence with the next. Marks stay where they are."""
        joined = passages.join_sentences(self.track(pk), **self.sent(), by=self.user)
        return Response(CorrectedSerializer(joined, many=True).data)

    @extend_schema(parameters=[TRACK], responses=ProgrammeSerializer)
    @action(["post"], detail=True, url_path="sign-off", serializer_class=SignOffSerializer)
    def sign_off(self, request: Request, pk: str) -> Response:
        """Say that the caller has marked the whole programme."""
        services.sign_off(self.track(pk), **self.sent(), by=self.user)
        return Response(ProgrammeSerializer(self.get_object()).data)
