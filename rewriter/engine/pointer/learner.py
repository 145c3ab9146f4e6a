"""Training a pointer-generator."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import save_file

from rewriter.engine.interface import DEPARTURES, Example, Options
from rewriter.engine.pointer.decoders import make_network
from rewriter.engine.pointer.network import PointerGenerator, Shape, pad
from rewriter.engine.pointer.serving import WEIGHTS, rewrite_batch
from rewriter.engine.pointer.vocabulary import PAD, Encoded, Vocabulary
from rewriter.engine.ticking import while_ticking
from rewriter.engine.training import Recipe, device

LEARNING_RATE = 3e-3
COVERAGE_WEIGHT = 1.0


@dataclass
class PointerLearner:
    network: PointerGenerator
    vocabulary: Vocabulary
    recipe: Recipe

    def parameter_groups(self) -> list[dict[str, Any]]:
        return [{"params": list(self.network.parameters()), "lr": LEARNING_RATE}]

    def encode(self, example: Example) -> Encoded:
        return self.vocabulary.encode(example)

    def loss(self, batch: Sequence[Encoded]) -> torch.Tensor:
        """Equation 13 of See and others (2017)."""
        targets = pad([item.target for item in batch], self.network.device)
        probabilities, _, overlap = self.network.force(batch, targets)
        return ((COVERAGE_WEIGHT * overlap - (probabilities + 1e-9).log()) * (targets != PAD)).sum(1)

    def rewrite(self, batch: Sequence[Encoded], tick: Callable[[], None]) -> list[list[str]]:
        return [rewrite.sentences for rewrite in rewrite_batch(self.network, self.vocabulary, batch, beam_size=1)]

    def save(self, folder: Path, tick: Callable[[], None]) -> dict[str, Any]:
        # On a GPU an LSTM's weights share one buffer, which safetensors refuses.
        save_file({name: weight.cpu().clone() for name, weight in self.network.state_dict().items()}, folder / WEIGHTS)
        return {"shape": asdict(self.network.shape), "words": self.vocabulary.words}


def make_learner(
    training: Sequence[Example], pretraining: Sequence[Example], options: Options, tick: Callable[[], None]
) -> PointerLearner:
    has = {name: name not in options.without for name in DEPARTURES}
    vocabulary = while_ticking(lambda: Vocabulary.build(training, pretraining, edits=has["edits"]), tick)
    shape = Shape(
        len(vocabulary.words),
        vocabulary.writable,
        options.coverage,
        reading=has["reading"],
        depth=has["depth"],
        spelling=has["spelling"],
    )
    network = make_network(shape).to(device())
    recipe = Recipe(
        epochs=options.epochs or 24,
        mixed_epochs=2,
        batch_size=min(48, max(8, len(training) // 60)),
        batch_tokens=4000,
        weight_decay=0.05,
        averaging=0.998 * has["averaging"],
        grafted_share=0.3 * has["variations"],
        joined_share=0.15 * has["variations"],
    )
    return PointerLearner(network, vocabulary, recipe)
