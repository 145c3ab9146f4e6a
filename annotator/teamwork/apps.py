from django.apps import AppConfig


class TeamworkConfig(AppConfig):
    name = "annotator.teamwork"

    def ready(self) -> None:
        from annotator.teamwork import services  # noqa: F401  (it connects its receiver)
