from django.apps import AppConfig


class RewriterConfig(AppConfig):
    name = "rewriter"

    def ready(self) -> None:
        from annotator.runs.interface import register
        from rewriter.model_app import RewriterApp

        register(RewriterApp())
