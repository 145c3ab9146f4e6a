import re
from pathlib import Path

from annotator.projects.models import Task

ROOT = Path(__file__).resolve().parents[2]
A_TASK = r"""(?:Task\.[A-Z]+|["'](?:segments|descriptions)["'])"""
COMPARED = re.compile(rf"(?:[=!]==?| is(?: not)?) {A_TASK}|{A_TASK} (?:[=!]=|if )")


def test_no_code_compares_a_task():
    folders = ("annotator", "classifier", "rewriter", "togaki", "templates", "static")
    found = [
        f"{path.relative_to(ROOT)}: {line.strip()}"
        for folder in folders
        for path in (ROOT / folder).rglob("*")
        if path.suffix in (".py", ".html", ".js") and "migrations" not in path.parts
        for line in path.read_text().splitlines()
        if COMPARED.search(line)
    ]
    assert found == []


def test_each_task_has_the_same_templates():
    first, second = ({path.name for path in (ROOT / "templates" / "tasks" / task).iterdir()} for task in Task)
    assert first == second
