"""The pretrained models that this installation is set to use."""

from django.conf import settings

from rewriter.engine.evaluation.grader import VECTOR_MODEL


def configured_models() -> dict[str, str]:
    """Hub ids and folders, each with its use."""
    return {
        **dict.fromkeys(settings.BASE_MODELS, "the rewriter's best preset"),
        settings.BERT_MODEL: "the BERT aligner and BERT retrieval",
        VECTOR_MODEL: "the grader",
        **dict.fromkeys(settings.EMBEDDING_MODELS, "the classifier's embedding option"),
        settings.SPEECH_MODEL: "transcribing",
        settings.PICTURE_MODEL: "describing shots",
    }
