"""`togaki project`."""

from argparse import ArgumentParser, Namespace
from typing import Any

from annotator.projects.cli import find_project
from annotator.projects.models import Project, Task
from annotator.projects.services import add_project, delete_project, restore_project


def add_arguments(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True, dest="action")
    adding = actions.add_parser("add", help="add a project and print its id")
    adding.add_argument("name")
    adding.add_argument("--task", required=True, choices=Task.values, action="append", help="give it twice for both")
    adding.set_defaults(run=add)
    listing = actions.add_parser("list", help="print every project")
    listing.set_defaults(run=list_projects)
    for name, run, summary in (
        ("delete", delete, "delete a project"),
        ("restore", restore, "bring a deleted project back"),
    ):
        action = actions.add_parser(name, help=summary)
        action.add_argument("project", metavar="ID", type=int)
        action.set_defaults(run=run)


def add(arguments: Namespace) -> list[dict[str, Any]]:
    return [{"id": add_project(arguments.name, *arguments.task, by=None).pk}]


def list_projects(arguments: Namespace) -> list[dict[str, Any]]:
    projects = Project.objects.standing().order_by("pk")
    return [{"id": one.pk, "name": one.name, "task": one.task, "tasks": one.tasks} for one in projects]


def delete(arguments: Namespace) -> list[dict[str, Any]]:
    project = delete_project(find_project(arguments.project), by=None)
    return [{"id": project.pk, "restore_until": str(project.restore_until)}]


def restore(arguments: Namespace) -> list[dict[str, Any]]:
    return [{"id": restore_project(arguments.project, by=None).pk}]
