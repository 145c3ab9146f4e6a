"""After the Short Answer Grader (Sultan, Salazar and Sumner, 2016): a ridge regression over three similarities."""

from collections.abc import Sequence

import numpy as np

from annotator.text.progress import SILENT, Progress

from .embeddings import Encoder
from .paraphrases import Paraphrases
from .sultan import Sultan

VECTOR_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
# What each feature's shortfall from 1 takes off a perfect score: aligned share, cosine, length ratio.
# `benchmarks/fit_grader.py` fits them, and they belong with `VECTOR_MODEL`.
WEIGHTS = (0.466, 0.545, 0.069)


class Grader:
    name = "grader"

    def __init__(self, paraphrases: Paraphrases | None = None) -> None:
        self.sultan = Sultan(paraphrases)
        self.encoder = Encoder(VECTOR_MODEL, layer=-1)

    @property
    def resources(self) -> dict[str, str | None]:
        return self.sultan.resources | {"vectors": self.encoder.model}

    def features(self, pairs: Sequence[tuple[str, str]], progress: Progress = SILENT) -> np.ndarray:
        """A (pairs, 3) array, in the order of `WEIGHTS`."""
        lengths = np.array([[len(text.split()) for text in pair] for pair in pairs]).clip(min=1)
        ratios = lengths.min(axis=1) / lengths.max(axis=1)
        return np.column_stack([self.sultan.similarities(pairs), self.encoder.cosines(pairs, progress), ratios])

    def similarities(self, pairs: Sequence[tuple[str, str]], progress: Progress = SILENT) -> list[float]:
        return (1 - (1 - self.features(pairs, progress)) @ WEIGHTS).clip(0, 1).tolist()
