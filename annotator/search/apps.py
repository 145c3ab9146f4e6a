from django.apps import AppConfig
from django.db.models.signals import post_migrate


class SearchConfig(AppConfig):
    name = "annotator.search"

    def ready(self) -> None:
        from annotator.search import backends, indexing  # noqa: F401  (it connects its receivers)

        post_migrate.connect(backends.install, sender=self)
