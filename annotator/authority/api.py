import django_filters
from django.db.models import QuerySet
from django.http import Http404, StreamingHttpResponse
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, viewsets
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.routers import SimpleRouter

from annotator.authority import browsing, services, tables
from annotator.authority import serializers as shapes
from annotator.authority.changes import undo_change
from annotator.authority.tasks import start_naming
from annotator.exports.api.files import Export
from annotator.jobs.api import JobSerializer
from annotator.names.choices import present_name
from annotator.names.models import LEVELS, Name, NameChange
from annotator.pages.ids import IdFilter
from annotator.projects.access import ProjectAPI
from annotator.projects.permissions import Can
from annotator.text.messages import InputError


class NameFilter(django_filters.FilterSet):
    q = django_filters.CharFilter(
        method="by_text", max_length=200, help_text="Part of a spelling or reading, or an id."
    )
    level = django_filters.ChoiceFilter(choices=list(LEVELS.items()))
    parent = IdFilter()
    within = IdFilter("lineage__ancestor", help_text="A name's id: it, and everything in it.")

    class Meta:
        model = Name
        fields = ["kind"]

    def by_text(self, names: QuerySet[Name], field: str, text: str) -> QuerySet[Name]:
        return browsing.matching(names, self.request.parser_context["view"].project, text)


class Names(ProjectAPI, mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet[Name]):
    """The places, persons and other subjects that entries are about. Every change is listed in `name-changes`."""

    needs, needs_to_write = Can.BROWSE, Can.REVIEW
    queryset = Name.objects.all()
    serializer_class = shapes.NameSerializer
    filterset_class = NameFilter

    def get_queryset(self) -> QuerySet[Name]:
        names = super().get_queryset()
        if self.action == "list" and not getattr(self, "swagger_fake_view", False):
            names = browsing.listed(self.project)
        return browsing.counted(names).select_related("area")

    def _answer(self, name_id: int, status: int = 200) -> Response:
        return Response(shapes.NameSerializer(self.get_queryset().get(pk=name_id)).data, status)

    def retrieve(self, request: Request, pk: str) -> Response:
        """The id of a name that has been merged gives the one that it went into."""
        try:
            return self._answer(present_name(self.project.pk, int(pk)).pk)
        except InputError:
            raise Http404 from None

    @extend_schema(request=shapes.NameAdditionSerializer, responses={201: serializer_class})
    def create(self, request: Request) -> Response:
        """A country, prefecture or town that the gazetteer has gets its parents, readings and ids."""
        name = services.add_name(self.project, **self.sent(shapes.NameAdditionSerializer), by=self.user)
        return self._answer(name.pk, 201)

    @extend_schema(request=shapes.NameEditSerializer)
    def partial_update(self, request: Request, pk: str) -> Response:
        """What is left out stays. After a renaming, the earlier spelling is an alias."""
        name = self.get_object()
        services.change_name(name, **self.sent(shapes.NameEditSerializer), by=self.user)
        return self._answer(name.pk)

    def perform_destroy(self, instance: Name) -> None:
        services.delete_name(instance, by=self.user)

    @extend_schema(request=shapes.NameMergeSerializer, responses={201: shapes.NameChangeSerializer})
    @action(["post"], detail=True)
    def merge(self, request: Request, pk: str) -> Response:
        """Give its entries, spellings, ids and inner places to another name, and remove it."""
        source = self.get_object()
        target = present_name(self.project.pk, self.sent(shapes.NameMergeSerializer)["into"])
        return Response(shapes.NameChangeSerializer(services.merge_names(source, target, by=self.user)).data, 201)

    @extend_schema(request=shapes.NameSplitSerializer, responses={201: shapes.NameChangeSerializer})
    @action(["post"], detail=True)
    def split(self, request: Request, pk: str) -> Response:
        """Give some of its entries another name, or else a new one of the same spelling."""
        source, sent = self.get_object(), self.sent(shapes.NameSplitSerializer)
        change = services.split_name(source, sent["entries"], sent.get("name"), by=self.user)
        return Response(shapes.NameChangeSerializer(change).data, 201)

    @extend_schema(request=shapes.NameTableSerializer, responses=shapes.NamesImportedSerializer)
    @action(["post"], detail=False, url_path="import", parser_classes=[MultiPartParser])
    def import_table(self, request: Request) -> Response:
        """Add and change names from an authority list in CSV, TSV or xlsx. With an error, nothing is changed."""
        sent = self.sent(shapes.NameTableSerializer)
        done = tables.import_names(
            self.project, sent["file"].name, sent["file"].read(), kind=sent["kind"], by=self.user
        )
        return Response(shapes.NamesImportedSerializer(done).data)

    @extend_schema(request=None, responses={202: JobSerializer})
    @action(["post"], detail=False)
    def fill(self, request: Request) -> Response:
        """Start giving a name to each entry that has a category and no name."""
        return Response(JobSerializer(start_naming(self.project, by=self.user)).data, 202)


class ExportNames(Export):
    @extend_schema(parameters=[shapes.NameFormatSerializer], responses={(200, "*/*"): OpenApiTypes.BINARY})
    def get(self, request: Request) -> StreamingHttpResponse:
        """The names as a table that imports again."""
        format_name = self.asked(shapes.NameFormatSerializer)["format"]
        return tables.export_names(self.project, format_name, by=self.user).response()


class NameChanges(ProjectAPI, viewsets.ReadOnlyModelViewSet[NameChange]):
    """What editors have done to names, newest first."""

    needs = Can.SEE_ALL
    needs_to_write = Can.REVIEW
    queryset = NameChange.objects.select_related("by").defer("added", "edited", "moved")
    serializer_class = shapes.NameChangeSerializer
    filter_backends = []

    @extend_schema(request=None)
    @action(["post"], detail=True)
    def undo(self, request: Request, pk: str) -> Response:
        """Take it back. If one of its names has changed again since, that change must be undone first."""
        change = self.get_object()
        undo_change(change, by=self.user)
        return Response(self.get_serializer(change).data)


router = SimpleRouter()
router.register("names", Names, "api-names")
router.register("name-changes", NameChanges, "api-name-changes")
urlpatterns = [path("names/export/", ExportNames.as_view()), *router.urls]
