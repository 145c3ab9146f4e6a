from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, viewsets
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.routers import SimpleRouter

from annotator.jobs.api import JobSerializer
from annotator.projects.access import ProjectAPI
from annotator.projects.models import Task
from annotator.projects.permissions import Can
from rewriter import pretraining
from rewriter.models import PretrainingSet


class PretrainingSetSerializer(serializers.ModelSerializer[PretrainingSet]):
    class Meta:
        model = PretrainingSet
        fields = ["id", "name", "pairs", "created_at"]


class PretrainingFilesSerializer(serializers.Serializer[Any]):
    files = serializers.ListField(child=serializers.FileField())


class PretrainingSets(ProjectAPI, mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet[PretrainingSet]):
    """Split-and-rephrase corpora. A run's `pretraining` option lists their names."""

    needs = needs_to_write = Can.TRAIN
    for_task = Task.DESCRIPTIONS
    queryset = PretrainingSet.objects.all()
    serializer_class = PretrainingSetSerializer
    parser_classes = [MultiPartParser]

    @extend_schema(request=PretrainingFilesSerializer, responses={202: JobSerializer})
    def create(self, request: Request) -> Response:
        """Upload TSV files, or both halves of a corpus in parallel lines. The sets exist once the job has finished."""
        form = PretrainingFilesSerializer(data=request.data)
        form.is_valid(raise_exception=True)
        job = pretraining.upload_pretraining(self.project, form.validated_data["files"], by=self.user)
        return Response(JobSerializer(job).data, 202)

    def perform_destroy(self, instance: PretrainingSet) -> None:
        pretraining.delete_pretraining_set(instance, by=self.user)


router = SimpleRouter()
router.register("pretraining", PretrainingSets, "api-pretraining")
urlpatterns = router.urls
