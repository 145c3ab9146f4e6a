from typing import Any

from django.urls import path, reverse
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.corpus.api import CategoryField, Timed
from annotator.pages.api import Pagination
from annotator.pages.ids import IdField
from annotator.projects.access import ProjectAPI
from annotator.search.finding import WINDOW, Hit, search
from annotator.search.models import DocumentKind

KINDS = [kind.name.lower() for kind in DocumentKind]


class QuerySerializer(serializers.Serializer[Any]):
    q = serializers.CharField(help_text="Every term must match. Put a phrase between quotation marks.")
    kind = serializers.ChoiceField(KINDS, required=False, allow_blank=True)
    programme = IdField(required=False)
    category = CategoryField(required=False)
    series = serializers.CharField(required=False, allow_blank=True)
    before = IdField(required=False, help_text="With `kind`: its value in the last answer's `older`.")


class HitSerializer(Timed):
    kind = serializers.ChoiceField(KINDS)
    id = serializers.IntegerField(help_text="Of the entry, suggestion or cue.")
    title = serializers.CharField()
    cue = serializers.IntegerField(source="cue_id")
    start = serializers.FloatField(allow_null=True)
    end = serializers.FloatField(allow_null=True)
    category = serializers.CharField(source="category.name", allow_null=True)
    key = serializers.CharField()
    text = serializers.CharField()
    speaker = serializers.CharField(source="speaker_name", help_text="Of a cue.")
    readings = serializers.ListField(help_text="Of a cue: pairs of a word and its kana.")
    highlights = serializers.ListField(help_text="Pairs of code-point offsets into `text`; the end is exclusive.")
    relevance = serializers.FloatField()
    url = serializers.SerializerMethodField(help_text="The page that opens the programme at this time.")

    def get_url(self, hit: Hit) -> str:
        return f"{self.context['opening']}?cue={hit.cue_id}"


class HitPagination(Pagination):
    page_size = 20

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        page = super().get_paginated_response_schema(schema)
        older = {
            "type": "object",
            "additionalProperties": {"type": "integer"},
            "description": f"Each kind with more than the {WINDOW:,} matches that are counted and ranked at a time, "
            "and the `before` that gives the next of them.",
        }
        page["properties"] |= {"older": older, "facets": {"type": "object"}}
        return page


class Search(ProjectAPI, generics.GenericAPIView[Any]):
    """Entries, undecided suggestions and cues, best first."""

    serializer_class = HitSerializer
    pagination_class = HitPagination
    filter_backends = []

    @extend_schema(parameters=[QuerySerializer], responses=HitSerializer(many=True))
    def get(self, request: Request) -> Response:
        filters = self.asked(QuerySerializer)
        results: Any = search(self.project, filters.pop("q"), **filters, by=self.user)
        context = {"opening": reverse("review:open", args=[self.project.pk])}
        hits = HitSerializer(self.paginate_queryset(results), many=True, context=context)
        response = self.get_paginated_response(hits.data)
        response.data |= {"older": results.older, "facets": results.facets()}
        return response


urlpatterns = [path("search/", Search.as_view())]
