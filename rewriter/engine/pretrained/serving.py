"""Rewriting with a fine-tuned model in CTranslate2, with 8-bit weights and greedy search."""

import math
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import ctranslate2
from more_itertools import chunked
from tokenizers import Tokenizer

from annotator.text.messages import Message
from annotator.text.progress import SILENT, Progress
from rewriter.engine.captions import Part, longest_rewrite, rewrite_safely, unfinished
from rewriter.engine.interface import Options, Rewrite
from rewriter.engine.pretrained.text import Codec
from rewriter.engine.tags import Tagger

FINE_TUNED = "transformers"
CONVERTED = "ctranslate2"
BATCH_SIZE = 32
MAX_WORKERS = 8


@dataclass(frozen=True)
class PretrainedRewriter:
    translator: ctranslate2.Translator
    codec: Codec
    tagger: Tagger
    end_token: str

    def rewrite(
        self, captions: Sequence[str], actions: Sequence[str] | None = None, progress: Progress = SILENT
    ) -> list[Rewrite]:
        return rewrite_safely(captions, lambda parts: self._rewrite_parts(parts, progress), actions)

    def _rewrite_parts(self, parts: Sequence[Part], progress: Progress) -> list[Rewrite]:
        spell = self.codec.tokenizer.id_to_token
        sources = [self.codec.source(part.text, self.tagger.tag(part.text, part.action)) for part in parts]
        order = sorted(range(len(parts)), key=lambda index: len(sources[index]))
        pending: list[tuple[int, Any]] = []
        rewrites: dict[int, Rewrite] = {}

        def collect(leave: int) -> None:
            while len(pending) > leave:
                progress.step(len(rewrites), len(parts))
                index, future = pending.pop(0)
                rewrites[index] = self._read(future.result(), parts[index].text)

        for group in chunked(order, BATCH_SIZE):
            futures = self.translator.translate_batch(
                [[spell(token) for token in sources[index]] for index in group],
                asynchronous=True,
                beam_size=1,
                length_penalty=0,
                max_input_length=0,
                max_decoding_length=longest_rewrite(len(sources[group[-1]])),
                use_vmap=True,
                return_scores=True,
                return_end_token=True,
            )
            pending += zip(group, futures, strict=True)
            # Enough to keep every worker busy, and few enough for a cancel to be quick.
            collect(leave=BATCH_SIZE * self.translator.num_translators)
        collect(leave=0)
        return [rewrites[index] for index in range(len(parts))]

    def _read(self, result: Any, caption: str) -> Rewrite:
        tokens = result.hypotheses[0]
        ids = [index for token in tokens if (index := self.codec.tokenizer.token_to_id(token)) is not None]
        sentences = self.codec.sentences(ids, caption)
        notes = [] if tokens[-1:] == [self.end_token] else [unfinished()]
        lost = [character for character in self.codec.unread(caption) if character not in "".join(sentences)]
        if shown := " ".join(filter(str.isprintable, lost)):
            notes.append(Message("The model cannot read these characters: %(characters)s", {"characters": shown}))
        return Rewrite(sentences, math.exp(min(0.0, result.scores[0])), notes=notes)


def load(folder: Path, model: dict[str, Any], options: Options, tagger: Tagger) -> PretrainedRewriter:
    codec = Codec(Tokenizer.from_file(str(folder / FINE_TUNED / "tokenizer.json")), model["unknown_id"])
    end_token = model["end_token"]
    return PretrainedRewriter(_translator(str(folder / CONVERTED), end_token), codec, tagger, end_token)


def _translator(path: str, end_token: str) -> ctranslate2.Translator:
    if ctranslate2.get_cuda_device_count():
        try:
            # Not float16, which T5's activations overflow.
            translator = ctranslate2.Translator(path, device="cuda", compute_type="float32")
            translator.translate_batch([[end_token]], max_decoding_length=1)
        except RuntimeError:
            pass  # CTranslate2 needs one release of cuBLAS, and PyTorch may have brought another.
        else:
            return translator
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    # A batch for each core is faster than all cores on one batch.
    return ctranslate2.Translator(path, inter_threads=min(cores, MAX_WORKERS), intra_threads=1)
