"""Filters that pages and the API share, and the pages' own forms."""

from typing import Any

import django_filters
from django import forms
from django.db.models import QuerySet
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from annotator.names.forms import NameField, Scope
from annotator.pages.forms import HiddenVersion
from annotator.pages.ids import IdFilter
from annotator.projects.models import Project, Task
from annotator.review.kinds import entry_kind
from annotator.review.models import Decision, Entry, Verdict
from annotator.review.queue import Order, Selection
from annotator.review.wording import MAX_CHARACTERS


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

    def selection(self, task: Task) -> Selection:
        """The filters that are valid. A run or a category among them decides the task."""
        self.is_valid()
        run, category = self.cleaned_data.get("run"), self.cleaned_data.get("category")
        return Selection(
            self.project, run.task if run else Task.of(category) if category else task, **self.cleaned_data
        )


class Filter(django_filters.FilterSet):
    programme = IdFilter("track__programme")
    track = IdFilter()
    run = IdFilter()
    category = django_filters.CharFilter("category__name")


class EntryFilter(Filter):
    origin = django_filters.ChoiceFilter(
        choices=[("single", _("Reviewed one by one")), ("bulk", _("Accepted in bulk")), ("added", Verdict.ADD.label)],
        method="by_origin",
    )
    name = IdFilter(help_text="A name's id.")
    within = IdFilter("name__lineage__ancestor", help_text="A name's id: entries about it, or about anything in it.")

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


class CorrectionForm(forms.Form):
    def __init__(self, entry: Entry, *args: Any) -> None:
        super().__init__(*args)
        self.entry = entry
        self.fields["version"] = HiddenVersion(entry.version)
        self.fields["wording"] = forms.CharField(
            label=_("Action sentences, one a line"),
            initial=entry.wording,
            widget=forms.Textarea({"rows": 6, "lang": entry.track.language}),
        )

    def changes(self) -> dict[str, Any]:
        """Keyword arguments for `correct_entry`: only what the editor changed."""
        values, sentences = self.cleaned_data, self.cleaned_data["wording"].splitlines()
        return {
            "version": values["version"],
            "key": values.get("key"),
            "name": values.get("name"),
            "span": (values["first"], values["last"]) if {"first", "last"} & set(self.changed_data) else None,
            "sentences": None if sentences == self.entry.wording.splitlines() else sentences,
        }


class PassageCorrectionForm(CorrectionForm):
    """It also has a key term, a name and boundaries."""

    def __init__(self, entry: Entry, *args: Any) -> None:
        super().__init__(entry, *args)
        language = {"lang": entry.track.language}
        self.fields["key"] = forms.CharField(
            label=_("Key term"), initial=entry.key, max_length=200, widget=forms.TextInput(language)
        )
        self.fields["name"] = NameField(
            entry.project,
            entry.kind,
            Scope.ANY,
            key=entry.key,
            current=entry.name,
            label=pgettext_lazy("subject", "Name"),
        )
        near = entry_kind(entry.task).lines_around(entry)
        self.near = [one.text for one, _inside in near]
        if near:
            choices = [(one.position, Truncator(one.text).chars(40)) for one, _inside in near]
            inside = [one.position for one, is_inside in near if is_inside]
            for name, label, end in (("first", _("Starts with"), inside[0]), ("last", _("Ends with"), inside[-1])):
                self.fields[name] = forms.TypedChoiceField(
                    label=label, initial=end, choices=choices, coerce=int, widget=forms.Select(language)
                )
        wording = self.fields["wording"] = self.fields.pop("wording")
        wording.label, wording.help_text = (
            _("The entry's text"),
            _("It follows the boundaries, and keeps what you reword."),
        )


CORRECTION_FORMS = {Task.SEGMENTS: PassageCorrectionForm, Task.DESCRIPTIONS: CorrectionForm}
