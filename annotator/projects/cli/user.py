"""`togaki user`."""

from argparse import ArgumentParser, Namespace
from typing import Any

from django.db import transaction

from annotator.accounts.models import User
from annotator.accounts.services import add_user, reset_password
from annotator.accounts.tokens import issue_token
from annotator.projects.cli import find_project
from annotator.projects.models import Role
from annotator.projects.services import invite
from annotator.text.messages import InputError


def add_arguments(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True, dest="action")
    adding = actions.add_parser("add", help="make an account and print its password and API token")
    adding.add_argument("--admin", action="store_true", help="make a manager of every project")
    granting = actions.add_parser("grant", help="give an existing person roles in a project")
    resetting = actions.add_parser("reset", help="print a new password, and reactivate the account")
    allowing = actions.add_parser("allow", help="let a person create projects")
    allowing.add_argument("--withdraw", action="store_true", help="take that back")
    for action, run in ((adding, add), (granting, grant), (resetting, reset), (allowing, allow)):
        action.add_argument("name")
        action.set_defaults(run=run)
    for action in (adding, granting):
        action.add_argument("--project", type=int, metavar="ID", required=action is granting)
        action.add_argument("--role", nargs="+", action="extend", choices=Role.values, required=action is granting)


def _find(name: str) -> User:
    user = User.objects.filter(username__iexact=User.normalize_username(name)).first()
    if user is None:
        raise InputError("There is no user %(name)s.", name=name)
    return user


@transaction.atomic
def add(arguments: Namespace) -> list[dict[str, Any]]:
    if (arguments.project is None) != (arguments.role is None):
        raise InputError("Give --project and --role together.")
    user, password = add_user(arguments.name, is_superuser=arguments.admin)
    if arguments.role:
        invite(find_project(arguments.project), user.username, arguments.role, by=None)
    return [{"password": password, "token": issue_token(user, "togaki user add")[1]}]


def grant(arguments: Namespace) -> list[dict[str, Any]]:
    project = find_project(arguments.project)
    user, _ = invite(project, _find(arguments.name).username, arguments.role, by=None)
    return [{"roles": sorted(project.memberships.filter(user=user).values_list("role", flat=True))}]


def reset(arguments: Namespace) -> list[dict[str, Any]]:
    user = _find(arguments.name)
    user.is_active = True
    return [{"password": reset_password(user)}]


def allow(arguments: Namespace) -> list[dict[str, Any]]:
    User.objects.filter(pk=_find(arguments.name).pk).update(may_create_projects=not arguments.withdraw)
    return [{"may_create_projects": not arguments.withdraw}]
