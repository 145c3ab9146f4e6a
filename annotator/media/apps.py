from django.apps import AppConfig


class MediaConfig(AppConfig):
    name = "annotator.media"

    def ready(self) -> None:
        from annotator.media import files  # noqa: F401  (it connects its receiver)
