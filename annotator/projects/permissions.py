"""What each role may do. Services, pages, the API and templates all ask here."""

from enum import StrEnum

from django.contrib.auth.models import AnonymousUser
from django.core.exceptions import PermissionDenied

from annotator.accounts.models import User
from annotator.projects.models import Membership, Project, Role


class Can(StrEnum):
    BROWSE = "browse"  # search, watch, read programmes, entries and names, and make clip lists
    VIEW = "view"  # the pages of the work, and one's own labels
    ANNOTATE = "annotate"
    SEE_ALL = "see_all"  # other people's labels, runs, suggestions and jobs
    IMPORT = "import"  # add, change and delete programmes
    TRAIN = "train"  # train, promote, scan, evaluate, and set test programmes aside
    SETTLE = "settle"  # decide between annotators who differ
    REVIEW = "review"
    EXPORT = "export"
    MANAGE = "manage"  # members, assignments and settings


GRANTS: dict[str, frozenset[Can]] = {
    Role.ANNOTATOR: frozenset({Can.BROWSE, Can.VIEW, Can.ANNOTATE}),
    Role.RESEARCHER: frozenset({Can.BROWSE, Can.VIEW, Can.SEE_ALL, Can.IMPORT, Can.TRAIN, Can.SETTLE, Can.EXPORT}),
    Role.EDITOR: frozenset({Can.BROWSE, Can.VIEW, Can.SEE_ALL, Can.IMPORT, Can.REVIEW, Can.EXPORT}),
    Role.MANAGER: frozenset(Can),
    Role.VIEWER: frozenset({Can.BROWSE}),
}


def granted(user: User | AnonymousUser | None, project: Project) -> frozenset[Can]:
    """What the person may do in the project. `None` is the server's operator, who may do anything."""
    if user is None or user.is_superuser:
        return frozenset(Can)
    roles = Membership.objects.filter(project=project, user=user.pk).values_list("role", flat=True)
    return frozenset().union(*(GRANTS[role] for role in roles))


def require(user: User | None, permission: Can, project: Project) -> None:
    if permission not in granted(user, project):
        raise PermissionDenied


def is_only_a_viewer(user: User) -> bool:
    return not user.is_superuser and set(user.memberships.values_list("role", flat=True)) == {Role.VIEWER}
