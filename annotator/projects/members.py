"""A project's people, with their roles."""

from django.db.models import Prefetch, QuerySet

from annotator.accounts.models import User
from annotator.projects.models import Project


def members_of(project: Project) -> QuerySet[User]:
    """Each has its memberships of this project as `held`."""
    here = project.memberships.all()
    return User.objects.filter(pk__in=here.values("user")).prefetch_related(Prefetch("memberships", here, "held"))


def roles_held(member: User) -> list[str]:
    return sorted(membership.role for membership in vars(member)["held"])
