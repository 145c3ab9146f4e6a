from django.apps import AppConfig


class ExportsConfig(AppConfig):
    name = "annotator.exports"

    def ready(self) -> None:
        from annotator.exports import changes  # noqa: F401  (it connects its receivers)
