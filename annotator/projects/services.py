from collections.abc import Collection

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.dispatch import Signal
from django.utils import timezone

from annotator.accounts.models import User
from annotator.accounts.services import add_user, end_access, reset_password
from annotator.projects.audit import audit
from annotator.projects.models import Event, Invitation, Membership, Project, Role, Task
from annotator.projects.permissions import GRANTS, Can, require
from annotator.text.messages import InputError

# Sent with `project` and `task`, inside the transaction that gives it the task.
task_added = Signal()
# Sent with `project`, as it is deleted.
project_deleted = Signal()
# Sent with `project` and `user`, when the person can no longer label in it.
annotator_left = Signal()


def _name(name: str) -> str:
    if not 0 < len(name.strip()) <= 200:
        raise InputError("A project's name has 1 to 200 characters.")
    return name.strip()


@transaction.atomic
def add_project(name: str, task: str, *others: str, by: User | None) -> Project:
    """Whoever starts it becomes its manager."""
    if by and not by.starts_projects:
        raise PermissionDenied
    project = Project.objects.create(name=_name(name), task=Task(task))
    if by:
        Membership.objects.create(project=project, user=by, role=Role.MANAGER)
    audit(project, by, "Created the project")
    task_added.send(Project, project=project, task=task)
    for other in others:
        add_task(project, other, by=by)
    return project


@transaction.atomic
def add_task(project: Project, task: str, *, by: User | None) -> None:
    require(by, Can.MANAGE, project)
    project.lock()
    project.refresh_from_db(fields=["has_both_tasks"])
    if Task(task) not in project.tasks:
        project.has_both_tasks = True
        project.save(update_fields=["has_both_tasks"])
        audit(project, by, "Added the task %(task)s", task=task)
        task_added.send(Project, project=project, task=task)


@transaction.atomic
def change_project(project: Project, *, name: str, guidelines: str, by: User | None) -> Project:
    require(by, Can.MANAGE, project)
    project.name, project.guidelines = _name(name), guidelines.strip()
    project.save(update_fields=["name", "guidelines"])
    audit(project, by, "Changed the project's name or guidelines")
    return project


@transaction.atomic
def delete_project(project: Project, *, by: User | None) -> Project:
    """Hide it from everyone. `transfer.forgetting` removes it once it can no longer be restored."""
    require(by, Can.MANAGE, project)
    project.deleted_at = timezone.now()
    project.save(update_fields=["deleted_at"])
    audit(project, by, "Deleted the project")
    project_deleted.send(Project, project=project)
    return project


@transaction.atomic
def restore_project(project_id: int, *, by: User | None) -> Project:
    if (project := Project.objects.restorable_by(by).filter(pk=project_id).first()) is None:
        raise InputError("There is no deleted project %(id)s to restore.", id=project_id)
    project.deleted_at = None
    project.save(update_fields=["deleted_at"])
    audit(project, by, "Restored the project")
    return project


@transaction.atomic
def set_roles(
    project: Project, user: User, roles: Collection[str], *, keeps_a_manager: bool = True, by: User | None
) -> None:
    """Give the person exactly these roles. With none they leave the project; their work stays."""
    require(by, Can.MANAGE, project)
    project.lock()  # two managers must not remove each other at once
    managers = project.memberships.filter(role=Role.MANAGER, user__is_active=True)
    if keeps_a_manager and Role.MANAGER not in roles and list(managers.values_list("user", flat=True)) == [user.pk]:
        raise InputError("%(name)s is the only manager. Make someone else a manager first.", name=user.username)
    if by is None:
        Invitation.objects.get_or_create(user=user, defaults={"project": project})
    project.memberships.filter(user=user).delete()
    Membership.objects.bulk_create(Membership(project=project, user=user, role=Role(role)) for role in set(roles))
    if not any(Can.ANNOTATE in GRANTS[role] for role in roles):
        annotator_left.send(Project, project=project, user=user)
    if roles:
        audit(project, by, "Set the roles of %(name)s: %(roles)s", name=user.username, roles=", ".join(sorted(roles)))
    else:
        audit(project, by, "Removed %(name)s from the project", name=user.username)


@transaction.atomic
def invite(project: Project, username: str, roles: Collection[str], *, by: User | None) -> tuple[User, str]:
    """Add roles for a person. If they have no account, make one and return its password; otherwise that is empty."""
    require(by, Can.MANAGE, project)
    known = User.objects.filter(username__iexact=User.normalize_username(username.strip())).first()
    user, password = (known, "") if known else add_user(username)
    if not known:
        Invitation.objects.create(user=user, project=project)
    held = project.memberships.filter(user=user).values_list("role", flat=True)
    set_roles(project, user, {*held, *roles}, by=by)
    return user, password


def _is_in_charge_of(user: User, project: Project, by: User | None, *, despite_own_projects: bool = False) -> bool:
    """Starting a project makes a manager, and that alone must not give power over an account."""
    require(by, Can.MANAGE, project)
    if by == user:
        raise InputError("Use your account page for your own account.")
    if by is None or by.is_superuser:
        return True
    managed = Membership.objects.filter(user=by, role=Role.MANAGER).values("project")
    elsewhere = user.memberships.exclude(project__in=managed)
    if despite_own_projects:
        elsewhere = elsewhere.exclude(
            project__in=Event.objects.filter(by=user, template="Created the project").values("project")
        )
    invited_here = Invitation.objects.filter(user=user, project__in=managed).exists()
    return (
        invited_here
        and not user.is_superuser
        and (despite_own_projects or not user.may_create_projects)
        and not elsewhere.exists()
    )


def _beyond_reach(user: User) -> InputError:
    return InputError(
        "%(name)s has access beyond your projects. Ask an administrator to change this account.", name=user.username
    )


@transaction.atomic
def reset_member_password(project: Project, user: User, *, by: User | None) -> str:
    if not _is_in_charge_of(user, project, by):
        raise _beyond_reach(user)
    audit(project, by, "Reset the password of %(name)s", name=user.username)
    return reset_password(user)


@transaction.atomic
def set_active(project: Project, user: User, active: bool, *, by: User | None) -> None:
    """A deactivated person cannot sign in to any project. Their work stays; their sign-ins and tokens never return.

    One whose account is someone else's to change is removed from this project instead.
    """
    if not _is_in_charge_of(user, project, by, despite_own_projects=True):
        if active:
            raise _beyond_reach(user)
        set_roles(project, user, [], by=by)
        return
    if not (active and user.is_active):
        end_access(user)
    user.is_active = active
    user.save(update_fields=["is_active"])
    if active:
        audit(project, by, "Reactivated %(name)s", name=user.username)
        return
    audit(project, by, "Deactivated %(name)s", name=user.username)
    for each in Project.objects.filter(pk__in=user.memberships.values("project")).order_by("pk"):
        annotator_left.send(Project, project=each, user=user)
