"""The rules as a teacher: while descriptions are few, they describe more captions for a model to pre-train on."""

import random
from collections.abc import Sequence
from dataclasses import replace

from more_itertools import chunked

from annotator.text.progress import Progress
from rewriter.engine import english
from rewriter.engine.interface import Example
from rewriter.engine.rules import RuleRewriter

ENOUGH_PAIRS = 4500
CHUNK = 100


def taught_by_rules(
    undescribed: Sequence[Example],
    training: Sequence[Example],
    held_out: Sequence[Example],
    seed: int,
    progress: Progress,
) -> list[Example]:
    """Top the training data up to `ENOUGH_PAIRS`, from no video of the development split."""
    videos = {example.video for example in held_out} - {""}
    known = {example.caption for example in (*training, *held_out)}
    fresh = [example for example in undescribed if example.video not in videos and example.caption not in known]
    chosen = random.Random(seed).sample(fresh, max(0, min(len(fresh), ENOUGH_PAIRS - len(training))))
    if not chosen:
        return []
    if not english.is_available():
        progress.log("The English pipeline is not installed, so the undescribed captions were not used.")
        return []

    rules, taught = RuleRewriter(), []
    for chunk in chunked(chosen, CHUNK):
        progress.step(0, 1)
        rewrites = rules.rewrite([example.caption for example in chunk])
        taught += [
            replace(example, sentences=rewrite.sentences) for example, rewrite in zip(chunk, rewrites, strict=True)
        ]
    progress.log("The rules described %(count)s more captions for pre-training.", count=len(taught))
    return taught
