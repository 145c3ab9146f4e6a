from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext as _
from rest_framework import serializers

from annotator.corpus.api import SEGMENT_FIELDS, TIMED_FIELDS, CategoryField, InTrack, Timed
from annotator.corpus.models import Programme
from annotator.gazetteer.subjects import Subject
from annotator.names.serializers import WithChoice
from annotator.pages.api import VersionSerializer
from annotator.pages.ids import IdField
from annotator.review.models import Batch, Decision, Entry, Reason
from annotator.review.queue import Order
from annotator.runs.models import Run, Suggestion

Plain = serializers.Serializer[Any]


class ProjectRow(serializers.PrimaryKeyRelatedField[Any]):
    """One of the project's own rows, by id."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(pk_field=IdField(), **kwargs)

    def get_queryset(self) -> QuerySet[Any]:
        rows: Any = super().get_queryset()
        return rows.filter(project=getattr(self.context.get("view"), "project", None))


class ScoreField(serializers.FloatField):
    def to_internal_value(self, data: Any) -> float:
        score = super().to_internal_value(data)
        if not 0 <= score <= 1:  # as NaN is not
            raise serializers.ValidationError(_("A score is from 0 to 1."))
        return score


def span_field(**options: Any) -> serializers.ListField:
    position = serializers.IntegerField(min_value=0, max_value=2**31 - 1)
    return serializers.ListField(child=position, min_length=2, max_length=2, **options)


def sentences_field(help_text: str) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(allow_blank=True), required=False, help_text=help_text)


class SelectionSerializer(Plain):
    """Describes `SelectionForm` for the manual."""

    run = serializers.IntegerField(required=False, help_text="The promoted runs, if left out.")
    category = serializers.CharField(required=False)
    programme = serializers.IntegerField(required=False)
    min_score = ScoreField(required=False)
    max_score = ScoreField(required=False)
    flag = serializers.CharField(required=False)
    order = serializers.ChoiceField(Order.values, default=Order.HIGHEST.value)


class StateSerializer(Plain):
    state = serializers.ChoiceField(["waiting", "decided", "all"], default="waiting")


class SuggestionSerializer(InTrack, serializers.ModelSerializer[Suggestion]):
    category = serializers.CharField(source="run.category.name", allow_null=True)
    waiting = serializers.SerializerMethodField(help_text="False once any decision covers the item.")
    decision = serializers.IntegerField(source="decision.pk", allow_null=True)
    name = serializers.SerializerMethodField(help_text="The name that the scan proposed.")
    area = serializers.SerializerMethodField(help_text="That name's prefecture, or its country if abroad.")

    class Meta:
        model = Suggestion
        proposal = ["run", "category", "score", "key", "name", "area", "description", "flags", "evidence"]
        fields = ["id", *SEGMENT_FIELDS, *proposal, "waiting", "decision"]

    def get_waiting(self, suggestion: Suggestion) -> bool:
        return hasattr(suggestion, "waiting")

    def get_name(self, suggestion: Suggestion) -> str | None:
        return suggestion.subject["spelling"] if suggestion.subject else None

    def get_area(self, suggestion: Suggestion) -> str | None:
        area = suggestion.subject and Subject.from_json(suggestion.subject).area
        return area.spelling if area else None


class EditSerializer(WithChoice, VersionSerializer):
    sentences = sentences_field('The wording. For a description, an empty list means "None".')
    key = serializers.CharField(required=False, allow_blank=True, max_length=200)
    span = span_field(required=False, help_text="The positions of the first and last sentence.")


class RejectionSerializer(VersionSerializer):
    reason = serializers.ChoiceField(Reason.choices, default=Reason.WRONG.value)
    note = serializers.CharField(required=False, allow_blank=True, max_length=500)


class AdditionSerializer(WithChoice):
    programme = ProjectRow(queryset=Programme.objects.all())
    track = IdField(required=False, help_text="If left out, its speech with a category, and else its picture.")
    span = span_field(help_text="The positions of the first and last sentence, or twice that of a caption.")
    category = CategoryField(required=False)
    key = serializers.CharField(required=False, allow_blank=True, max_length=200)
    sentences = sentences_field("The action sentences. With a category, the passage's own if left out.")


class DecisionSerializer(InTrack, serializers.ModelSerializer[Decision]):
    category = serializers.CharField(source="category.name", allow_null=True)
    by = serializers.CharField(source="by.username", allow_null=True)
    entry = serializers.IntegerField(source="entry.pk", allow_null=True)

    class Meta:
        model = Decision
        outcome = ["verdict", "reason", "note", "by", "at", "batch", "entry", "version"]
        fields = ["id", *SEGMENT_FIELDS, "suggestion", "category", "key", "run", "score", *outcome]


class EntrySerializer(Timed, serializers.ModelSerializer[Entry]):
    kind = serializers.CharField()
    text = serializers.CharField(source="wording", help_text="What the entry says, a sentence a line.")
    quote = serializers.CharField(source="text", help_text="What the cues say.")
    approver = serializers.CharField(source="approver.username", allow_null=True)
    name = serializers.CharField(source="name.spelling", allow_null=True)
    name_id = serializers.IntegerField(allow_null=True)
    area = serializers.CharField(
        source="name.area.spelling", allow_null=True, help_text="Its prefecture, or its country if abroad."
    )
    outside_ids = serializers.ListField(source="name.outside_ids", child=serializers.CharField(), default=list)

    class Meta:
        model = Entry
        about = ["name", "name_id", "area", "outside_ids"]
        approval = ["run", "score", "approver", "approved_at", "bulk", "decision", "version"]
        fields = ["id", *SEGMENT_FIELDS, *TIMED_FIELDS, "quote", "kind", "key", *about, *approval]


class ThresholdSerializer(Plain):
    run = ProjectRow(queryset=Run.objects.all())
    min_score = ScoreField()


class EstimateSerializer(Plain):
    min_score = serializers.FloatField()
    waiting = serializers.IntegerField()
    sampled = serializers.IntegerField(help_text="Decisions in this range that were drawn at random.")
    right = serializers.IntegerField(help_text="Those of them that were accepted unchanged.")
    precision = serializers.FloatField(allow_null=True)
    low = serializers.FloatField(allow_null=True)
    high = serializers.FloatField(allow_null=True)
    others = serializers.IntegerField(help_text="Decisions in this range that were not drawn at random.")
    others_right = serializers.IntegerField()


class BatchSerializer(serializers.ModelSerializer[Batch]):
    by = serializers.CharField(source="by.username", allow_null=True)
    expected = EstimateSerializer()

    class Meta:
        model = Batch
        fields = ["id", "run", "min_score", "expected", "count", "job", "by", "at", "undone_at"]
