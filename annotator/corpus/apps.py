from typing import Any

from django.apps import AppConfig


class CorpusConfig(AppConfig):
    name = "annotator.corpus"

    def ready(self) -> None:
        from annotator.projects.services import task_added

        task_added.connect(add_built_in_categories)


def add_built_in_categories(project: Any, task: str, **_: Any) -> None:
    from annotator.corpus.models import BUILT_IN_CATEGORIES
    from annotator.projects.models import Task

    if Task(task).has_categories:
        for name in BUILT_IN_CATEGORIES:
            project.categories.get_or_create(name=name)
