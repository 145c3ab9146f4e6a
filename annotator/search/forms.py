from collections.abc import Iterator

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from annotator.names.models import Name
from annotator.pages.ids import LARGEST_ID
from annotator.projects.models import Project
from annotator.search.finding import Sort
from annotator.search.naming import is_id

KINDS = {"entry": _("Entries"), "suggestion": _("Suggestions"), "cue": _("Cues")}
AREA, NAME = _("Area"), pgettext_lazy("subject", "Name")
_DATE = forms.DateInput({"type": "date"})


class SearchForm(forms.Form):
    """Its `cleaned_data` are the keyword arguments of `search`."""

    q = forms.CharField(required=False)
    kind = forms.ChoiceField(label=_("Kind"), choices=KINDS, required=False)
    sort = forms.ChoiceField(label=_("Order"), choices=Sort, required=False)
    before = forms.IntegerField(required=False, min_value=0, max_value=LARGEST_ID)
    programme = forms.IntegerField(label=_("Programme"), required=False, min_value=0, max_value=LARGEST_ID)
    area = forms.CharField(label=AREA, required=False)
    name = forms.CharField(label=NAME, required=False)
    speaker = forms.CharField(label=_("Speaker"), required=False)
    series = forms.CharField(label=_("Series"), required=False)
    date_from = forms.DateField(label=_("Broadcast on or after"), required=False, widget=_DATE)
    date_to = forms.DateField(label=_("Broadcast on or before"), required=False, widget=_DATE)

    FILTERS = ("category", "area", "name", "speaker", "series", "programme", "date_from", "date_to")

    def __init__(self, project: Project, asked: QueryDict) -> None:
        super().__init__(asked, label_suffix="")
        self.project = project
        self.fields["category"] = forms.ModelChoiceField(
            project.categories, label=_("Category"), to_field_name="name", required=False
        )

    def _is_linked(self, name: str) -> bool:
        """Whether the page's links choose it, or have."""
        return name in ("category", "programme") or (name in ("area", "name") and is_id(self.data.get(name, "")))

    def typed(self) -> list[forms.BoundField]:
        return [self[name] for name in self.FILTERS if not self._is_linked(name)]

    def kept(self) -> list[forms.BoundField]:
        """What a new query keeps, besides what was typed."""
        names = ("kind", "sort", *filter(self._is_linked, self.FILTERS))
        return [self[name] for name in names if self.cleaned_data.get(name)]

    def in_use(self) -> Iterator[tuple[str, str, object]]:
        """Each filter's name, label and value."""
        for name in filter(self.data.get, self.FILTERS):
            value = self.cleaned_data.get(name)
            if value and name != "category" and self._is_linked(name):
                rows = (
                    self.project.programmes if name == "programme" else Name.with_removed.filter(project=self.project)
                )
                value = rows.filter(pk=value).first()
            yield name, str(self[name].label), value or self.data[name]
