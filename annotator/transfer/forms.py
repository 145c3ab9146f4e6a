import hashlib
from typing import Any

from django import forms
from django.utils.text import Truncator
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from annotator.corpus.models import Programme
from annotator.corpus.services import find_programme
from annotator.corpus.tags import time_in
from annotator.projects.models import Project
from annotator.text.messages import InputError
from annotator.transfer.anchors import Transcript
from annotator.transfer.models import UnplacedWork
from annotator.transfer.unplaced import likely_line
from annotator.transfer.work import is_on_a_caption

LINES_AROUND, LINES_SHOWN = 1000, 5
FORMATS = {
    "csv": ("CSV", _("A row for each entry. Opens in Japanese Excel.")),
    "xlsx": ("Excel", _("The same rows as a workbook. Ids keep their leading zeros.")),
    "jsonl": ("JSON Lines", _("An object for each entry, for scripts and databases.")),
    "vtt-chapters": (_("WebVTT chapters"), _("Chapter titles for a web player.")),
    "vtt-metadata": (_("WebVTT metadata"), _("A timed track of JSON for a web player.")),
    "web-annotation": ("W3C Web Annotation", _("Linked data that points into the media.")),
    "ebucore": ("EBUCore", _("XML for a broadcaster's asset management system.")),
    "otio": ("OpenTimelineIO", _("Markers for an editing timeline.")),
}


class ExportForm(forms.Form):
    format = forms.ChoiceField(choices=[(name, title) for name, (title, _help) in FORMATS.items()])
    programme = forms.CharField(
        label=_("Programme"), required=False, help_text=_("Its archive id or title. Leave it empty for all.")
    )
    category = forms.ChoiceField(label=_("Category"), required=False)
    without_bulk = forms.BooleanField(label=_("Leave out entries accepted in bulk"), required=False)

    def __init__(self, project: Project, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.project = project
        if categories := [(category.name, str(category)) for category in project.categories.all()]:
            self.fields["category"].choices = [("", _("All")), *categories]  # type: ignore[attr-defined]
        else:
            del self.fields["category"]

    def clean_programme(self) -> Programme | None:
        return _programme_named(self.project, name) if (name := self.cleaned_data["programme"]) else None


def _programme_named(project: Project, name: str) -> Programme:
    try:
        return find_programme(project, name)
    except InputError as error:
        raise forms.ValidationError(error.message.render(gettext)) from None


class MergeForm(forms.Form):
    corrects = forms.CharField(label=_("The programme that it corrects"), help_text=_("Its archive id or title."))

    def __init__(self, project: Project, *args: Any) -> None:
        super().__init__(*args)
        self.project = project

    def clean_corrects(self) -> Programme:
        return _programme_named(self.project, self.cleaned_data["corrects"])


class PlacingForm(forms.Form):
    """Offers the lines around where the work stood. `seen` notices a text that has changed meanwhile."""

    def __init__(self, line: UnplacedWork, *args: Any) -> None:
        super().__init__(*args)
        text, row = Transcript.load(line.programme_id), line.work
        lines, likely = text.sentences or text.cues, likely_line(line, text)
        language = {"lang": line.programme.project.language}
        near = range(max(0, likely - LINES_AROUND), min(len(lines), likely + LINES_AROUND + 1))
        choices = [
            (at, f"{time_in(lines[at].start, line.programme)}  {Truncator(lines[at].text).chars(60)}") for at in near
        ]
        self.around = [(lines[at], at == likely) for at in near if abs(at - likely) <= LINES_SHOWN]
        self.digest = hashlib.sha256(repr(choices).encode()).hexdigest()
        self.fields["seen"] = forms.CharField(widget=forms.HiddenInput, initial=self.digest, required=False)
        has_passage = row is not None and not is_on_a_caption(row)
        for name, label in (
            {"first": _("Starts with"), "last": _("Ends with")}.items() if has_passage else [("first", _("Line"))]
        ):
            self.fields[name] = forms.TypedChoiceField(
                label=label, initial=likely, choices=choices, coerce=int, widget=forms.Select(language)
            )
        if has_passage:
            key = getattr(getattr(row, "entry", row), "key", "")
            self.fields["key"] = forms.CharField(
                label=_("Key term"), initial=key, max_length=200, required=False, widget=forms.TextInput(language)
            )

    def clean(self) -> None:
        if self.cleaned_data.get("seen") != self.digest:
            raise forms.ValidationError(_("The sentences have changed since this page was opened. Reload it."))

    @property
    def span(self) -> tuple[int, int]:
        return self.cleaned_data["first"], self.cleaned_data.get("last", self.cleaned_data["first"])
