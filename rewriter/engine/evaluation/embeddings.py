"""Sentence vectors from a pretrained encoder, and their cosine as a scorer."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from more_itertools import chunked

from annotator.text.messages import InputError
from annotator.text.progress import SILENT, Progress

BERT_MODEL = "google-bert/bert-base-uncased"
BATCH_SIZE = 32


class Encoder:
    """The mean of one layer's token vectors, at unit length. The default layer is bert-as-service's, last but one."""

    def __init__(self, model: str = BERT_MODEL, layer: int = -2) -> None:
        self.model, self.layer = model, layer
        self._tokenizer, self._network = _load(model)
        self._vectors: dict[str, np.ndarray] = {}

    def encode(self, texts: Sequence[str], progress: Progress = SILENT) -> np.ndarray:
        """A (texts, dimensions) array. Each text is computed once in this encoder's life."""
        import torch

        # Batches of like length waste nothing on padding.
        new = sorted(set(texts) - self._vectors.keys(), key=lambda text: (len(self._tokenizer.tokenize(text)), text))
        limit = min(self._tokenizer.model_max_length, self._network.config.max_position_embeddings)
        for done, batch in enumerate(chunked(new, BATCH_SIZE)):
            progress.step(done * BATCH_SIZE, len(new))
            inputs = self._tokenizer(batch, padding=True, truncation=True, max_length=limit, return_tensors="pt")
            inputs = inputs.to(self._network.device)
            with torch.inference_mode():
                states = self._network(**inputs, output_hidden_states=True).hidden_states[self.layer]
                sums = (states * inputs["attention_mask"].unsqueeze(-1)).sum(dim=1)
                self._vectors.update(zip(batch, torch.nn.functional.normalize(sums).cpu().numpy(), strict=True))
        return np.stack([self._vectors[text] for text in texts])

    def cosines(self, pairs: Sequence[tuple[str, str]], progress: Progress = SILENT) -> list[float]:
        vectors = self.encode([text for pair in pairs for text in pair], progress)
        return np.minimum((vectors[0::2] * vectors[1::2]).sum(axis=1), 1.0).tolist()


class Bert:
    name = "bert"

    def __init__(self, model: str = BERT_MODEL) -> None:
        self.encoder = Encoder(model)

    @property
    def resources(self) -> dict[str, str | None]:
        return {"encoder": self.encoder.model}

    def similarities(self, pairs: Sequence[tuple[str, str]], progress: Progress = SILENT) -> list[float]:
        return self.encoder.cosines(pairs, progress)


@cache
def _load(model: str) -> tuple[Any, Any]:
    import torch
    from transformers import AutoModel, AutoTokenizer, logging

    # Leaving out a checkpoint's language-model head is intended, and not worth a warning.
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        tokenizer = AutoTokenizer.from_pretrained(model, trust_remote_code=False)
        network = AutoModel.from_pretrained(model, use_safetensors=True, trust_remote_code=False)
    except (OSError, ValueError) as error:
        raise InputError(
            "The encoder %(model)s could not be loaded. Check its name. Without a network, run “hf download "
            "%(model)s” on another machine and copy the Hugging Face cache here.",
            model=model,
        ) from error
    return tokenizer, network.to("cuda" if torch.cuda.is_available() else "cpu").float().eval()
