from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import mixins, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.routers import SimpleRouter

from annotator.corpus.forms import ProgrammeFilter
from annotator.corpus.models import Category, Cue, Programme, Sentence
from annotator.corpus.services import DETAILS, change_programme, set_test_programme
from annotator.pages.api import page_answer
from annotator.projects.access import ProjectAPI
from annotator.projects.permissions import Can

SEGMENT_FIELDS = ["programme", "first_cue", "start_offset", "last_cue", "end_offset", "start", "end", "text"]
TIMED_FIELDS = ["media_start", "media_end", "start_timecode", "end_timecode"]
SPOKEN_FIELDS = ["speaker", "narration", "readings"]


@extend_schema_field(str)
class CategoryField(serializers.SlugRelatedField[Category]):
    """One of the project's own categories, by name."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(slug_field="name", **kwargs)

    def get_queryset(self) -> QuerySet[Category]:
        return Category.objects.filter(project=getattr(self.context.get("view"), "project", None))

    def to_internal_value(self, data: Any) -> Category:
        return super().to_internal_value(serializers.CharField().run_validation(data))  # a form may hold a NUL


class Timed(serializers.Serializer[Any]):
    """Adds to `start` and `end`, which are as the file has them, the same times by the programme's clock."""

    media_start = serializers.FloatField(read_only=True, allow_null=True, help_text="Seconds into the media.")
    media_end = serializers.FloatField(read_only=True, allow_null=True)
    start_timecode = serializers.CharField(read_only=True, allow_null=True, help_text="House timecode, if known.")
    end_timecode = serializers.CharField(read_only=True, allow_null=True)

    def to_representation(self, row: Any) -> dict[str, Any]:
        return super().to_representation(row) | row.programme.clock.times(row.start, row.end)


class ProgrammeSerializer(serializers.ModelSerializer[Programme]):
    class Meta:
        model = Programme
        read_only_fields = ["file_name", "cue_count", "duration", "signed_off_at"]
        fields = ["id", *DETAILS, "is_test", *read_only_fields]

    @transaction.atomic
    def update(self, instance: Programme, validated_data: dict[str, Any]) -> Programme:
        user = self.context["request"].user
        if (is_test := validated_data.pop("is_test", instance.is_test)) != instance.is_test:
            set_test_programme(instance, is_test, by=user)
        return change_programme(instance, **validated_data, by=user) if validated_data else instance


class CueSerializer(Timed, serializers.ModelSerializer[Cue]):
    class Meta:
        model = Cue
        fields = [
            "id",
            "programme",
            "position",
            "start",
            "end",
            "text",
            "raw",
            "external_id",
            "action",
            *TIMED_FIELDS,
            *SPOKEN_FIELDS,
        ]


class SentenceSerializer(Timed, serializers.ModelSerializer[Sentence]):
    class Meta:
        model = Sentence
        fields = ["position", *SEGMENT_FIELDS, *TIMED_FIELDS, *SPOKEN_FIELDS]


class Programmes(ProjectAPI, mixins.UpdateModelMixin, viewsets.ReadOnlyModelViewSet[Programme]):
    """The project's programmes. Imports add them."""

    needs_to_write = Can.IMPORT
    queryset = Programme.objects.all()
    serializer_class = ProgrammeSerializer
    filterset_class: type[ProgrammeFilter] | None = ProgrammeFilter
    http_method_names = ["get", "patch"]

    @extend_schema(responses=CueSerializer(many=True))
    @action(detail=True, serializer_class=CueSerializer, filterset_class=None)
    def cues(self, request: Request, pk: str) -> Response:
        return page_answer(self, self.get_object().cues.all())

    @extend_schema(responses=SentenceSerializer(many=True))
    @action(detail=True, serializer_class=SentenceSerializer, filterset_class=None)
    def sentences(self, request: Request, pk: str) -> Response:
        return page_answer(self, self.get_object().sentence_set.all())


router = SimpleRouter()
router.register("programmes", Programmes, "api-programmes")
urlpatterns = router.urls
