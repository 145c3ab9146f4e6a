"""The development split, which never parts a video."""

import random
from collections import defaultdict
from collections.abc import Sequence

from annotator.text.messages import InputError
from rewriter.engine.interface import Example

MIN_EXAMPLES = 20
DEVELOPMENT_SHARE = 0.1
MAX_DEVELOPMENT = 400


def development_indices(examples: Sequence[Example], seed: int) -> list[int]:
    """Choose the examples that `fit` holds out: whole videos, about a tenth of the examples and at most about 400."""
    if len(examples) < MIN_EXAMPLES:
        raise InputError(
            "Training needs at least %(needed)s described captions. Describe %(missing)s more.",
            needed=MIN_EXAMPLES,
            missing=MIN_EXAMPLES - len(examples),
        )
    by_video = defaultdict(list)
    for index, example in enumerate(examples):
        by_video[example.video or example.caption].append(index)
    if len(by_video) < 2:
        raise InputError("Training needs captions from at least two videos. Describe captions from one more.")

    videos = list(by_video.values())
    random.Random(seed).shuffle(videos)
    wanted = min(DEVELOPMENT_SHARE * len(examples), MAX_DEVELOPMENT)
    chosen: list[int] = []
    for video in videos:
        # A long video would take much of the training data with it.
        if len(chosen) < wanted and len(chosen) + len(video) <= 1.5 * wanted:
            chosen += video
    shortest = min(videos, key=len)
    return sorted(chosen or shortest)
