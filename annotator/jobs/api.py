from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.routers import SimpleRouter

from annotator.jobs.models import Job
from annotator.jobs.services import cancel_job, retry_job
from annotator.pages.api import MessageField
from annotator.projects.access import ProjectAPI
from annotator.projects.permissions import Can


class JobSerializer(serializers.ModelSerializer[Job]):
    error = MessageField(allow_null=True)
    log = serializers.ListField(child=MessageField())
    seconds_left = serializers.FloatField(allow_null=True)

    class Meta:
        model = Job
        fields = [
            *("id", "kind", "subject", "state", "progress", "seconds_left", "log", "curves", "result", "error"),
            *("created_at", "started_at", "ended_at"),
        ]


class Jobs(ProjectAPI, viewsets.ReadOnlyModelViewSet[Job]):
    """Background work, newest first."""

    needs = needs_to_write = Can.SEE_ALL
    queryset = Job.objects.filter(parent=None)
    serializer_class = JobSerializer
    filterset_fields = ["state", "kind"]

    @extend_schema(request=None)
    @action(["post"], detail=True)
    def cancel(self, request: Request, pk: str) -> Response:
        job = self.get_object()
        cancel_job(job, by=self.user)
        return Response(JobSerializer(job).data)

    @extend_schema(request=None)
    @action(["post"], detail=True)
    def retry(self, request: Request, pk: str) -> Response:
        job = self.get_object()
        retry_job(job, by=self.user)
        return Response(JobSerializer(job).data)


router = SimpleRouter()
router.register("jobs", Jobs, "api-jobs")
urlpatterns = router.urls
