"""Two projects made from the shipped samples, and a person for each role."""

import json
from contextlib import suppress
from importlib.resources import files
from pathlib import Path

from django.conf import settings

from annotator.accounts.models import User
from annotator.projects.models import Project, Role, Task
from annotator.projects.services import add_project, invite
from annotator.runs.services import start_training
from annotator.text.messages import InputError
from annotator.transfer.services import import_files

# Name, task, the package with the samples, and a preset that trains in seconds so that editors have work at once.
PROJECTS = [
    ("紀行番組 (demo, model-labelled)", Task.SEGMENTS, "classifier", "best"),
    ("Everyday actions (demo, model-labelled)", Task.DESCRIPTIONS, "rewriter", "rules"),
]


def add_demo() -> dict[str, str]:
    """Add the demo unless it is there, and return those of its passwords that still work.

    They are kept in a file that only the server's user can read, so that each start can print them.
    """
    path = Path(settings.HOME, "demo.json")
    kept = json.loads(path.read_text()) if path.exists() else {"passwords": {}, "projects": {}}
    path.touch(mode=0o600)
    for name, task, package, preset in PROJECTS:
        project = Project.objects.filter(pk=kept["projects"].get(task), task=task).first()
        if project is None:
            project = add_project(name, task, by=None)
            kept["projects"][task] = project.pk
            for role in Role:
                user, password = invite(project, f"demo-{role}", [role], by=None)
                if password:
                    kept["passwords"][user.username] = password
            path.write_text(json.dumps(kept))
        if not project.imports.filter(job__state="finished").exists() and not project.runs.exists():
            samples = sorted(files(package).joinpath("samples").iterdir(), key=lambda file: file.name)
            import_files(project, {file.name: file.read_bytes() for file in samples if not file.name.endswith(".md")})
            with suppress(InputError):  # the rules need the English pipeline, which may be missing
                start_training(project, {"preset": preset}, by=None)
    users = User.objects.filter(username__in=kept["passwords"], is_active=True).order_by("pk")
    return {
        user.username: password for user in users if user.check_password(password := kept["passwords"][user.username])
    }
