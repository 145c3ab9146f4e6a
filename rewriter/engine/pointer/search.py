"""Beam search over a batch of captions."""

from collections.abc import Sequence

import torch
from torch.nn import functional

from rewriter.engine.captions import longest_rewrite
from rewriter.engine.pointer.network import Memory, PointerGenerator, State
from rewriter.engine.pointer.vocabulary import END, PAD, UNKNOWN, Encoded


@torch.no_grad()
def search(network: PointerGenerator, batch: Sequence[Encoded], beam_size: int) -> list[list[int]]:
    """The likeliest target found for each caption. One that reached its length limit has no END."""
    memory, state = network.encode(batch)
    device = network.device
    captions = torch.arange(len(batch), device=device)  # those still being searched
    limits = torch.tensor([longest_rewrite(len(item.source)) for item in batch], device=device)
    rows = captions.repeat_interleave(beam_size)
    memory, state = Memory(*(part[rows] for part in memory)), State(*(part[rows] for part in state))
    written = torch.full((len(rows), 1), END, device=device)
    scores = torch.full((len(batch), beam_size), -torch.inf, device=device)
    scores[:, 0] = 0
    ended = torch.zeros(len(rows), dtype=torch.bool, device=device)
    results: list[list[int]] = [[] for _ in batch]

    while len(captions):
        prediction, state = network.decode(written[:, -1:], memory, state)
        probabilities = functional.pad(prediction.generated[:, 0], (0, memory.copy_ids.size(1)))
        probabilities.scatter_add_(1, memory.copy_ids, prediction.copy_attention[:, 0])
        probabilities[:, [PAD, UNKNOWN]] = 0
        probabilities[ended] = 0
        probabilities[ended, PAD] = 1
        width = probabilities.size(1)
        scores, choices = (scores.view(-1, 1) + probabilities.log()).view(len(captions), -1).topk(beam_size)
        parents = choices // width + beam_size * torch.arange(len(captions), device=device)[:, None]
        words = choices % width
        written = torch.cat([written[parents], words[..., None]], -1)  # (captions, beam, length)
        ends = (words == END) | (words == PAD)

        # Scores only fall, so nothing can overtake a best hypothesis that has ended.
        done = ends[:, 0] | (written.size(-1) > limits[captions])
        for caption, target in zip(captions[done].tolist(), written[done, 0, 1:].tolist(), strict=True):
            results[caption] = [word for word in target if word != PAD]
        rows = parents[~done].flatten()
        captions, scores, written, ended = (
            captions[~done],
            scores[~done],
            written[~done].flatten(0, 1),
            ends[~done].flatten(),
        )
        state = State(*(part[rows] for part in state))
        if done.any():
            memory = Memory(*(part[rows] for part in memory))
    return results
