from typing import Any

from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers, viewsets
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.routers import SimpleRouter

from annotator.corpus.api import CategoryField
from annotator.corpus.models import Category
from annotator.jobs.api import JobSerializer
from annotator.pages.api import page_answer
from annotator.projects.access import ProjectAPI
from annotator.projects.models import Task
from annotator.projects.permissions import Can
from annotator.runs.models import Run
from classifier import services, stored
from classifier.engine.boosting import LEVELS
from classifier.engine.explaining import readable
from classifier.forms import LONGEST_QUERY
from classifier.rules import LONGEST_LABEL, rules_of
from classifier.similar import find_similar

BRANCHES = "Leaf-to-root lists, each as [sentence offset, [[head, function words, skips], ...]] from the root down."


def _words() -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(max_length=200), required=False)


class CategorySerializer(serializers.Serializer[Category]):
    id = serializers.IntegerField(read_only=True)
    name = serializers.CharField(max_length=50, help_text="Cannot be changed.")
    terms = _words()
    suffixes = _words()
    paraphrases = _words()
    dictionary_tags = _words()
    katakana = serializers.BooleanField(required=False)
    key_label = serializers.CharField(max_length=LONGEST_LABEL, required=False)
    paraphrase_label = serializers.CharField(max_length=LONGEST_LABEL, required=False)

    def to_representation(self, instance: Category) -> dict[str, Any]:
        values = rules_of(instance).to_json() | {"id": instance.pk}
        return {name: values[name] for name in self.get_fields()}

    def create(self, validated_data: dict[str, Any]) -> Category:
        return self.update(Category(project=self.context["view"].project), validated_data)

    def update(self, instance: Category, validated_data: dict[str, Any]) -> Category:
        return services.save_category(instance, validated_data, by=self.context["view"].user)


class Categories(ProjectAPI, viewsets.ModelViewSet[Category]):
    """What segments are about, with the rules that find their key terms."""

    for_task, needs_to_write = Task.SEGMENTS, Can.TRAIN
    queryset = Category.objects.all()
    serializer_class = CategorySerializer
    http_method_names = ["get", "post", "patch", "delete"]

    def perform_destroy(self, instance: Category) -> None:
        services.delete_category(instance, by=self.user)


class SubtreeSerializer(serializers.Serializer[Any]):
    number = serializers.IntegerField()
    branches = serializers.JSONField(help_text=BRANCHES)
    weight = serializers.FloatField()
    prior = serializers.FloatField()
    times_sampled = serializers.FloatField()
    threshold = serializers.FloatField()


class Subtrees(ProjectAPI, generics.GenericAPIView[Run]):
    """A run's weak learners, the heaviest first."""

    for_task, needs = Task.SEGMENTS, Can.SEE_ALL
    queryset = Run.objects.ready().for_task(Task.SEGMENTS)
    serializer_class = SubtreeSerializer

    @extend_schema(responses=SubtreeSerializer(many=True))
    def get(self, request: Request, run_id: int) -> Response:
        classifier = stored.load(get_object_or_404(self.get_queryset(), pk=run_id)).classifier
        part = classifier.subtrees
        rows: Any = [
            {
                "number": index + 1,
                "branches": readable(subtree, classifier.category),
                "weight": part.weights[index],
                "prior": part.priors[index],
                "times_sampled": part.counts[index],
                "threshold": int(part.thresholds[index]) / LEVELS,
            }
            for index, subtree in enumerate(part.subtrees)
        ]
        return page_answer(self, rows)


class SimilarQuerySerializer(serializers.Serializer[Any]):
    category = CategoryField()
    text = serializers.CharField(max_length=LONGEST_QUERY, help_text="One sentence a line.")
    key = serializers.CharField(max_length=200, default="", allow_blank=True)


class NeighbourSerializer(serializers.Serializer[Any]):
    id = serializers.CharField(source="example.id", help_text="Such as mark:12, entry:3 or suggestion:40.")
    sentences = serializers.ListField(source="example.sentences", child=serializers.CharField())
    key = serializers.CharField(source="example.key")
    similarity = serializers.FloatField()
    shared = serializers.JSONField(help_text=f"Subtrees. {BRANCHES}")


class Similar(ProjectAPI, generics.GenericAPIView[Any]):
    """The nearest segments to a text, among at most 1,500: marks, then entries, then suggestions, the newest first."""

    for_task, needs_to_write = Task.SEGMENTS, Can.SEE_ALL
    serializer_class = SimilarQuerySerializer
    pagination_class = None
    filter_backends = []

    @extend_schema(responses=NeighbourSerializer(many=True))
    def post(self, request: Request) -> Response:
        query = self.get_serializer(data=request.data)
        query.is_valid(raise_exception=True)
        return Response(NeighbourSerializer(find_similar(**query.validated_data)["neighbours"], many=True).data)


class BoostingExperimentSerializer(serializers.Serializer[Any]):
    options = serializers.DictField(default=dict, help_text="As on the experiment's form. Any may be left out.")


class BoostingExperiments(ProjectAPI, generics.GenericAPIView[Any]):
    """Compare GibbsBoost with AdaBoost, as the paper's table 2 does. The job's result holds the table."""

    for_task, needs_to_write = Task.SEGMENTS, Can.TRAIN
    serializer_class = BoostingExperimentSerializer

    @extend_schema(responses={202: JobSerializer})
    def post(self, request: Request) -> Response:
        query = self.get_serializer(data=request.data)
        query.is_valid(raise_exception=True)
        job = services.start_experiment(self.project, query.validated_data["options"], by=self.user)
        return Response(JobSerializer(job).data, status=202)


class RunTests(ProjectAPI, generics.GenericAPIView[Run]):
    """Score a run again on the test programmes, into `scores.test`."""

    for_task, needs_to_write = Task.SEGMENTS, Can.TRAIN
    queryset = Run.objects.ready().for_task(Task.SEGMENTS)

    @extend_schema(request=None, responses={202: JobSerializer})
    def post(self, request: Request, run_id: int) -> Response:
        job = services.start_test([get_object_or_404(self.get_queryset(), pk=run_id)], by=self.user)
        return Response(JobSerializer(job).data, status=202)


router = SimpleRouter()
router.register("categories", Categories, "api-categories")
urlpatterns = [
    *router.urls,
    path("runs/<int:run_id>/subtrees/", Subtrees.as_view(), name="api-subtrees"),
    path("runs/<int:run_id>/test/", RunTests.as_view(), name="api-run-test"),
    path("similar/", Similar.as_view(), name="api-similar"),
    path("boosting-experiments/", BoostingExperiments.as_view(), name="api-boosting-experiments"),
]
