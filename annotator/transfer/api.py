from typing import Any

from django.http import StreamingHttpResponse
from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.negotiation import BaseContentNegotiation
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.routers import SimpleRouter

from annotator.formats.writers import WRITERS
from annotator.pages.api import MessageField, page_answer
from annotator.projects.access import ProjectAPI
from annotator.projects.permissions import Can
from annotator.transfer import exporting, services
from annotator.transfer.models import Import, LostWork, Report
from annotator.transfer.removal import work_held


class ImportSerializer(serializers.ModelSerializer[Import]):
    state = serializers.ChoiceField(["queued", "running", "previewed", "finished", "failed", "cancelled", "deleting"])
    summary = serializers.DictField(child=serializers.IntegerField())

    class Meta:
        model = Import
        fields = ["id", "name", "state", "job", "fully_marked", "summary", "created_at"]


class FilesSerializer(serializers.Serializer[None]):
    files = serializers.ListField(child=serializers.FileField(allow_empty_file=True), allow_empty=False)
    preview = serializers.BooleanField(default=False, help_text="Store nothing until the import is confirmed.")
    fully_marked = serializers.BooleanField(
        default=False, help_text="Whatever the marks leave unmarked is negative, in the categories that they cover."
    )


class ReportSerializer(serializers.ModelSerializer[Report]):
    error = MessageField(allow_null=True)
    notes = serializers.ListField(child=MessageField())

    class Meta:
        model = Report
        fields = ["name", "format", "outcome", "counts", "error", "notes", "more_notes", "sample"]


class LostWorkSerializer(serializers.ModelSerializer[LostWork]):
    author = serializers.CharField(source="author.username", allow_null=True)

    class Meta:
        model = LostWork
        fields = ["programme", "kind", "author", "start", "text", "verdict", "detail"]


class WorkHeldSerializer(serializers.Serializer[None]):
    work = serializers.DictField(child=serializers.IntegerField())


class Imports(ProjectAPI, viewsets.ReadOnlyModelViewSet[Import]):
    """Files brought into the project, newest first. Poll one until its state is `finished` or `previewed`."""

    needs = needs_to_write = Can.IMPORT
    queryset = Import.objects.select_related("job")
    serializer_class = ImportSerializer
    parser_classes = [MultiPartParser]

    @extend_schema(request=FilesSerializer, responses={202: ImportSerializer})
    def create(self, request: Request) -> Response:
        form = FilesSerializer(data=request.data)
        form.is_valid(raise_exception=True)
        return Response(
            ImportSerializer(services.start_import(self.project, **form.validated_data, by=self.user)).data, 202
        )

    @extend_schema(request=None, responses={202: ImportSerializer})
    @action(["post"], detail=True)
    def confirm(self, request: Request, pk: str) -> Response:
        return Response(ImportSerializer(services.confirm_import(self.get_object(), by=self.user)).data, 202)

    @extend_schema(parameters=[OpenApiParameter("confirm", bool)], responses={202: None, 409: WorkHeldSerializer})
    def destroy(self, request: Request, pk: str) -> Response:
        """If people have worked on its programmes, the answer is 409 with the counts, unless `confirm` is true."""
        record = self.get_object()
        work = work_held(record)
        if (work["marks"] or work["descriptions"] or work["decisions"]) and request.query_params.get(
            "confirm"
        ) != "true":
            return Response({"work": work}, 409)
        services.delete_import(record, by=self.user)
        return Response(status=202)

    @extend_schema(responses=ReportSerializer(many=True))
    @action(detail=True, serializer_class=ReportSerializer)
    def files(self, request: Request, pk: str) -> Response:
        """What became of each file."""
        return page_answer(self, self.get_object().reports.all())

    @extend_schema(responses=LostWorkSerializer(many=True))
    @action(detail=True, url_path="lost-work", serializer_class=LostWorkSerializer)
    def lost_work(self, request: Request, pk: str) -> Response:
        """Labels and decisions whose text a corrected file no longer has."""
        return page_answer(self, self.get_object().lost_work.select_related("author"))


class AnyAccepted(BaseContentNegotiation):
    """The query chooses a download's type, so `Accept: text/csv` is no reason to refuse."""

    def select_renderer(self, request: Request, renderers: Any, format_suffix: str | None = None) -> Any:
        return renderers[0], renderers[0].media_type


class Export(ProjectAPI):
    needs = needs_to_write = Can.EXPORT
    content_negotiation_class = AnyAccepted


class EntryQuery(serializers.Serializer[None]):
    format = serializers.ChoiceField(list(WRITERS), default="csv")
    programme = serializers.IntegerField(required=False, min_value=1, max_value=2**62)
    category = serializers.CharField(default="", allow_blank=True)
    without_bulk = serializers.BooleanField(default=False)


class ExportEntries(Export):
    @extend_schema(parameters=[EntryQuery], responses={(200, "*/*"): OpenApiTypes.BINARY})
    def get(self, request: Request) -> StreamingHttpResponse:
        """The entries. Without `programme`, a format that describes one programme comes as a zip."""
        query = EntryQuery(data=request.query_params)
        query.is_valid(raise_exception=True)
        chosen = query.validated_data
        return exporting.export_entries(
            self.project,
            chosen["format"],
            programme=get_object_or_404(self.project.programmes, pk=chosen["programme"])
            if "programme" in chosen
            else None,
            category=chosen["category"],
            bulk=not chosen["without_bulk"],
            site=request.build_absolute_uri("/"),
            by=self.user,
        ).response()


class ExportLabels(Export):
    @extend_schema(responses={(200, "application/x-ndjson"): OpenApiTypes.BINARY})
    def get(self, request: Request) -> StreamingHttpResponse:
        """The settled labels, as segments or pairs."""
        return exporting.export_labels(self.project, by=self.user).response()


router = SimpleRouter()
router.register("imports", Imports, "api-imports")
urlpatterns = [
    *router.urls,
    path("export/entries/", ExportEntries.as_view()),
    path("export/labels/", ExportLabels.as_view()),
]
