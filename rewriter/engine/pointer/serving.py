"""Rewriting with a trained pointer-generator: search, then spell the words and say where each came from."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file

from annotator.text.progress import SILENT, Progress
from rewriter.engine.captions import Part, rewrite_safely, unfinished, with_full_stop
from rewriter.engine.interface import Example, Options, Rewrite, WordSource
from rewriter.engine.pointer.decoders import make_network
from rewriter.engine.pointer.network import PointerGenerator, Shape, pad
from rewriter.engine.pointer.search import search
from rewriter.engine.pointer.vocabulary import BREAK, EDIT, END, Encoded, Vocabulary
from rewriter.engine.tags import Tagger
from rewriter.engine.training import batches, device

WEIGHTS = "weights.safetensors"

# A target id, the source position that gave most to it, and the share of it that was copied.
Step = tuple[int, int, float]


@dataclass
class _Word:
    text: str
    caption_span: tuple[int, int] | None
    weight: float


@dataclass(frozen=True)
class PointerRewriter:
    network: PointerGenerator
    vocabulary: Vocabulary
    tagger: Tagger
    beam_size: int

    def rewrite(
        self, captions: Sequence[str], actions: Sequence[str] | None = None, progress: Progress = SILENT
    ) -> list[Rewrite]:
        return rewrite_safely(captions, lambda parts: self._rewrite_parts(parts, progress), actions)

    def _rewrite_parts(self, parts: Sequence[Part], progress: Progress) -> list[Rewrite]:
        examples = (Example(part.text, (), action=self.tagger.tag(part.text, part.action)) for part in parts)
        items = [self.vocabulary.encode(example) for example in examples]
        rewrites: dict[int, Rewrite] = {}
        for group in batches(items, 64, 2000):
            progress.step(len(rewrites), len(items))
            found = rewrite_batch(self.network, self.vocabulary, [items[index] for index in group], self.beam_size)
            rewrites.update(zip(group, found, strict=True))
        return [rewrites[index] for index in range(len(items))]


def load(folder: Path, model: dict[str, Any], options: Options, tagger: Tagger) -> PointerRewriter:
    shape = Shape(**model["shape"])
    if len(model["words"]) != shape.words or not 1 <= shape.layers <= 8:
        raise ValueError("the manifest contradicts itself")
    # On the meta device, a manifest that claims a huge shape costs no memory.
    with torch.device("meta"):
        network = make_network(shape)
    network.load_state_dict({name: weight.clone() for name, weight in load_file(folder / WEIGHTS).items()}, assign=True)
    vocabulary = Vocabulary(model["words"], shape.writable)
    return PointerRewriter(network.to(device()).eval(), vocabulary, tagger, options.beam_size)


@torch.no_grad()
def rewrite_batch(
    network: PointerGenerator, vocabulary: Vocabulary, batch: Sequence[Encoded], beam_size: int
) -> list[Rewrite]:
    targets = search(network, batch, beam_size)
    probabilities, copying, _ = network.force(batch, pad(targets, network.device))
    shares = copying.sum(-1) / probabilities.clamp(min=1e-30)
    rewrites = []
    for row, (item, target) in enumerate(zip(batch, targets, strict=True)):
        steps = zip(target, copying[row].argmax(-1).tolist(), shares[row].tolist(), strict=False)
        sentences, sources = spell(list(steps), item, vocabulary)
        confidence = min(1.0, math.prod(probabilities[row, : len(target)].tolist()))
        rewrites.append(Rewrite(sentences, confidence, sources, [] if target[-1] == END else [unfinished()]))
    return rewrites


def spell(steps: Sequence[Step], item: Encoded, vocabulary: Vocabulary) -> tuple[list[str], list[WordSource]]:
    sentences: list[str] = []
    sources: list[WordSource] = []
    for words in _sentences(steps, item, vocabulary):
        text, spans = _join(words)
        sources += [
            WordSource(len(sentences), span, word.caption_span, round(word.weight, 3))
            for word, span in zip(words, spans, strict=True)
        ]
        sentences.append(text)
    return sentences, sources


def _sentences(steps: Sequence[Step], item: Encoded, vocabulary: Vocabulary) -> list[list[_Word]]:
    sentences: list[list[_Word]] = [[]]
    for index, position, share in steps:
        words = sentences[-1]
        if index in (BREAK, END):
            sentences.append([])
        elif index == item.copy_ids[position] and (span := item.spans[position]):
            text = item.caption[slice(*span)]
            # A common word owes its capital to opening the caption.
            opens = not item.caption[: span[0]].strip() and item.source[position][0] > BREAK
            words.append(_Word(text.lower() if opens and text.istitle() and text != "I" else text, span, share))
        elif edit := EDIT.fullmatch(vocabulary.words[index]):
            if words and words[-1].text.endswith(edit[1]):
                words[-1].text = words[-1].text.removesuffix(edit[1]) + edit[2] or words[-1].text
        else:
            words.append(_Word(vocabulary.words[index], None, 0.0))
    return [words for words in sentences if any(character.isalnum() for word in words for character in word.text)]


def _join(words: Sequence[_Word]) -> tuple[str, list[tuple[int, int]]]:
    """Join words into a sentence. Those that touch in the caption touch here too."""
    text = ""
    spans = []
    before = None
    for word in words:
        touching = before and word.caption_span and before[1] == word.caption_span[0]
        if text.endswith(",") and not text[-2:-1].isdigit():
            touching = False
        if text and not touching and not re.match(r"[.,;:!?)]|['’]s$", word.text):
            text += " "
        spelt = word.text if text else word.text[0].upper() + word.text[1:]
        spans.append((len(text), len(text) + len(spelt)))
        text, before = text + spelt, word.caption_span
    return with_full_stop(text), spans
