"""Filters that pages and the API share, and the pages' own forms."""

from typing import Any

import django_filters
from django import forms
from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from annotator.labelling.ids import IdFilter
from annotator.projects.models import Project
from annotator.review.models import Decision, Entry, Verdict
from annotator.review.queue import Order, Selection
from annotator.review.services import MAX_CHARACTERS


def score_field(**options: Any) -> forms.FloatField:
    return forms.FloatField(min_value=0, max_value=1, required=False, **options)


def category_field(project: Project) -> "forms.ModelChoiceField[Any]":
    return forms.ModelChoiceField(project.categories, to_field_name="name", required=False, label=_("Category"))


class SelectionForm(forms.Form):
    min_score = score_field(label=_("Lowest score"))
    max_score = score_field(label=_("Highest score"))
    flag = forms.CharField(required=False, max_length=100)
    order = forms.ChoiceField(choices=Order.choices, required=False)

    def __init__(self, project: Project, *args: Any) -> None:
        super().__init__(*args)
        self.project = project
        self.fields["run"] = forms.ModelChoiceField(project.runs.all(), required=False, label=_("Run"))
        self.fields["programme"] = forms.ModelChoiceField(project.programmes, required=False, label=_("Programme"))
        self.fields["category"] = category_field(project)

    def selection(self) -> Selection:
        """The filters that are valid."""
        self.is_valid()
        return Selection(self.project, **self.cleaned_data)


class Filter(django_filters.FilterSet):
    programme = IdFilter()
    run = IdFilter()
    category = django_filters.CharFilter("category__name")


class EntryFilter(Filter):
    origin = django_filters.ChoiceFilter(
        choices=[("single", _("Reviewed one by one")), ("bulk", _("Accepted in bulk")), ("added", Verdict.ADD.label)],
        method="by_origin",
    )

    class Meta:
        model = Entry
        fields = ["bulk"]

    def by_origin(self, rows: QuerySet[Entry], name: str, origin: str) -> QuerySet[Entry]:
        return rows.filter(bulk=origin == "bulk", run__isnull=origin == "added")


class DecisionFilter(Filter):
    batch = IdFilter()
    bulk = django_filters.BooleanFilter("batch", "isnull", exclude=True)

    class Meta:
        model = Decision
        fields = ["verdict", "reason"]


class AdditionForm(forms.Form):
    first = forms.IntegerField(min_value=0, max_value=2**31 - 1)
    last = forms.IntegerField(min_value=0, max_value=2**31 - 1)
    key = forms.CharField(required=False, max_length=200)
    wording = forms.CharField(required=False, max_length=MAX_CHARACTERS)

    def __init__(self, project: Project, *args: Any) -> None:
        super().__init__(*args)
        self.fields["category"] = category_field(project)
