"""The paper's decoder, and a deeper one. Equations are those of See, Liu and Manning (2017)."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from rewriter.engine.pointer.network import CUES, Layer, Memory, PointerGenerator, Prediction, Shape, State


def _covering(score: Callable[[int, Tensor], Tensor], steps: int, coverage: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Attention that depends on the attention so far, its overlap with that (equation 12), and the last coverage."""
    attentions, overlaps = [], []
    for step in range(steps):
        attentions.append(attention := score(step, coverage).softmax(-1))
        overlaps.append(torch.minimum(attention, coverage).sum(-1))
        coverage = coverage + attention
    return torch.stack(attentions, 1), torch.stack(overlaps, 1), coverage


class Published(PointerGenerator):
    """One LSTM with additive attention."""

    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        hidden = shape.hidden
        self.source_keys = nn.Linear(hidden, hidden, bias=False)
        self.query = nn.Linear(hidden, hidden)
        self.coverage_keys = nn.Linear(1, hidden, bias=False) if shape.coverage else None
        self.cue_weights = nn.Linear(hidden, CUES)
        self.energy = nn.Linear(hidden, 1, bias=False)
        self.gate = nn.Linear(2 * hidden + self.reader.input_size, 1)

    def predict(
        self, inputs: Tensor, memory: Memory, cues: Tensor, state: State
    ) -> tuple[Prediction, list[Layer], Tensor]:
        decoded, layer = self.reader(inputs, state.layer(0))
        decoded = self._drop(decoded)
        keys = self.source_keys(memory.states)[:, None] + self.query(decoded)[:, :, None]
        bias = (2 * cues * self.cue_weights(decoded)[:, :, None]).sum(-1).masked_fill(memory.padding[:, None], -1e9)
        if (coverage_keys := self.coverage_keys) is None:
            attention = (self.energy(keys.tanh())[..., 0] + bias).softmax(-1)  # equations 1 and 2
            overlap, coverage = torch.zeros_like(attention[..., 0]), state.coverage
        else:
            by_step = keys.unbind(1)

            def score(step: int, so_far: Tensor) -> Tensor:  # equation 11
                return self.energy((by_step[step] + coverage_keys(so_far[..., None])).tanh())[..., 0] + bias[:, step]

            attention, overlap, coverage = _covering(score, len(by_step), state.coverage)
        both = torch.cat([decoded, attention @ memory.states], -1)
        words = self.vocabulary(self.merge(both)).softmax(-1)  # equation 4
        p_gen = torch.sigmoid(self.gate(torch.cat([both, inputs], -1)))  # equation 8
        return Prediction(p_gen * words, (1 - p_gen) * attention, overlap), [layer], coverage


class Attention(nn.Module):
    """Scores each source position by its content, and by where it lies from the words already written."""

    def __init__(self, hidden: int) -> None:
        super().__init__()
        self.query = nn.Linear(hidden, hidden)
        self.cue_weights = nn.Linear(hidden, CUES)

    def forward(self, decoded: Tensor, memory: Memory, cues: Tensor) -> Tensor:
        scores = self.query(decoded) @ memory.states.transpose(1, 2) * decoded.size(-1) ** -0.25
        scores = scores + (cues * self.cue_weights(decoded)[:, :, None]).sum(-1) * 2
        return scores.masked_fill(memory.padding[:, None], -1e9)


class Deep(PointerGenerator):
    """Two LSTMs, with dot-product attention after each."""

    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        hidden = shape.hidden
        self.glance = Attention(hidden)
        self.writer = nn.LSTM(hidden, hidden, batch_first=True)
        self.decoder_norm = nn.LayerNorm(hidden)
        self.attention = Attention(hidden)
        self.coverage_weight = nn.Parameter(torch.zeros(())) if shape.coverage else None
        self.gate = nn.Linear(hidden, 1)

    def predict(
        self, inputs: Tensor, memory: Memory, cues: Tensor, state: State
    ) -> tuple[Prediction, list[Layer], Tensor]:
        read, first = self.reader(inputs, state.layer(0))
        read = read + self.glance(self._drop(read), memory, cues).softmax(-1) @ memory.states
        written, second = self.writer(self._drop(read), state.layer(1))
        decoded = self._drop(self.decoder_norm(written + 0.3 * read))
        scores = self.attention(decoded, memory, cues)
        if (weight := self.coverage_weight) is None:
            attention, overlap, coverage = scores.softmax(-1), torch.zeros_like(scores[..., 0]), state.coverage
        else:
            by_step = scores.unbind(1)
            attention, overlap, coverage = _covering(
                lambda step, so_far: by_step[step] + weight * so_far, len(by_step), state.coverage
            )
        merged = self._drop(torch.tanh(self.merge(torch.cat([decoded, attention @ memory.states], -1))))
        p_gen = torch.sigmoid(self.gate(merged))
        return (
            Prediction(p_gen * self.vocabulary(merged).softmax(-1), (1 - p_gen) * attention, overlap),
            [first, second],
            coverage,
        )


def make_network(shape: Shape) -> PointerGenerator:
    return Deep(shape) if shape.depth else Published(shape)
