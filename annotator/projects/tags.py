from django import template

from annotator.projects.models import Task

register = template.Library()


@register.simple_tag(takes_context=True)
def task_url(context: template.Context, name: str, task: str = "") -> str:
    """The address of one of the project's pages, for a task or else for that of this page."""
    return str(context["project"].page_url(name, task or context["task"]))


@register.filter
def of_task(name: str, task: str) -> str:
    """The template of that name which the task has for itself."""
    return Task(task).template(name)
