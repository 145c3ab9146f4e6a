from typing import Any

from django.http import FileResponse
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import mixins, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.routers import SimpleRouter

from annotator.corpus.api import CategoryField
from annotator.jobs.api import JobSerializer
from annotator.projects.access import ProjectAPI
from annotator.projects.models import Task
from annotator.projects.permissions import Can, require
from annotator.runs import services
from annotator.runs.models import Run
from annotator.runs.views import archive_response


class RunSerializer(serializers.ModelSerializer[Run]):
    task = serializers.ChoiceField(Task.choices, read_only=True, help_text="Choose it with `?task=`.")
    category = CategoryField(required=False, allow_null=True)
    options = serializers.DictField(required=False, help_text="As on the training form. Any may be left out.")
    promote = serializers.BooleanField(write_only=True, default=True)

    class Meta:
        model = Run
        read_only_fields = ["number", "preset", "data", "scores", "job", "is_promoted", "created_at", "ready_at"]
        fields = ["id", "task", "category", "options", "promote", *read_only_fields]

    def create(self, validated_data: dict[str, Any]) -> Run:
        view = self.context["view"]
        return services.start_training(view.project, **validated_data, task=view.task, by=view.user)


class ScanSerializer(serializers.Serializer[Any]):
    test_only = serializers.BooleanField(default=False)


class RunFileSerializer(serializers.Serializer[Any]):
    file = serializers.FileField()


class Runs(ProjectAPI, mixins.CreateModelMixin, mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet[Run]):
    """Trained models, newest first. Posting one starts its training; follow its `job`."""

    needs = Can.SEE_ALL
    needs_to_write = Can.TRAIN
    queryset = Run.objects.select_related("category")
    serializer_class = RunSerializer
    filterset_fields = ["is_promoted"]

    def perform_destroy(self, instance: Run) -> None:
        services.delete_run(instance, by=self.user)

    @extend_schema(request=None)
    @action(["post"], detail=True)
    def promote(self, request: Request, pk: str) -> Response:
        """Put the run in use. To go back, promote an earlier one."""
        run = self.get_object()
        services.promote_run(run, by=self.user)
        return Response(self.get_serializer(run).data)

    @extend_schema(request=ScanSerializer, responses={202: JobSerializer})
    @action(["post"], detail=True)
    def scan(self, request: Request, pk: str) -> Response:
        """Make suggestions for the programmes that the run has not scanned."""
        form = ScanSerializer(data=request.data)
        form.is_valid(raise_exception=True)
        job = services.start_scan(self.get_object(), **form.validated_data, by=self.user)
        return Response(JobSerializer(job).data, 202)

    @extend_schema(
        parameters=[
            OpenApiParameter("captions", bool, description="Include the captions that it was trained and scored on.")
        ],
        responses={(200, "application/zip"): bytes},
    )
    @action(detail=True)
    def download(self, request: Request, pk: str) -> FileResponse:
        """The run as a zip file, which another project can upload."""
        require(self.user, Can.TRAIN, self.project)
        return archive_response(self.get_object(), request)

    @extend_schema(request=RunFileSerializer, responses={201: RunSerializer})
    @action(["post"], detail=False, parser_classes=[MultiPartParser])
    def upload(self, request: Request) -> Response:
        """Add a run that another project downloaded."""
        form = RunFileSerializer(data=request.data)
        form.is_valid(raise_exception=True)
        run = services.upload_run(self.project, form.validated_data["file"], by=self.user)
        return Response(self.get_serializer(run).data, 201)


router = SimpleRouter()
router.register("runs", Runs, "api-runs")
urlpatterns = router.urls
