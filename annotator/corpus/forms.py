from typing import Any

import django_filters
from django import forms
from django.db.models import Q, QuerySet
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from annotator.corpus.models import Programme, Track
from annotator.corpus.services import DETAILS, TRACK_DETAILS, find_programme
from annotator.pages.forms import Versioned
from annotator.projects.models import Project
from annotator.text.messages import InputError


class ProgrammeField(forms.CharField):
    """A programme of `project`, by its archive id or title."""

    project: Project

    def clean(self, value: Any) -> Programme | None:
        try:
            return find_programme(self.project, name) if (name := super().clean(value)) else None
        except InputError as error:
            raise forms.ValidationError(error.message.render(gettext)) from None


class ProgrammeForm(Versioned, forms.ModelForm[Programme]):
    class Meta:
        model = Programme
        fields = DETAILS
        widgets = {"date": forms.DateInput(attrs={"type": "date"}, format="%Y-%m-%d")}
        help_texts = {
            "frame_rate": _("Such as 25, 29.97 or 29.97 DF. Exported timecodes use it."),
            "start_timecode": _("The timecode of the programme's first frame, such as 10:00:00:00."),
            "media_url": _("Only the viewer's browser opens this address."),
        }

    def changes(self) -> dict[str, Any]:
        return {name: self.cleaned_data[name] for name in self.changed_data}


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
    q = django_filters.CharFilter(method="by_name", help_text="Part of the title, series or archive id.")

    class Meta:
        model = Programme
        fields = ["is_test", "external_id"]

    def by_name(self, rows: QuerySet[Programme], name: str, value: str) -> QuerySet[Programme]:
        return rows.filter(Q(title__icontains=value) | Q(series__icontains=value) | Q(external_id__icontains=value))
