from typing import Any

from django.db.models import QuerySet
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.routers import SimpleRouter

from annotator.corpus.models import Programme, TrackKind
from annotator.formats import limits
from annotator.media import generation, pieces, places, services
from annotator.media.files import picture_source
from annotator.media.models import PartialUpload, Shot
from annotator.pages.api import page_answer
from annotator.projects.access import ProjectAPI
from annotator.projects.permissions import Can
from annotator.text.messages import InputError


class MediaSerializer(serializers.Serializer[Any]):
    """Give one of the three."""

    file = serializers.FileField(required=False)
    upload = serializers.UUIDField(required=False, help_text="Of a file that came in pieces.")
    place = serializers.CharField(required=False, max_length=1000, help_text="A path or S3 address that is allowed.")


class ShotSerializer(serializers.ModelSerializer[Shot]):
    picture = serializers.SerializerMethodField()

    class Meta:
        model = Shot
        fields = ["start", "end", "picture"]

    def get_picture(self, shot: Shot) -> str:
        return picture_source(shot.programme, shot.start)


class GenerationSerializer(serializers.Serializer[Any]):
    kind = serializers.ChoiceField(TrackKind.choices, write_only=True)
    job = serializers.IntegerField(read_only=True)


class Media(ProjectAPI, viewsets.GenericViewSet[Programme]):
    needs, needs_to_write = Can.BROWSE, Can.IMPORT
    queryset = Programme.objects.all()
    serializer_class = MediaSerializer
    filter_backends = []

    @extend_schema(responses={204: None})
    @action(["put", "delete"], detail=True)
    def media(self, request: Request, pk: str) -> Response:
        """Give the programme its video or audio, or take that away."""
        programme = self.get_object()
        limits.check_media_size("", int(request.headers.get("Content-Length") or 0))
        sent: dict[str, Any] = self.sent() if request.method == "PUT" else {"file": None}
        if len(sent) != 1:
            raise InputError("Choose a video or audio file that is not empty.")
        if "upload" in sent:
            services.use_upload(programme, sent["upload"], by=self.user)
        else:
            file = pieces.placed_at(sent["place"]) if "place" in sent else sent["file"]
            services.set_media(programme, file, by=self.user)
        return Response(status=204)

    @extend_schema(responses=ShotSerializer(many=True))
    @action(detail=True, serializer_class=ShotSerializer)
    def shots(self, request: Request, pk: str) -> Response:
        """Each shot's times and picture."""
        return page_answer(self, self.get_object().shots.all())

    @extend_schema(responses={202: GenerationSerializer})
    @action(["post"], detail=True, serializer_class=GenerationSerializer)
    def generate(self, request: Request, pk: str) -> Response:
        """Have a model transcribe the media, or describe its shots."""
        job = generation.start_generating(self.get_object(), TrackKind(self.sent()["kind"]), by=self.user)
        return Response({"job": job.pk}, 202)


class UploadSerializer(serializers.ModelSerializer[PartialUpload]):
    id = serializers.UUIDField(source="uuid", read_only=True)
    size = serializers.IntegerField(min_value=1)
    piece_size = serializers.SerializerMethodField()

    class Meta:
        model = PartialUpload
        read_only_fields = ["received"]
        fields = ["id", "name", "size", "version", "received", "piece_size"]

    def get_piece_size(self, upload: PartialUpload) -> int:
        return places.PIECE

    def create(self, validated_data: dict[str, Any]) -> PartialUpload:
        view = self.context["view"]
        return pieces.begin_upload(view.project, **validated_data, by=view.user)


class PieceQuery(serializers.Serializer[None]):
    offset = serializers.IntegerField(min_value=0)


class Uploads(ProjectAPI, mixins.CreateModelMixin, viewsets.GenericViewSet[PartialUpload]):
    """A large media file, in pieces. Posting the same name, size and version again says how much has come."""

    needs = needs_to_write = Can.IMPORT
    queryset = PartialUpload.objects.all()
    serializer_class = UploadSerializer
    lookup_field, lookup_url_kwarg = "uuid", "pk"
    lookup_value_regex = "[0-9a-f-]{36}"

    def filter_queryset(self, queryset: QuerySet[Any]) -> QuerySet[Any]:
        return queryset.filter(owner=self.user)

    @extend_schema(parameters=[PieceQuery], request={"application/octet-stream": OpenApiTypes.BINARY})
    def update(self, request: Request, pk: str) -> Response:
        """The body is the `piece_size` bytes from `offset`, or the rest of the file."""
        upload, offset = self.get_object(), self.asked(PieceQuery)["offset"]
        data = request.stream.read(places.PIECE + 1) if request.stream else b""
        return Response(UploadSerializer(pieces.add_piece(upload, offset, data)).data)


router = SimpleRouter()
router.register("programmes", Media, "api-media")
router.register("uploads", Uploads, "api-uploads")
urlpatterns = router.urls
