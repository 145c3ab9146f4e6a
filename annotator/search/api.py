from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.corpus.api import CategoryField, Timed
from annotator.pages.api import Pagination
from annotator.pages.ids import IdField
from annotator.projects.access import ProjectAPI
from annotator.projects.permissions import Can
from annotator.search.finding import WINDOW, Sort, search
from annotator.search.models import DocumentKind

KINDS = [kind.name.lower() for kind in DocumentKind]


class QuerySerializer(serializers.Serializer[Any]):
    q = serializers.CharField(
        required=False, allow_blank=True, help_text="Words, with quotation marks, `OR` and `-`. Empty browses."
    )
    kind = serializers.ChoiceField(KINDS, required=False, allow_blank=True)
    programme = IdField(required=False)
    category = CategoryField(required=False)
    series = serializers.CharField(required=False, allow_blank=True)
    speaker = serializers.CharField(required=False, allow_blank=True, help_text="A whole name.")
    name = serializers.CharField(required=False, allow_blank=True, help_text="Entries about it: an id or a spelling.")
    area = serializers.CharField(required=False, allow_blank=True, help_text="Entries in that place, given likewise.")
    date_from = serializers.DateField(required=False, help_text="The first broadcast date.")
    date_to = serializers.DateField(required=False, help_text="The last.")
    sort = serializers.ChoiceField(Sort.values, required=False, allow_blank=True)
    before = IdField(required=False, help_text="With `kind`: its value in the last answer's `older`.")


class HitSerializer(Timed):
    kind = serializers.ChoiceField(KINDS)
    id = serializers.IntegerField(help_text="Of the entry, suggestion or first cue.")
    title = serializers.CharField()
    cue = serializers.IntegerField(source="cue_id")
    start_offset = serializers.IntegerField(help_text="Where it begins in that cue's text.")
    start = serializers.FloatField(allow_null=True)
    end = serializers.FloatField(allow_null=True)
    category = serializers.CharField(source="category.name", allow_null=True)
    key = serializers.CharField()
    name = serializers.CharField(allow_null=True, help_text="An entry's, or the one that a suggestion proposes.")
    name_id = serializers.IntegerField(allow_null=True)
    area = serializers.CharField(allow_null=True, help_text="That name's prefecture, or its country if abroad.")
    text = serializers.CharField()
    speaker = serializers.CharField(source="speaker_name", help_text="Of a cue.")
    readings = serializers.ListField(help_text="Of a cue: pairs of a word and its kana.")
    highlights = serializers.ListField(help_text="Pairs of code-point offsets into `text`; the end is exclusive.")
    relevance = serializers.FloatField()
    url = serializers.CharField(help_text="The page that opens the programme at this line and time.")


class HitPagination(Pagination):
    page_size = 20

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        page = super().get_paginated_response_schema(schema)
        older = {
            "type": "object",
            "additionalProperties": {"type": "integer"},
            "description": f"Each kind with more than the {WINDOW:,} matches that are counted at a time, "
            "and the `before` that gives the next of them.",
        }
        page["properties"] |= {
            "capped": {"type": "boolean", "description": "There are more hits than `count`."},
            "older": older,
            "facets": {"type": "object"},
            "indexing": {"type": "boolean", "description": "Some programmes are not found yet, after an upgrade."},
        }
        return page


class Search(ProjectAPI, generics.GenericAPIView[Any]):
    """Entries, undecided suggestions and cues, best first."""

    needs = Can.BROWSE
    serializer_class = HitSerializer
    pagination_class = HitPagination
    filter_backends = []

    @extend_schema(parameters=[QuerySerializer], responses=HitSerializer(many=True))
    def get(self, request: Request) -> Response:
        results: Any = search(self.project, **self.asked(QuerySerializer), by=self.user)
        response = self.get_paginated_response(HitSerializer(self.paginate_queryset(results), many=True).data)
        response.data |= {"capped": bool(results.older), "older": results.older}
        response.data |= {"facets": results.facets(), "indexing": results.indexing}
        return response


urlpatterns = [path("search/", Search.as_view())]
