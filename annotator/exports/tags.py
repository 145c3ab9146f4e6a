from typing import Any

from django import template

register = template.Library()


@register.inclusion_tag("exports/clipping.html", takes_context=True)
def clipping(context: template.Context) -> dict[str, Any]:
    """For a page with exports/clip_button.html: the list that its buttons add to."""
    project, user = context["project"], context["user"]
    lists = list(project.clip_lists.filter(owner=user))
    clips = lists[0].clips.values("uuid", "programme", "start", "end") if lists else ()
    return {"project": project, "lists": lists, "clips": list(clips)}
