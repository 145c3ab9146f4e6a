from hashlib import sha256
from typing import Any

import django_filters
from django import forms
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import QueryDict
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from annotator.corpus.models import OwnField, Programme, Track
from annotator.corpus.own_fields import field_names
from annotator.corpus.services import DETAILS, TRACK_DETAILS, Namesakes, find_programme
from annotator.pages.forms import Versioned, form_problem
from annotator.pages.ids import ids_in
from annotator.projects.models import Project
from annotator.text.messages import InputError


class ProgrammeField(forms.CharField):
    """A programme of `project`, by its archive id or title. A title that several have turns it into a choice."""

    project: Project

    def clean(self, value: Any) -> Programme | None:
        try:
            return find_programme(self.project, name) if (name := super().clean(value)) else None
        except Namesakes as error:
            choices = [(each.external_id or f"#{each.pk}", _told_apart(each)) for each in error.programmes]
            self.widget, self.help_text = forms.Select(choices=[(value, "—"), *choices]), ""
            raise forms.ValidationError(gettext("Several programmes have this title. Choose one.")) from None
        except InputError as error:
            raise forms.ValidationError(error.message.render(gettext)) from None


def _told_apart(programme: Programme) -> str:
    details = programme.title, programme.external_id or f"#{programme.pk}", programme.series, programme.date
    return " · ".join(str(detail) for detail in details if detail)


class _WithOwnFields(forms.ModelForm[Programme]):
    def __init__(self, data: QueryDict | None, *, instance: Programme) -> None:
        super().__init__(data, instance=instance)
        values = instance.fields
        self.own = {f"own-{sha256(name.encode()).hexdigest()[:12]}": name for name in field_names(instance.project)}
        for key, name in self.own.items():
            initial = values.get(name, "")
            widget = forms.Textarea({"rows": 3}) if "\n" in initial else None
            self.fields[key] = forms.CharField(label=name, initial=initial, required=False, widget=widget)

    def changes(self) -> dict[str, Any]:
        changed = {name: self.cleaned_data[name] for name in self.changed_data}
        return {"fields": {name: changed.pop(key) for key, name in self.own.items() if key in changed}} | changed


class ProgrammeForm(Versioned, _WithOwnFields):
    class Meta:
        model = Programme
        fields = DETAILS
        widgets = {"date": forms.DateInput(attrs={"type": "date"}, format="%Y-%m-%d")}
        help_texts = {
            "frame_rate": _("Such as 25, 29.97 or 29.97 DF. Exported timecodes use it."),
            "start_timecode": _("The timecode of the programme's first frame, such as 10:00:00:00."),
            "media_url": _("Only the viewer's browser opens this address."),
        }


class TrackForm(Versioned, forms.ModelForm[Track]):
    class Meta:
        model = Track
        fields = TRACK_DETAILS
        help_texts = {
            "language": _("A code, such as ja or en. Only Japanese speech is marked and scanned."),
            "time_offset": _("Added to every time. Use a negative number if the captions come late."),
        }

    def changes(self) -> dict[str, Any]:
        return {name: self.cleaned_data[name] or 0.0 for name in self.changed_data}


class ProgrammeFilter(django_filters.FilterSet):
    """Also says which programmes an action is for, in the address of its page."""

    q = django_filters.CharFilter(method="by_name", help_text="Part of the title, series or archive id.")
    field = django_filters.CharFilter(method="by_field", help_text="The name of one of their own fields.")
    value = django_filters.CharFilter(method="by_field", help_text="What that field, or any, is.")
    programmes = django_filters.CharFilter(method="by_id", help_text="Ids, with commas between.")

    class Meta:
        model = Programme
        fields = ["is_test", "external_id"]

    def by_name(self, rows: QuerySet[Programme], name: str, value: str) -> QuerySet[Programme]:
        return rows.filter(Q(title__icontains=value) | Q(series__icontains=value) | Q(external_id__icontains=value))

    def by_field(self, rows: QuerySet[Programme], name: str, value: str) -> QuerySet[Programme]:
        given = {"name": self.form.cleaned_data.get("field"), "value__iexact": self.form.cleaned_data.get("value")}
        wanted = {lookup: text for lookup, text in given.items() if text}
        return rows.filter(Exists(OwnField.objects.filter(programme=OuterRef("pk"), **wanted)))

    def by_id(self, rows: QuerySet[Programme], name: str, value: str) -> QuerySet[Programme]:
        return rows.filter(pk__in=ids_in(self.data, name))


def filters_in(query: QueryDict) -> dict[str, Any]:
    """The programme filters that a query fills in."""
    return {name: query[name] for name in ProgrammeFilter.base_filters if query.get(name)}


def chosen_in(project: Project, query: QueryDict) -> QuerySet[Programme] | None:
    """The programmes that a query's filters choose, or None if it has no filter."""
    chosen = ProgrammeFilter(query, project.programmes.all())
    if not chosen.is_valid():
        raise form_problem(chosen.form)
    return chosen.qs if filters_in(query) else None
