from django import template

register = template.Library()


@register.simple_tag(takes_context=True)
def task_url(context: template.Context, name: str, task: str = "") -> str:
    """The address of one of the project's pages, for a task or else for that of this page."""
    return str(context["project"].page_url(name, task or context["task"]))
