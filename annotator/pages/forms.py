"""How forms are drawn, and how a service's refusal lands on one."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.forms import BaseForm
from django.forms.renderers import TemplatesSetting
from django.utils.translation import gettext

from annotator.text.messages import InputError


class Renderer(TemplatesSetting):
    form_template_name = "parts/form.html"
    field_template_name = "parts/field.html"


@contextmanager
def errors_on(form: BaseForm) -> Iterator[None]:
    """Show an `InputError` on the form, which keeps what was typed."""
    try:
        yield
    except InputError as error:
        form.add_error(None, error.message.render(gettext))


def form_problem(form: BaseForm) -> InputError:
    """An invalid form as an error, for callers that have no page to show it on."""
    problems = "; ".join(f"{name}: {' '.join(map(str, errors))}" for name, errors in form.errors.items())
    return InputError("%(problems)s", problems=problems.removeprefix("__all__: "))
