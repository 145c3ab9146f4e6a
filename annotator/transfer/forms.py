import hashlib
from typing import Any

from django import forms
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _

from annotator.corpus.forms import ProgrammeField
from annotator.corpus.tags import time_in
from annotator.projects.models import Project
from annotator.transfer.anchors import Transcript
from annotator.transfer.models import UnplacedWork
from annotator.transfer.unplaced import likely_line
from annotator.transfer.work import is_on_a_caption

LINES_AROUND, LINES_SHOWN = 1000, 5


class MergeForm(forms.Form):
    corrects = ProgrammeField(label=_("The programme that it corrects"), help_text=_("Its archive id or title."))

    def __init__(self, project: Project, *args: Any) -> None:
        super().__init__(*args)
        self.fields["corrects"].project = project  # type: ignore[attr-defined]


class PlacingForm(forms.Form):
    """Offers the lines around where the work stood. `seen` notices a text that has changed meanwhile."""

    def __init__(self, line: UnplacedWork, *args: Any) -> None:
        super().__init__(*args)
        text, row = Transcript.load(line.track_id), line.work
        lines, likely = text.sentences or text.cues, likely_line(line, text)
        language = {"lang": line.track.language}
        near = range(max(0, likely - LINES_AROUND), min(len(lines), likely + LINES_AROUND + 1))
        choices = [
            (at, f"{time_in(lines[at].start, line.track)}  {Truncator(lines[at].text).chars(60)}") for at in near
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
