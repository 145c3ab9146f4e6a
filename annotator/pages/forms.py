"""How forms are drawn, how a service's refusal lands on one, and how one notices that it is stale."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.forms import BaseForm
from django.forms.renderers import TemplatesSetting
from django.utils.translation import gettext

from annotator.pages.stale import Stale, fingerprint
from annotator.text.messages import InputError


class Renderer(TemplatesSetting):
    form_template_name = "parts/form.html"
    field_template_name = "parts/field.html"


@contextmanager
def errors_on(form: BaseForm) -> Iterator[None]:
    """Show an `InputError` on the form, which keeps what was typed."""
    try:
        yield
    except Stale:
        raise  # it has a page of its own
    except InputError as error:
        form.add_error(None, error.message.render(gettext))


def form_problem(form: BaseForm) -> InputError:
    """An invalid form as an error, for callers that have no page to show it on."""
    problems = "; ".join(f"{name}: {' '.join(map(str, errors))}" for name, errors in form.errors.items())
    return InputError("%(problems)s", problems=problems.removeprefix("__all__: "))


class HiddenVersion(forms.IntegerField):
    widget = forms.HiddenInput

    def __init__(self, initial: int | None = None) -> None:
        super().__init__(initial=initial, required=False)

    def has_changed(self, initial: Any, data: Any) -> bool:
        return False


class Versioned(BaseForm):
    """For a form whose initial values are what is stored. `is_valid` raises `Stale` if they have changed meanwhile."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        stored = [self.get_initial_for_field(field, name) for name, field in self.fields.items()]
        self.fields["version"] = HiddenVersion(fingerprint(*stored))

    def is_valid(self) -> bool:
        if not super().is_valid():
            return False
        version = self.fields["version"].initial
        if self.cleaned_data.pop("version", None) not in (None, version) and self.has_changed():
            changed = [self[name] for name in self.changed_data]
            theirs = [_line(field, field.initial) for field in changed]
            raise Stale(None, version, "", theirs=theirs, mine=[_line(field, field.value()) for field in changed])
        return True


def _line(field: forms.BoundField, value: Any) -> str:
    value = field.field.prepare_value(value)
    if isinstance(value, bool):
        value = gettext("Yes") if value else gettext("No")
    names = {str(choice): name for choice, name in getattr(field.field, "choices", ())}
    shown = [
        str(names.get(str(one), one)) for one in (value if isinstance(value, list) else [value]) if one is not None
    ]
    return f"{field.label}: {', '.join(shown) or '–'}"
