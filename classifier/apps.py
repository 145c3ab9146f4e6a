from django.apps import AppConfig


class ClassifierConfig(AppConfig):
    name = "classifier"

    def ready(self) -> None:
        from annotator.runs.interface import register
        from classifier.model_app import ClassifierApp

        register(ClassifierApp())
