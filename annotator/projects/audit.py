"""The audit trail: who changed what."""

from typing import Any

from annotator.accounts.models import User
from annotator.projects.models import Event, Project


def audit(project: Project, by: User | None, template: str, /, **values: Any) -> None:
    """Add a line, in the transaction of the change. The catalogue takes the template, so write it as a literal."""
    Event.objects.create(project=project, by=by, template=template, values=values)
