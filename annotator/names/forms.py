"""The name chooser as a form's field."""

import json
from enum import StrEnum
from typing import Any

from django import forms
from django.urls import reverse
from django.utils.translation import gettext as _

from annotator.names.choices import Choice, NewName
from annotator.names.labels import Label, label_of
from annotator.names.models import Name
from annotator.names.serializers import WithChoice
from annotator.projects.models import Project


class Scope(StrEnum):
    STORED = "stored"  # only the project's names
    KNOWN = "known"  # and the gazetteer's places
    ANY = "any"  # and new names


def options_url(project_id: int, kind: str, scope: Scope, key: str = "", without: int = 0) -> str:
    query = {"kind": kind, "scope": scope.value, "key": key, "without": without}
    return reverse("names:options", args=[project_id], query=query)


def choice_text(fields: dict[str, Any], label: Label) -> str:
    """A choice as the chooser holds it."""
    return json.dumps(fields | {"label": label._asdict()}, ensure_ascii=False)


def choice_in(text: str) -> Choice | None:
    """What the chooser sent: the fields of `WithChoice` as JSON, where `{}` chooses none."""
    try:
        sent = WithChoice(data=json.loads(text))
    except (ValueError, RecursionError):
        raise forms.ValidationError(_("Choose a name from the list.")) from None
    if not sent.is_valid():
        raise forms.ValidationError(_("Choose a name from the list."))
    return sent.validated_data.get("name")


class Chooser(forms.Widget):
    template_name = "names/widget.html"

    def __init__(self, url: str, current: Name | None, may_clear: bool) -> None:
        super().__init__()
        self.url, self.current, self.may_clear = url, current, may_clear

    def get_context(self, name: str, value: Any, attrs: Any) -> dict[str, Any]:
        own = {"url": self.url, "may_clear": self.may_clear, "label": self.current and label_of(self.current)}
        return super().get_context(name, value, attrs) | own


class NameField(forms.Field):
    """Cleans to a `Choice`. It is empty until the editor makes one."""

    def __init__(
        self,
        project: Project,
        kind: str,
        scope: Scope,
        *,
        key: str = "",
        without: int = 0,
        current: Name | None = None,
        may_clear: bool = False,
        required: bool = False,
        **options: Any,
    ) -> None:
        widget = Chooser(options_url(project.pk, kind, scope, key, without), current, may_clear)
        super().__init__(widget=widget, required=required, **options)
        self.scope, self.error_messages["required"] = scope, _("Choose a name from the list.")

    def has_changed(self, initial: Any, data: Any) -> bool:
        return bool(data)

    def to_python(self, value: Any) -> Choice | None:
        choice = choice_in(value) if value else None
        if self.scope == Scope.STORED and isinstance(choice, NewName):
            raise forms.ValidationError(self.error_messages["required"])
        return choice
