from typing import Any

from django.db.models import QuerySet
from rest_framework import serializers

from annotator.pages.api import MessageField, VersionField
from annotator.pages.tags import message
from annotator.projects.models import Task
from annotator.runs.models import Run
from rewriter.engine.evaluation.measure import ALIGNERS, SCORERS
from rewriter.engine.evaluation.retrieval import METHODS
from rewriter.evaluation import experiments, paraphrases, scores, studies
from rewriter.evaluation.forms import MAX_SEED
from rewriter.evaluation.models import Experiment, ManualAlignment, ParaphraseTable, Retrieval, Score, Study
from rewriter.evaluation.studies import standing_of


class RunField(serializers.PrimaryKeyRelatedField[Run]):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(pk_field=serializers.IntegerField(min_value=1, max_value=2**63 - 1), **kwargs)

    def get_queryset(self) -> QuerySet[Run]:
        project = getattr(self.context.get("view"), "project", None)
        return Run.objects.filter(project=project).for_task(Task.DESCRIPTIONS)


def some_of(choices: tuple[str, ...], **kwargs: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.ChoiceField(choices), min_length=1, default=list(choices), **kwargs)


def threshold() -> serializers.FloatField:
    return serializers.FloatField(
        min_value=0, max_value=1, write_only=True, required=False, allow_null=True, help_text="By default the paper's."
    )


def notes() -> serializers.ListField:
    return serializers.ListField(child=MessageField(), read_only=True)


class ParaphraseTableSerializer(serializers.ModelSerializer[ParaphraseTable]):
    file = serializers.FileField(write_only=True)

    class Meta:
        model = ParaphraseTable
        read_only_fields = ["name", "pairs", "skipped_lines", "job", "created_at"]
        fields = ["id", "file", *read_only_fields]

    def create(self, validated_data: dict[str, Any]) -> ParaphraseTable:
        view = self.context["view"]
        return paraphrases.upload_table(view.project, validated_data["file"], by=view.user)


class ScoreSerializer(serializers.ModelSerializer[Score]):
    run = RunField()
    aligner = serializers.ChoiceField(list(ALIGNERS), write_only=True, default="paper")
    missed_threshold = threshold()
    surplus_threshold = threshold()
    one_to_one = serializers.BooleanField(write_only=True, default=False)
    notes = notes()

    class Meta:
        model = Score
        read_only_fields = ["options", "measure", "summary", "notes", "job", "created_at"]
        fields = ["id", "run", "aligner", "missed_threshold", "surplus_threshold", "one_to_one", *read_only_fields]

    def create(self, validated_data: dict[str, Any]) -> Score:
        return scores.start_score(**validated_data, by=self.context["view"].user)


class RetrievalSerializer(serializers.ModelSerializer[Retrieval]):
    run = RunField()
    methods = some_of(METHODS)
    notes = notes()

    class Meta:
        model = Retrieval
        read_only_fields = ["queries", "results", "notes", "job", "created_at"]
        fields = ["id", "run", "methods", *read_only_fields]

    def create(self, validated_data: dict[str, Any]) -> Retrieval:
        return scores.start_retrieval(**validated_data, by=self.context["view"].user)


class StudySerializer(serializers.ModelSerializer[Study]):
    runs = RunField(many=True, allow_empty=False)
    size = serializers.IntegerField(
        min_value=1, max_value=studies.MAX_SAMPLE_SIZE, default=studies.SAMPLE_SIZE, write_only=True
    )
    seed = serializers.IntegerField(min_value=0, max_value=MAX_SEED, default=0)
    manual = serializers.SerializerMethodField(help_text="Progress, each run's manual AE, and paired tests.")

    class Meta:
        model = Study
        read_only_fields = ["number", "analysis", "job", "created_at"]
        fields = ["id", "runs", "size", "seed", "manual", *read_only_fields]

    def get_manual(self, study: Study) -> dict[str, Any]:
        return studies.standing_of(study).figures()

    def to_representation(self, instance: Study) -> dict[str, Any]:
        shown = super().to_representation(instance)
        if instance.analysis and not standing_of(instance).analysis:
            shown["analysis"] = None
        elif instance.analysis:
            shown["analysis"] = instance.analysis | {"notes": list(map(message, instance.analysis["notes"]))}
        return shown

    def create(self, validated_data: dict[str, Any]) -> Study:
        view = self.context["view"]
        return studies.add_study(view.project, **validated_data, by=view.user)


class StudyRunSerializer(serializers.Serializer[Any]):
    run = RunField()


class AnalysisSerializer(serializers.Serializer[Any]):
    scorers = some_of(SCORERS)


class AlignmentItemSerializer(serializers.Serializer[Any]):
    id = serializers.CharField()
    caption = serializers.CharField()
    references = serializers.ListField(child=serializers.CharField())
    candidates = serializers.ListField(child=serializers.CharField())
    links = serializers.JSONField(help_text="Those already known, as [reference, candidate] counted from 0.")
    version = serializers.IntegerField(
        help_text="Send it with the links, to get 409 if a colleague has judged otherwise."
    )


class ManualAlignmentSerializer(serializers.ModelSerializer[ManualAlignment]):
    author = serializers.CharField(read_only=True)
    version = VersionField(write_only=True)

    class Meta:
        model = ManualAlignment
        read_only_fields = ["references", "candidates", "author", "created_at"]
        fields = ["id", "item", "links", "version", *read_only_fields]


class ExperimentSerializer(serializers.ModelSerializer[Experiment]):
    options = serializers.DictField(write_only=True, required=False, help_text="As on the training form, but for tags.")
    methods = some_of(METHODS)
    notes = notes()

    class Meta:
        model = Experiment
        read_only_fields = ["number", "runs", "study", "results", "notes", "job", "created_at"]
        fields = ["id", "options", "methods", *read_only_fields]

    def create(self, validated_data: dict[str, Any]) -> Experiment:
        view = self.context["view"]
        return experiments.start_experiment(view.project, **validated_data, by=view.user)
