from django.apps import AppConfig


class MediaConfig(AppConfig):
    name = "annotator.media"

    def ready(self) -> None:
        from annotator.media import generation, tasks  # noqa: F401  (It connects the receivers.)
