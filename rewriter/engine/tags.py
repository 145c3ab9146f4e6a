"""The paper's tags: a video's action label, or a wrong one, put before the caption."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace

from annotator.text.messages import InputError
from rewriter.engine.interface import Example, Options


@dataclass(frozen=True)
class Tagger:
    mode: str
    labels: list[str]
    seed: int

    @classmethod
    def for_examples(cls, examples: Sequence[Example], options: Options) -> "Tagger":
        labels = [] if options.tags == "none" else sorted({_plain(example.action) for example in examples} - {""})
        if options.tags == "true" and not labels:
            raise InputError("Tags need action labels, and no caption has one. Add labels, or train without tags.")
        if options.tags == "random" and len(labels) < 2:
            raise InputError(
                "Random tags need at least two different action labels. Add labels, or train without tags."
            )
        return cls(options.tags, labels, options.seed)

    def tag(self, caption: str, action: str) -> str:
        """The tag, or "" for none. A random one depends on the caption, not on its place in a batch."""
        if self.mode == "random":
            others = [label for label in self.labels if label != _plain(action)]
            return random.Random(f"{self.seed} {caption.strip()!a}").choice(others)
        return _plain(action) if _plain(action) in self.labels else ""

    def tagged(self, example: Example) -> Example:
        return replace(example, action=self.tag(example.caption, example.action))


def _plain(action: str) -> str:
    return " ".join(action.lower().split())
