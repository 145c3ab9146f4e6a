from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_field
from rest_framework import mixins, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.routers import SimpleRouter

from annotator.corpus.finding import track_asked
from annotator.corpus.forms import ProgrammeFilter
from annotator.corpus.models import Category, Cue, Programme, Sentence, Track
from annotator.corpus.services import DETAILS, TRACK_DETAILS, change_programme, change_track, set_test_programme
from annotator.pages.api import page_answer
from annotator.projects.access import ProjectAPI
from annotator.projects.permissions import Can

SEGMENT_FIELDS = ["programme", "track", "first_cue", "start_offset", "last_cue", "end_offset", "start", "end", "text"]
TIMED_FIELDS = ["media_start", "media_end", "start_timecode", "end_timecode"]
SPOKEN_FIELDS = ["speaker", "narration", "readings"]
TRACK = OpenApiParameter("track", int, description="One of the programme's tracks, in place of the first that fits.")


@extend_schema_field(str)
class CategoryField(serializers.SlugRelatedField[Category]):
    """One of the project's own categories, by name."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(slug_field="name", **kwargs)

    def get_queryset(self) -> QuerySet[Category]:
        return Category.objects.filter(project=getattr(self.context.get("view"), "project", None))

    def to_internal_value(self, data: Any) -> Category:
        return super().to_internal_value(serializers.CharField().run_validation(data))  # a form may hold a NUL


class InTrack(serializers.Serializer[Any]):
    """Select `track` with the rows."""

    programme = serializers.IntegerField(source="track.programme_id", read_only=True)
    track = serializers.IntegerField(source="track_id", read_only=True)


class Timed(InTrack):
    """Adds to `start` and `end`, which are as the file has them, the same times by the track's clock."""

    media_start = serializers.FloatField(read_only=True, allow_null=True, help_text="Seconds into the media.")
    media_end = serializers.FloatField(read_only=True, allow_null=True)
    start_timecode = serializers.CharField(read_only=True, allow_null=True, help_text="House timecode, if known.")
    end_timecode = serializers.CharField(read_only=True, allow_null=True)

    def to_representation(self, row: Any) -> dict[str, Any]:
        return super().to_representation(row) | row.track.clock.times(row.start, row.end)


class ProgrammeSerializer(serializers.ModelSerializer[Programme]):
    """The last four fields are those of its main track."""

    file_name = serializers.CharField(source="main_track.file_name", read_only=True)
    cue_count = serializers.IntegerField(source="main_track.cue_count", read_only=True)
    duration = serializers.FloatField(source="main_track.duration", read_only=True, allow_null=True)
    signed_off_at = serializers.DateTimeField(source="main_track.signed_off_at", read_only=True, allow_null=True)

    class Meta:
        model = Programme
        fields = ["id", *DETAILS, "is_test", "file_name", "cue_count", "duration", "signed_off_at"]

    def get_fields(self) -> dict[str, Any]:
        child = serializers.CharField(allow_blank=True)
        own = serializers.DictField(child=child, required=False, help_text="Its own. An empty value removes one.")
        return super().get_fields() | {"fields": own}

    @transaction.atomic
    def update(self, instance: Programme, validated_data: dict[str, Any]) -> Programme:
        user = self.context["request"].user
        if (is_test := validated_data.pop("is_test", instance.is_test)) != instance.is_test:
            set_test_programme(instance, is_test, by=user)
        return change_programme(instance, **validated_data, by=user) if validated_data else instance


class TrackSerializer(serializers.ModelSerializer[Track]):
    class Meta:
        model = Track
        read_only_fields = ["programme", "kind", "origin", "file_name", "cue_count", "duration", "signed_off_at"]
        read_only_fields += ["made_by"]
        fields = ["id", *read_only_fields, *TRACK_DETAILS]

    def update(self, instance: Track, validated_data: dict[str, Any]) -> Track:
        return change_track(instance, **validated_data, by=self.context["request"].user)


class CueSerializer(Timed, serializers.ModelSerializer[Cue]):
    class Meta:
        model = Cue
        fields = [
            "id",
            "programme",
            "track",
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

    needs, needs_to_write = Can.BROWSE, Can.IMPORT
    queryset = Programme.objects.select_related("project").prefetch_related("tracks", "own_fields")
    serializer_class = ProgrammeSerializer
    filterset_class: type[ProgrammeFilter] | None = ProgrammeFilter
    http_method_names = ["get", "patch"]

    @extend_schema(responses=TrackSerializer(many=True))
    @action(detail=True, serializer_class=TrackSerializer, filterset_class=None)
    def tracks(self, request: Request, pk: str) -> Response:
        return page_answer(self, self.get_object().tracks.all())

    @extend_schema(parameters=[TRACK], responses=CueSerializer(many=True))
    @action(detail=True, serializer_class=CueSerializer, filterset_class=None)
    def cues(self, request: Request, pk: str) -> Response:
        return page_answer(self, track_asked(request, self.project, pk).cues.all())

    @extend_schema(parameters=[TRACK], responses=SentenceSerializer(many=True))
    @action(detail=True, serializer_class=SentenceSerializer, filterset_class=None)
    def sentences(self, request: Request, pk: str) -> Response:
        return page_answer(self, track_asked(request, self.project, pk).sentence_set.all())


class Tracks(ProjectAPI, mixins.UpdateModelMixin, viewsets.ReadOnlyModelViewSet[Track]):
    """The runs of cues in the project's programmes."""

    needs, needs_to_write = Can.BROWSE, Can.IMPORT
    queryset = Track.objects.all()
    serializer_class = TrackSerializer
    filterset_fields = ["kind", "language"]
    http_method_names = ["get", "patch"]


router = SimpleRouter()
router.register("tracks", Tracks, "api-tracks")
router.register("programmes", Programmes, "api-programmes")
urlpatterns = router.urls
