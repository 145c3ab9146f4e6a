"""The network. Equations are those of See, Liu and Manning (2017)."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from rewriter.engine.pointer.vocabulary import END, ENDINGS, PAD, SHAPES, UNKNOWN, Encoded

CUES = 5
Layer = tuple[Tensor, Tensor]


@dataclass(frozen=True)
class Shape:
    words: int
    writable: int
    coverage: bool
    embedding: int = 128
    hidden: int = 256
    layers: int = 2
    dropout: float = 0.25
    word_dropout: float = 0.1
    # Each is one of the departures in `interface.DEPARTURES`.
    reading: bool = True
    depth: bool = True
    spelling: bool = True


class Memory(NamedTuple):
    """The encoded sources."""

    embedded: Tensor  # (batch, source, embedding)
    states: Tensor  # (batch, source, hidden)
    copy_ids: Tensor  # (batch, source)
    padding: Tensor  # (batch, source), true past the end


class State(NamedTuple):
    """What the decoder carries from one word to the next."""

    hidden: Tensor  # (batch, layers, hidden)
    cell: Tensor  # (batch, layers, hidden)
    runs: Tensor  # (batch, source): the length of the run of copied words that ends at each position
    copied: Tensor  # (batch, source): how often each word has been written
    coverage: Tensor  # (batch, source): attention so far (equation 10)

    def layer(self, index: int) -> Layer:
        return self.hidden[None, :, index].contiguous(), self.cell[None, :, index].contiguous()


class Prediction(NamedTuple):
    generated: Tensor  # (batch, target, writable): p_gen times the vocabulary distribution
    copy_attention: Tensor  # (batch, target, source): (1 - p_gen) times the attention
    overlap: Tensor  # (batch, target): the coverage loss (equation 12)


def pad(rows: Sequence[Sequence], device: torch.device) -> Tensor:
    table = np.full((len(rows), max(map(len, rows)), *np.shape(rows[0])[1:]), PAD, dtype=np.int64)
    for index, row in enumerate(rows):
        table[index, : len(row)] = row
    return torch.from_numpy(table).to(device)


class PointerGenerator(nn.Module, ABC):
    """The encoder, and what both decoders share."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape = shape
        embedding, hidden = shape.embedding, shape.hidden
        self.words = nn.Embedding(shape.words, embedding)
        if shape.spelling:
            self.endings = nn.Embedding(ENDINGS, embedding)
            self.shapes = nn.Embedding(SHAPES, embedding)
        for table in self.parameters():
            nn.init.normal_(table, std=0.1)
        sizes = [embedding] + [hidden] * (shape.layers - 1) * shape.depth
        self.forwards = nn.ModuleList(nn.LSTM(size, hidden // 2, batch_first=True) for size in sizes)
        self.backwards = nn.ModuleList(nn.LSTM(size, hidden // 2, batch_first=True) for size in sizes)
        self.encoder_norm = nn.LayerNorm(hidden) if shape.depth else nn.Identity()
        self.bridge = nn.Linear(hidden, hidden)
        self.reader = nn.LSTM(embedding + hidden * shape.reading, hidden, batch_first=True)
        self.merge = nn.Linear(2 * hidden, hidden)
        self.vocabulary = nn.Linear(hidden, shape.writable)

    @property
    def device(self) -> torch.device:
        return self.merge.weight.device

    def _drop(self, values: Tensor) -> Tensor:
        """One mask for a whole sequence (Gal and Ghahramani, 2016), which also spares most of the random numbers."""
        if not self.training:
            return values
        return values * functional.dropout(torch.ones_like(values[:, :1]), self.shape.dropout)

    def encode(self, batch: Sequence[Encoded]) -> tuple[Memory, State]:
        words, two, three, shapes = pad([item.source for item in batch], self.device).unbind(-1)
        padding = words == PAD
        if self.training and self.shape.spelling:
            # Hiding words teaches the model to copy the ones that it does not know.
            words = words.masked_fill(torch.rand(words.shape, device=self.device) < self.shape.word_dropout, UNKNOWN)
        embedded = self.words(words)
        if self.shape.spelling:
            embedded = embedded + self.endings(two) + self.endings(three) + self.shapes(shapes)

        # Reversing each row within its own length keeps padding out of the backward pass. It is faster than packing.
        positions = torch.arange(words.size(1), device=self.device)
        mirror = torch.where(padding, positions, (~padding).sum(1, keepdim=True) - 1 - positions)
        rows = torch.arange(len(batch), device=self.device)[:, None]
        states = embedded
        for depth, (forwards, backwards) in enumerate(zip(self.forwards, self.backwards, strict=True)):
            inputs = self._drop(states)
            both = torch.cat([forwards(inputs)[0], backwards(inputs[rows, mirror])[0][rows, mirror]], -1)
            states = states + both if depth else both
        states = self._drop(self.encoder_norm(states))

        summary = torch.tanh(self.bridge(states.masked_fill(padding[..., None], -1e9).amax(1)))
        hidden = torch.stack([summary] * (1 + self.shape.depth), 1)
        nothing = torch.zeros(words.shape, device=self.device)
        memory = Memory(embedded, states, pad([item.copy_ids for item in batch], self.device), padding)
        return memory, State(hidden, torch.zeros_like(hidden), nothing, nothing, nothing)

    def decode(self, previous: Tensor, memory: Memory, state: State) -> tuple[Prediction, State]:
        """Predict the word after each of `previous`, (batch, target). END stands before the first word."""
        matches = (previous[:, :, None] == memory.copy_ids[:, None]) & (previous > END)[:, :, None]
        place, copied, runs = _follow(matches.float(), state)
        after = place.cumsum(-1)
        cues = torch.stack(
            [_shift(place), _shift(_shift(place)), after, copied.clamp(max=1), _shift(copied).clamp(max=1)], -1
        )

        writable = previous < self.shape.writable
        embedded = torch.where(writable[..., None], self.words(previous * writable), place @ memory.embedded)
        inputs = self._drop(embedded)
        if (
            self.shape.reading
        ):  # The selective read of Gu and others (2016): the encoder's state at the word just written.
            inputs = torch.cat([inputs, place @ memory.states], -1)
        prediction, layers, coverage = self.predict(inputs, memory, cues * self.shape.reading, state)
        hidden, cell = (torch.stack([layer[part][0] for layer in layers], 1) for part in (0, 1))
        return prediction, State(hidden, cell, runs, copied[:, -1], coverage)

    @abstractmethod
    def predict(
        self, inputs: Tensor, memory: Memory, cues: Tensor, state: State
    ) -> tuple[Prediction, list[Layer], Tensor]:
        """Also gives each LSTM's last state, and the coverage."""

    def force(self, batch: Sequence[Encoded], targets: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """For known targets: each token's probability (equation 9), each position's part in it, and the overlap."""
        memory, state = self.encode(batch)
        prediction, _ = self.decode(functional.pad(targets[:, :-1], (1, 0), value=END), memory, state)
        writable = targets < self.shape.writable
        generated = prediction.generated.gather(-1, (targets * writable)[..., None])[..., 0] * writable
        copying = prediction.copy_attention * (targets[:, :, None] == memory.copy_ids[:, None])
        return generated + copying.sum(-1), copying, prediction.overlap


def _shift(values: Tensor) -> Tensor:
    return functional.pad(values[..., :-1], (1, 0))


def _follow(matches: Tensor, state: State) -> tuple[Tensor, Tensor, Tensor]:
    """Where in the source each written word stands: of its occurrences, those that continue the longest run.

    That depends on the words alone and not on attention, so training decodes a whole target in one call.
    """
    found = matches.cpu().numpy()
    runs = state.runs.cpu().numpy()
    history = np.empty_like(found)
    for step in range(found.shape[1]):
        longer = found[:, step].copy()
        longer[:, 1:] *= 1 + runs[:, :-1]
        history[:, step] = runs = np.where(longer.any(-1, keepdims=True), longer, runs)
    all_runs = torch.from_numpy(history).to(matches.device)
    longest = (all_runs == all_runs.amax(-1, keepdim=True)) & (all_runs > 0)
    place = longest / longest.sum(-1, keepdim=True).clamp(min=1)
    return place, state.copied[:, None] + (place * matches).cumsum(1), all_runs[:, -1]
