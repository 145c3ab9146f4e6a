from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.routers import SimpleRouter

from annotator.corpus.models import Programme
from annotator.media import files
from annotator.projects.access import ProjectAPI
from annotator.projects.permissions import Can


class MediaSerializer(serializers.Serializer[Any]):
    file = serializers.FileField()


class Media(ProjectAPI, viewsets.GenericViewSet[Programme]):
    needs_to_write = Can.IMPORT
    queryset = Programme.objects.all()
    serializer_class = MediaSerializer
    parser_classes = [MultiPartParser]
    filter_backends = []

    @extend_schema(responses={204: None})
    @action(["put", "delete"], detail=True)
    def media(self, request: Request, pk: str) -> Response:
        """Upload the programme's video or audio, or delete the upload."""
        programme = self.get_object()
        files.check_size(int(request.headers.get("Content-Length") or 0))
        files.set_media(programme, self.sent()["file"] if request.method == "PUT" else None, by=self.user)
        return Response(status=204)


router = SimpleRouter()
router.register("programmes", Media, "api-media")
urlpatterns = router.urls
