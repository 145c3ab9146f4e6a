"""Two projects made from the shipped samples, and a person for each role."""

import json
from contextlib import suppress
from importlib.resources import files
from pathlib import Path

from django.conf import settings

from annotator.accounts.models import User
from annotator.formats.reading import read_file
from annotator.projects.models import Project, Role, Task
from annotator.projects.services import add_project, invite
from annotator.runs.services import start_training
from annotator.text.messages import InputError
from annotator.transfer.services import import_files


def _samples(package: str, folder: str) -> dict[str, bytes]:
    found = sorted(files(package).joinpath(folder).iterdir(), key=lambda file: file.name)
    return {file.name: file.read_bytes() for file in found}


def _fill_segments(project: Project) -> None:
    """Some programmes come fully marked, so that runs have something to be measured on, and the rest wait."""
    samples = _samples("classifier", "demo")
    marked = {"marks.csv", *(row.programme for row in read_file("marks.csv", samples["marks.csv"]).marks)}
    import_files(project, {name: data for name, data in samples.items() if name not in marked})
    import_files(project, {name: data for name, data in samples.items() if name in marked}, fully_marked=True)
    for category in project.categories.all():
        start_training(project, category=category, by=None)


def _fill_descriptions(project: Project) -> None:
    import_files(project, _samples("rewriter", "samples"))
    with suppress(InputError):  # The rules train in seconds, but need the English pipeline, which may be missing.
        start_training(project, {"preset": "rules"}, by=None)


PROJECTS = [
    ("紀行番組 (demo, model-labelled)", Task.SEGMENTS, _fill_segments),
    ("Everyday actions (demo, model-labelled)", Task.DESCRIPTIONS, _fill_descriptions),
]


def add_demo() -> dict[str, str]:
    """Add the demo unless it is there, and return those of its passwords that still work.

    They are kept in a file that only the server's user can read, so that each start can print them.
    """
    path = Path(settings.HOME, "demo.json")
    kept = json.loads(path.read_text()) if path.exists() else {"passwords": {}, "projects": {}}
    path.touch(mode=0o600)
    for name, task, fill in PROJECTS:
        project = Project.objects.standing().filter(pk=kept["projects"].get(task), task=task).first()
        if project is None:
            project = add_project(name, task, by=None)
            kept["projects"][task] = project.pk
            for role in Role:
                user, password = invite(project, f"demo-{role}", [role], by=None)
                if password:
                    # These are printed at each start, for anyone who tries the demo.
                    User.objects.filter(pk=user.pk).update(
                        must_change_password=False, may_create_projects=role == Role.MANAGER
                    )
                    kept["passwords"][user.username] = password
            path.write_text(json.dumps(kept))
        if not project.imports.filter(job__state="finished").exists() and not project.runs.exists():
            fill(project)
    users = User.objects.filter(username__in=kept["passwords"], is_active=True).order_by("pk")
    return {
        user.username: password for user in users if user.check_password(password := kept["passwords"][user.username])
    }
