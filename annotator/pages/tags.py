"""Template tags and filters that every template has without loading them."""

from secrets import token_hex
from typing import Any

from django import template
from django.templatetags.static import static
from django.utils.html import format_html
from django.utils.translation import gettext

from annotator.pages.charts import Chart, lay_out
from annotator.pages.panels import Panel
from annotator.text.messages import Message

register = template.Library()


@register.simple_tag
def icon(name: str) -> str:
    return format_html('<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>', static("icons.svg"), name)


@register.inclusion_tag("parts/chart.html")
def chart(spec: Chart) -> dict[str, Any]:
    return lay_out(spec)


@register.simple_tag(takes_context=True)
def panel(context: template.Context, piece: Panel | None) -> str:
    if not piece or not context.template:
        return ""
    with context.push(piece.context):
        return context.template.engine.get_template(piece.template).render(context)


@register.filter
def message(stored: Message | dict[str, Any] | None) -> str:
    """A `Message`, or its fields as a database keeps them, in the reader's language."""
    if not stored:
        return ""
    return (stored if isinstance(stored, Message) else Message(**stored)).render(gettext)


@register.filter
def clock(seconds: float | None) -> str:
    """A time in a programme, as 0:04:07."""
    if not isinstance(seconds, int | float):
        return "–"
    minutes, second = divmod(int(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{second:02}"


@register.filter
def duration(seconds: float | None) -> str:
    if not isinstance(seconds, int | float):
        return "–"
    if seconds < 60:
        return gettext("%(seconds)s s") % {"seconds": round(seconds, 1 if seconds < 10 else None)}
    minutes, rest = divmod(round(seconds), 60)
    if minutes < 60:
        return gettext("%(minutes)s min %(seconds)s s") % {"minutes": minutes, "seconds": rest}
    return gettext("%(hours)s h %(minutes)s min") % {"hours": minutes // 60, "minutes": minutes % 60}


@register.filter
def percent(share: float | None, digits: int = 0) -> str:
    return f"{share:.{digits}%}" if isinstance(share, int | float) else "–"


@register.filter
def thousands(count: int | None) -> str:
    return f"{count:,}" if isinstance(count, int) else "–"


@register.simple_tag
def once() -> str:
    """For a form whose view uses `pages.once`."""
    return format_html('<input type="hidden" name="once" value="{}">', token_hex(12))
