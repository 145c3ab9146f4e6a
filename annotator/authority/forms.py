from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from annotator.corpus.models import Category
from annotator.formats.authority import split_values
from annotator.gazetteer.subjects import PERSON, PLACE
from annotator.names.forms import NameField, Scope, choice_text
from annotator.names.labels import label_of
from annotator.names.models import LEVELS, Name
from annotator.names.storing import LONGEST, LONGEST_NOTE
from annotator.projects.models import Project


def kinds_of(project: Project) -> dict[str, str]:
    """Each with its label."""
    used = project.names.order_by("kind").values_list("kind", flat=True).distinct()
    names = [PLACE, PERSON, *project.categories.values_list("name", flat=True), *used]
    return {name: str(Category(name=name)) for name in names}


class LinesField(forms.CharField):
    def __init__(self, **options: Any) -> None:
        super().__init__(required=False, widget=forms.Textarea({"rows": 3}), **options)

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        return split_values(super().clean(value) + "\n")

    def has_changed(self, initial: Any, data: Any) -> bool:
        return (self.prepare_value(initial) or "").splitlines() != (data or "").splitlines()


class NameForm(forms.Form):
    spelling = forms.CharField(label=_("Preferred spelling"), max_length=LONGEST)
    aliases = LinesField(label=_("Aliases"), help_text=_("One a line."))
    readings = LinesField(label=_("Readings"), help_text=_("In kana, one a line."))
    level = forms.ChoiceField(label=_("Level"), choices=[("", _("Any other place")), *LEVELS.items()], required=False)
    outside_ids = LinesField(label=_("Outside ids"), help_text=_("One a line, each with its scheme: wikidata:Q1490"))
    note = forms.CharField(
        label=pgettext_lazy("name", "Note"),
        help_text=_("What tells it from others of the same spelling."),
        max_length=LONGEST_NOTE,
        required=False,
    )

    def __init__(self, name: Name, data: Any = None) -> None:
        super().__init__(data, initial={field: getattr(name, field) for field in self.base_fields})
        for field in self.fields.values():
            field.show_hidden_initial = True
        if name.kind != PLACE:
            del self.fields["level"]
        if name.kind == PLACE or name.parent:
            chooser: dict[str, Any] = {"without": name.pk or 0, "current": name.parent, "may_clear": True}
            self.fields["parent"] = NameField(name.project, PLACE, Scope.KNOWN, label=_("Lies in"), **chooser)
        self.order_fields(["spelling", "aliases", "readings", "parent"])

    def changes(self) -> dict[str, Any]:
        """Only what the editor changed, so that a page that has been open a while undoes nobody's work."""
        return {field: self.cleaned_data[field] for field in self.changed_data}


class MergeForm(forms.Form):
    def __init__(self, name: Name, into: Name | None, data: Any = None) -> None:
        super().__init__(data, initial={"into": choice_text({"name_id": into.pk}, label_of(into))} if into else None)
        chooser: dict[str, Any] = {"key": name.spelling, "without": name.pk, "required": True}
        self.fields["into"] = NameField(name.project, name.kind, Scope.STORED, label=_("Merge into"), **chooser)


class SplitForm(forms.Form):
    def __init__(self, name: Name, data: Any = None) -> None:
        super().__init__(data)
        chooser: dict[str, Any] = {"key": name.spelling, "without": name.pk, "required": True}
        self.fields["name"] = NameField(name.project, name.kind, Scope.ANY, label=_("They are about"), **chooser)


class TableForm(forms.Form):
    file = forms.FileField(
        label=_("Table"), allow_empty_file=True, widget=forms.FileInput({"accept": ".csv,.tsv,.txt,.xlsx"})
    )

    def __init__(self, project: Project, *args: Any) -> None:
        super().__init__(*args)
        self.fields["kind"] = forms.ChoiceField(label=_("The kind of rows that give none"), choices=kinds_of(project))
