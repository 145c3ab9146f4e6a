import unicodedata
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from annotator.corpus.forms import ProgrammeField
from annotator.exports.models import Clip, ClipList
from annotator.formats.clock import Clock
from annotator.formats.timecodes import SMPTE, parse_time
from annotator.pages.forms import Versioned
from annotator.projects.models import Project
from annotator.review.models import ACTION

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

EDIT_FORMATS = {
    "fcp7-xml": _("FCP 7 XML (Premiere, Resolve)"),
    "edl": "CMX 3600 EDL",
    "otio": "OpenTimelineIO",
    "xlsx": "Excel",
    "csv": "CSV",
}


class ExportForm(forms.Form):
    format = forms.ChoiceField(choices=[(name, title) for name, (title, _help) in FORMATS.items()])
    programme = ProgrammeField(
        label=_("Programme"), required=False, help_text=_("Its archive id or title. Leave it empty for all.")
    )
    category = forms.ChoiceField(label=_("Category"), required=False)
    without_bulk = forms.BooleanField(label=_("Leave out entries accepted in bulk"), required=False)

    def __init__(self, project: Project, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["programme"].project = project  # type: ignore[attr-defined]
        actions = [(ACTION, _("Actions"))] if project.has_both_tasks else []
        if categories := [(category.name, str(category)) for category in project.categories.all()]:
            self.fields["category"].choices = [("", _("All")), *categories, *actions]  # type: ignore[attr-defined]
        else:
            del self.fields["category"]


class ClipListForm(Versioned, forms.ModelForm[ClipList]):
    class Meta:
        model = ClipList
        fields = ["name", "handles", "shared"]
        help_texts = {"handles": _("Added before and after every clip, in playing and in exports.")}


class ClipForm(Versioned, forms.Form):
    """Times are shown as timecodes. They can be typed so, or as time into the media."""

    name = forms.CharField(label=_("Name"), max_length=300)
    start = forms.CharField(label=pgettext_lazy("point", "In"), max_length=30)
    end = forms.CharField(label=pgettext_lazy("point", "Out"), max_length=30)
    note = forms.CharField(label=_("Note"), max_length=2000, required=False, widget=forms.Textarea({"rows": 2}))

    def __init__(self, clip: Clip, *args: Any) -> None:
        self.clock = clip.source.main_track.clock if clip.source else Clock()
        times = {"start": self.clock.timecode(clip.start), "end": self.clock.timecode(clip.end)}
        super().__init__(*args, initial=times | {"name": clip.name, "note": clip.note}, auto_id=f"%s-{clip.pk}")

    def _seconds(self, typed: str) -> float:
        typed = unicodedata.normalize("NFKC", typed)
        return self.clock.media_at(typed) if SMPTE.fullmatch(typed) else parse_time(typed)

    def changes(self) -> dict[str, Any]:
        changed = {name: self.cleaned_data[name] for name in self.changed_data}
        return changed | {name: self._seconds(changed[name]) for name in ("start", "end") if name in changed}
