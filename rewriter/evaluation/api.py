from typing import Any

import django_filters
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import mixins, viewsets
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.routers import SimpleRouter

from annotator.jobs.api import JobSerializer
from annotator.pages.api import ConflictSerializer
from annotator.pages.ids import id_in
from annotator.projects.access import ProjectAPI
from annotator.projects.models import Task
from annotator.projects.permissions import Can
from rewriter.evaluation import paraphrases, queue, reports, serializers, studies
from rewriter.evaluation.models import Experiment, ManualAlignment, ParaphraseTable, Retrieval, Score, Study
from rewriter.evaluation.views.experiments import table_response

PAGING = [OpenApiParameter("page", int), OpenApiParameter("page_size", int)]


class RunFilter(django_filters.FilterSet):
    run = django_filters.NumberFilter("run__pk", min_value=1, max_value=10**18)


class EvaluationAPI(ProjectAPI, mixins.CreateModelMixin, viewsets.ReadOnlyModelViewSet[Any]):
    needs = Can.SEE_ALL
    needs_to_write = Can.TRAIN
    for_task = Task.DESCRIPTIONS

    def valid(self, serializer_class: Any) -> dict[str, Any]:
        form = serializer_class(data=self.request.data, context={"view": self})
        form.is_valid(raise_exception=True)
        return form.validated_data


class ParaphraseTables(EvaluationAPI, mixins.DestroyModelMixin):
    """Word pairs for Sultan's aligner and the grader. Once a new table has been read, it replaces the one before."""

    queryset = ParaphraseTable.objects.defer("text")
    serializer_class = serializers.ParaphraseTableSerializer
    parser_classes = [MultiPartParser]

    def perform_destroy(self, instance: ParaphraseTable) -> None:
        paraphrases.remove_table(instance, by=self.user)


class Scores(EvaluationAPI):
    """AE of runs on their held-out captions. Posting one starts it; `summary` is null until its `job` has finished."""

    queryset = Score.objects.defer("alignments")
    project_field = "run__project"
    serializer_class = serializers.ScoreSerializer
    filterset_class = RunFilter

    @extend_schema(responses=dict)
    @action(detail=True)
    def breakdown(self, request: Request, pk: str) -> Response:
        """Captions in each tenth of AE, and means by action label and by number of sentences (5 is 5 or more)."""
        return Response(reports.breakdown(reports.scored_captions(self.get_object())))

    @extend_schema(responses=dict, parameters=PAGING)
    @action(detail=True)
    def captions(self, request: Request, pk: str) -> Response:
        """Each caption with its links, the worst first."""
        rows: Any = reports.worst_first(reports.scored_captions(self.get_object()))
        return self.get_paginated_response([one.as_json() for one in self.paginate_queryset(rows) or ()])

    @extend_schema(responses=dict, parameters=[OpenApiParameter("with", int, required=True), *PAGING])
    @action(detail=True)
    def compare(self, request: Request, pk: str) -> Response:
        """A paired test against another score under the same measure, and the captions that the runs differ on."""
        other = get_object_or_404(self.get_queryset(), pk=id_in(request.query_params, "with"))
        summary, differing = reports.compare_scores(self.get_object(), other)
        rows: Any = differing
        page = [{"first": one.as_json(), "second": two.as_json()} for one, two in self.paginate_queryset(rows) or ()]
        return Response(summary | self.get_paginated_response(page).data)


class Retrievals(EvaluationAPI):
    """MRR of the captions and of a run's descriptions. Posting one starts it."""

    queryset = Retrieval.objects.all()
    project_field = "run__project"
    serializer_class = serializers.RetrievalSerializer
    filterset_class = RunFilter


class Studies(EvaluationAPI, mixins.DestroyModelMixin):
    """Seeded samples whose rewrites people align."""

    queryset = Study.objects.all()
    serializer_class = serializers.StudySerializer

    def perform_destroy(self, instance: Study) -> None:
        studies.delete_study(instance, by=self.user)

    @extend_schema(request=serializers.StudyRunSerializer)
    @action(["post"], detail=True)
    def runs(self, request: Request, pk: str) -> Response:
        """Add a run that was tested on the study's captions."""
        study = self.get_object()
        studies.add_run(study, **self.valid(serializers.StudyRunSerializer), by=self.user)
        return Response(self.get_serializer(study).data)

    @extend_schema(request=serializers.AnalysisSerializer, responses={202: JobSerializer})
    @action(["post"], detail=True)
    def analyse(self, request: Request, pk: str) -> Response:
        """Check the aligners against people's links. The result becomes the study's `analysis`."""
        job = studies.start_analysis(self.get_object(), **self.valid(serializers.AnalysisSerializer), by=self.user)
        return Response(JobSerializer(job).data, 202)


class Alignments(EvaluationAPI):
    """People's links, newest first. Someone who is only an annotator sees their own."""

    needs = needs_to_write = Can.VIEW  # The queue decides who may align.
    queryset = ManualAlignment.objects.select_related("author")
    serializer_class = serializers.ManualAlignmentSerializer

    def get_queryset(self) -> QuerySet[ManualAlignment]:
        rows = super().get_queryset()
        sees_all = getattr(self, "swagger_fake_view", False) or Can.SEE_ALL in self.granted
        return rows if sees_all else rows.filter(author=self.user)

    @extend_schema(responses={200: serializer_class, 201: serializer_class, 409: ConflictSerializer})
    def create(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        """Store an item's links, as [reference, candidate] counted from 0. The same request again answers 200."""
        queue.require_aligner(self.user, self.project)
        sent = self.valid(self.serializer_class)
        alignment, is_new = queue.save_alignment(
            self.project, sent["item"], sent["links"], version=sent.get("version"), by=self.user
        )
        return Response(self.get_serializer(alignment).data, 201 if is_new else 200)

    @extend_schema(request=None, responses={200: serializers.AlignmentItemSerializer, 204: None})
    @action(["post"], detail=False)
    def next(self, request: Request) -> Response:
        """The rewrite now leased to the caller, or 204 when none is free."""
        item, _ = queue.next_item(self.project, by=self.user)
        return Response(serializers.AlignmentItemSerializer(item).data) if item else Response(status=204)


class Experiments(EvaluationAPI):
    """The paper's experiment. Posting one trains three runs; `results` is null until they have been scored."""

    queryset = Experiment.objects.all()
    serializer_class = serializers.ExperimentSerializer

    @extend_schema(responses={(200, "text/plain"): str})
    @action(detail=True, url_path=r"tables/(?P<table>[123])/(?P<extension>csv|md|tex)")
    def tables(self, request: Request, pk: str, table: str, extension: str) -> HttpResponse:
        """Table 1, 2 or 3 as csv, md or tex."""
        return table_response(self.get_object(), int(table), extension)


router = SimpleRouter()
router.register("paraphrase-tables", ParaphraseTables, "api-paraphrase-tables")
router.register("scores", Scores, "api-scores")
router.register("retrievals", Retrievals, "api-retrievals")
router.register("studies", Studies, "api-studies")
router.register("alignments", Alignments, "api-alignments")
router.register("experiments", Experiments, "api-experiments")
urlpatterns = router.urls
