"""The commands that set up a team from a script."""

from annotator.projects.models import Project
from annotator.text.messages import InputError


def find_project(project_id: int) -> Project:
    try:
        return Project.objects.standing().get(pk=project_id)
    except Project.DoesNotExist:
        raise InputError("There is no project %(id)s. `togaki project list` shows them.", id=project_id) from None
