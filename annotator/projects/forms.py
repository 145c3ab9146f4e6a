from django import forms
from django.utils.translation import gettext_lazy as _

from annotator.pages.forms import Versioned
from annotator.projects.models import Project, Role, Task


class NewProjectForm(forms.ModelForm[Project]):
    task = forms.MultipleChoiceField(
        choices=Task.choices, initial=[Task.SEGMENTS], error_messages={"required": _("Choose at least one task.")}
    )

    class Meta:
        model = Project
        fields = ["name"]


class SettingsForm(Versioned, forms.ModelForm[Project]):
    class Meta:
        model = Project
        fields = ["name", "guidelines"]
        help_texts = {"guidelines": _("Annotators see these beside their work. Leave them empty to use Togaki's own.")}


class RolesForm(forms.Form):
    roles = forms.MultipleChoiceField(choices=Role.choices, required=False)


class InviteForm(forms.Form):
    username = forms.CharField(
        label=_("User name"),
        max_length=150,
        help_text=_("A new name makes an account, and you are shown its password once."),
    )
    roles = forms.MultipleChoiceField(
        label=_("Roles"), choices=Role.choices, initial=[Role.ANNOTATOR], widget=forms.CheckboxSelectMultiple
    )
