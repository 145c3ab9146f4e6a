from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from annotator.corpus.forms import ProgrammeField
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
