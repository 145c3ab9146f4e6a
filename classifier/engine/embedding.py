"""The optional part of `best` that reads a segment with a pretrained sentence-embedding model."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from more_itertools import chunked
from numpy.typing import NDArray

from annotator.text.messages import InputError
from annotator.text.progress import SILENT, Progress
from classifier.engine.parts import numbers
from classifier.engine.trees import Tree

LONGEST = 192  # In the model's tokens.
_BATCH = 16


@lru_cache(maxsize=1)
def _load(name: str) -> tuple[Any, Any]:
    from transformers import AutoModel, AutoTokenizer, logging

    logging.disable_progress_bar()
    try:
        model = AutoModel.from_pretrained(name, use_safetensors=True, trust_remote_code=False)
        return AutoTokenizer.from_pretrained(name, trust_remote_code=False), model.float().eval()
    except (OSError, ValueError):
        raise InputError(
            "The embedding model %(name)s could not be loaded. Without a network, copy the model's folder to this "
            "machine and give its path.",
            name=name,
        ) from None


def embed(trees: Sequence[Tree], name: str, progress: Progress = SILENT) -> NDArray[np.float64]:
    """Three means side by side: of all tokens, of the key's tokens, and of those just after it.

    They are taken three quarters of the way up the model, where a token still shows its role in the sentence.
    """
    import torch

    tokenizer, model = _load(name)
    texts = ["".join(sentence.parse.text for sentence in tree.sentences) for tree in trees]
    vectors = np.zeros((len(trees), 3, model.config.hidden_size))
    order = sorted(range(len(texts)), key=lambda index: len(texts[index]))
    for done, batch in enumerate(chunked(order, _BATCH)):
        progress.step(done * _BATCH, len(order))
        inputs = tokenizer(
            [texts[index] for index in batch],
            padding=True,
            truncation=True,
            max_length=LONGEST,
            return_offsets_mapping=True,
            return_tensors="pt",
        )
        offsets = inputs.pop("offset_mapping").numpy()
        with torch.inference_mode():
            layers = model(**inputs, output_hidden_states=True).hidden_states
        states = layers[round(0.75 * (len(layers) - 1))].numpy()
        for index, tokens, spans, real in zip(batch, states, offsets, inputs["attention_mask"].numpy(), strict=True):
            in_key, after = np.zeros((2, len(spans)), dtype=bool)
            for use in re.finditer(re.escape(trees[index].key), texts[index]):
                in_key |= (spans[:, 1] > use.start()) & (spans[:, 0] < use.end())
                after |= (spans[:, 1] > use.end()) & (spans[:, 0] < use.end() + 2)
            vectors[index] = real @ tokens, in_key @ tokens, (after if after.any() else in_key) @ tokens
    vectors /= np.linalg.norm(vectors, axis=2, keepdims=True).clip(1e-9)
    return vectors.reshape(len(trees), 3 * model.config.hidden_size)


@dataclass(eq=False)
class EmbeddingPart:
    model: str
    coefficients: NDArray[np.float64]
    intercept: float

    def scores(self, trees: Sequence[Tree]) -> NDArray[np.float64]:
        return embed(trees, self.model) @ self.coefficients + self.intercept

    def to_json(self) -> dict[str, Any]:
        return {"coefficients": self.coefficients.tolist(), "intercept": self.intercept}

    @classmethod
    def from_json(cls, values: dict[str, Any], model: str) -> "EmbeddingPart":
        return cls(model, numbers(values["coefficients"], len(values["coefficients"])), float(values["intercept"]))
