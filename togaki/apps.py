from importlib import import_module

from django.apps import AppConfig
from django.conf import settings

from togaki.translations import compile_catalogues


class TogakiConfig(AppConfig):
    name = "togaki"

    def ready(self) -> None:
        compile_catalogues(settings.PACKAGE / "locale", settings.LOCALE_PATHS[0])
        import_module("togaki.celery")
