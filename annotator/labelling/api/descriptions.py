from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.corpus.models import Cue
from annotator.labelling import describing, services
from annotator.labelling.api.base import CountField, CueField, LabellingAPI
from annotator.labelling.api.labels import LabelFilter, LabelsAPI, StandingField
from annotator.labelling.api.queue import ItemSerializer
from annotator.labelling.models import Description, Origin
from annotator.labelling.payloads import caption_data, cues_in
from annotator.pages.api import ConflictSerializer, VersionField, VersionSerializer
from annotator.pages.ids import IdFilter
from annotator.pages.tags import message
from annotator.projects.models import Task
from annotator.projects.permissions import Can
from annotator.runs.interface import description_app


class SentencesField(serializers.ListField):
    def __init__(self, **kwargs: Any) -> None:
        sentence = serializers.CharField(max_length=describing.LONGEST_SENTENCE, allow_blank=True)
        super().__init__(child=sentence, max_length=describing.MOST_SENTENCES, **kwargs)


class LinksField(serializers.ListField):
    def __init__(self, **kwargs: Any) -> None:
        span = serializers.ListField(child=CountField(), min_length=2, max_length=2)
        spans = serializers.ListField(child=span, max_length=500, allow_null=True)
        super().__init__(child=spans, max_length=describing.MOST_SENTENCES, **kwargs)


class DescriptionSerializer(serializers.Serializer[Description]):
    id = serializers.IntegerField(read_only=True)
    cue = CueField()
    sentences = SentencesField(help_text='Empty means "None".')
    links = LinksField(
        required=False,
        allow_null=True,
        help_text="Each sentence's code-point ranges of the caption, or null for the proposed ones.",
    )
    draft = SentencesField(required=False, allow_null=True, help_text="The draft that the author was shown.")
    draft_change = serializers.FloatField(read_only=True, allow_null=True)
    version = VersionField()
    author = serializers.CharField(read_only=True, allow_null=True)
    origin = serializers.ChoiceField(Origin.choices, read_only=True)
    standing = StandingField()
    external_id = serializers.CharField(read_only=True)
    updated_at = serializers.DateTimeField(read_only=True)


class DescriptionFilter(LabelFilter):
    cue = IdFilter()


class Descriptions(LabelsAPI):
    """Descriptions. Someone who is only an annotator sees their own."""

    for_task = Task.DESCRIPTIONS
    queryset = Description.objects.filter(track__published=True).select_related("author")
    serializer_class = DescriptionSerializer
    filterset_class = DescriptionFilter

    @extend_schema(responses={201: DescriptionSerializer, 200: DescriptionSerializer, 409: ConflictSerializer})
    def create(self, request: Request) -> Response:
        """Describe a caption, or change one's description of it. The same request again changes nothing."""
        serializer = self.get_serializer(data=request.data)
        serializer.is_valid(raise_exception=True)
        serializer.instance, created = services.save_description(**serializer.validated_data, by=self.user)
        return Response(serializer.data, status=201 if created else 200)


class SentencesSerializer(serializers.Serializer[Any]):
    sentences = SentencesField()


class CaptionRulingSerializer(SentencesSerializer):
    version = VersionField()


class CaptionSerializer(ItemSerializer):
    description = DescriptionSerializer(allow_null=True, help_text="The caller's own.")


class CheckSerializer(serializers.Serializer[Any]):
    links = LinksField()
    hints = serializers.ListField(child=serializers.ListField(child=serializers.CharField()))


class Captions(LabellingAPI, viewsets.GenericViewSet[Any]):
    """A caption, by its cue's id, and the help that there is for describing it."""

    for_task = Task.DESCRIPTIONS
    needs = Can.ANNOTATE
    queryset = Cue.objects.none()
    serializer_class = SentencesSerializer

    def get_object(self) -> Cue:
        return get_object_or_404(cues_in(self.project, self.task), pk=self.kwargs["pk"])

    def stored_data(self, current: Description) -> dict[str, Any]:
        return DescriptionSerializer(current, context={"view": self}).data

    @extend_schema(responses=CaptionSerializer)
    def retrieve(self, request: Request, pk: str) -> Response:
        cue = self.get_object()
        own = cue.descriptions.filter(author=self.user, origin=Origin.ANNOTATED).first()
        return Response(caption_data(cue) | {"description": own and self.stored_data(own)})

    @extend_schema(parameters=[VersionSerializer], responses={204: None, 409: ConflictSerializer})
    @action(["delete"], detail=True, url_path="description")
    def remove(self, request: Request, pk: str) -> Response:
        """Take back the caller's description, so that the caption is served again."""
        services.remove_description(self.get_object(), **self.asked(VersionSerializer), by=self.user)
        return Response(status=204)

    @extend_schema(responses=inline_serializer("Draft", {"sentences": SentencesField(allow_null=True)}))
    @action(detail=True)
    def draft(self, request: Request, pk: str) -> Response:
        """The current rewriter's sentences, or null when there are none to show."""
        return Response({"sentences": describing.draft_for(self.get_object())})

    @extend_schema(responses=CheckSerializer)
    @action(["post"], detail=True)
    def check(self, request: Request, pk: str) -> Response:
        """For each sentence, the proposed links and any hints. Nothing is stored."""
        app, caption, sentences = description_app(), self.get_object().text, self.sent()["sentences"]
        links = [app.word_links(caption, sentence) for sentence in sentences]
        return Response({"links": links, "hints": [list(map(message, app.hints(one))) for one in sentences]})

    @extend_schema(responses={200: DescriptionSerializer, 409: ConflictSerializer})
    @action(["post"], detail=True, needs_to_write=Can.SETTLE, serializer_class=CaptionRulingSerializer)
    def settle(self, request: Request, pk: str) -> Response:
        """Rule that these sentences count. To replace someone else's ruling, send its version."""
        return Response(self.stored_data(services.settle_caption(self.get_object(), **self.sent(), by=self.user)))
