from typing import Any

from django.http import StreamingHttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.negotiation import BaseContentNegotiation
from rest_framework.request import Request

from annotator.corpus.forms import chosen_in
from annotator.exports import services
from annotator.formats.writers import WRITERS
from annotator.formats.writers.tables import TABLES
from annotator.projects.access import ProjectAPI
from annotator.projects.permissions import Can
from annotator.search.api import QuerySerializer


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
        """The entries. Without `programme`, a format that describes one programme comes as a zip.

        The filters of `programmes/` work here too.
        """
        chosen = self.asked(EntryQuery)
        return services.export_entries(
            self.project,
            chosen["format"],
            programme=get_object_or_404(self.project.programmes, pk=chosen["programme"])
            if "programme" in chosen
            else None,
            programmes=chosen_in(self.project, request.query_params),
            category=chosen["category"],
            bulk=not chosen["without_bulk"],
            site=request.build_absolute_uri("/"),
            by=self.user,
        ).response()


class ExportLabels(Export):
    @extend_schema(responses={(200, "application/x-ndjson"): OpenApiTypes.BINARY})
    def get(self, request: Request) -> StreamingHttpResponse:
        """The settled labels, as segments or pairs."""
        return services.export_labels(self.project, self.task, by=self.user).response()


class HitQuery(QuerySerializer):
    format = serializers.ChoiceField(list(TABLES), default="csv")


class ExportHits(Export):
    @extend_schema(parameters=[HitQuery], responses={(200, "*/*"): OpenApiTypes.BINARY})
    def get(self, request: Request) -> StreamingHttpResponse:
        """All that `search/` finds, as a table."""
        asked = self.asked(HitQuery)
        return services.export_hits(self.project, asked.pop("format"), **asked, by=self.user).response()
