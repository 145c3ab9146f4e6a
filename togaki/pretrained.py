"""The pretrained models that Togaki uses by default."""

from classifier.engine.options import DEFAULT_EMBEDDING
from rewriter.engine.evaluation.embeddings import BERT_MODEL
from rewriter.engine.evaluation.grader import VECTOR_MODEL
from rewriter.engine.interface import Options

HUB_MODELS = {
    Options().base_model: "the rewriter's best preset",
    BERT_MODEL: "the BERT aligner and BERT retrieval",
    VECTOR_MODEL: "the grader",
    DEFAULT_EMBEDDING: "the classifier's embedding option",
}
