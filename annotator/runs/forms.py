from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from annotator.corpus.models import Category
from annotator.projects.models import Project, Task


class TrainingForm(forms.Form):
    """What every model app's training has, beside its own options."""

    category = forms.ModelChoiceField(Category.objects.none(), label=_("Category"), empty_label=None)
    promote = forms.BooleanField(
        label=_("Promote it, unless it does worse than the run in use"),
        help_text=_("The promoted run scans every programme, and editors review its suggestions."),
        initial=True,
        required=False,
    )

    def __init__(self, project: Project, task: Task, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if Task(task).has_categories:
            self.fields["category"].queryset = project.categories.all()  # type: ignore[attr-defined]
        else:
            del self.fields["category"]


class UploadForm(forms.Form):
    file = forms.FileField(label=_("A downloaded run"), widget=forms.FileInput(attrs={"accept": ".zip"}))
