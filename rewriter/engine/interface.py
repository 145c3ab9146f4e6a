"""What every rewriter takes and gives. Imports no PyTorch, so the web process may use it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

from annotator.text.messages import InputError, Message
from annotator.text.progress import SILENT, Progress

PRESETS = ("best", "pointer-generator")
TAGS = ("none", "true", "random")
# How the pointer-generator differs from the published one. `docs/rewriter.md` says what each is.
DEPARTURES = ("reading", "depth", "edits", "spelling", "variations", "averaging")
MAX_EPOCHS = 1000
MAX_SEED = 2**32 - 1


@dataclass(frozen=True)
class Example:
    """A caption and its description. No sentences means "None". Examples of one `video` stay on one side of a split."""

    caption: str
    sentences: Sequence[str]
    video: str = ""
    action: str = ""


@dataclass(frozen=True)
class WordSource:
    """Where one word of a rewrite came from. Spans count code points, and their ends are exclusive."""

    sentence: int
    span: tuple[int, int]
    caption_span: tuple[int, int] | None
    """None for a word that the model wrote from its vocabulary."""
    weight: float = 1.0
    """The share of the word's probability that came from copying."""


@dataclass(frozen=True)
class Rewrite:
    """One caption's description. No sentences means "None"."""

    sentences: list[str]
    confidence: float
    """From 0 to 1. It ranks one rewriter's errors, and is not comparable between rewriters."""
    sources: list[WordSource] | None = None
    """Copy attention, from a rewriter that has it."""
    notes: list[Message] = field(default_factory=list)
    """What a reader must know: the caption was empty, was not English, or was rewritten in parts."""
    by_rules: bool = False
    """`best` was unsure, and took the rules' rewrite in place of its own."""


class Rewriter(Protocol):
    def rewrite(
        self, captions: Sequence[str], actions: Sequence[str] | None = None, progress: Progress = SILENT
    ) -> list[Rewrite]:
        """Give one rewrite for each caption, in order, whatever it holds. `actions` are the videos' action labels."""


@dataclass(frozen=True)
class Options:
    """How to train. `dataclasses.asdict` makes it JSON."""

    preset: str = "best"
    tags: str = "none"
    epochs: int | None = None
    """The most passes over the descriptions. None suits the number to the preset and the data."""
    seed: int = 0
    base_model: str = "google-t5/t5-small"
    """For `best`: a hub id or a folder."""
    coverage: bool = False
    """For the pointer-generator."""
    beam_size: int = 4
    """For the pointer-generator. 1 is greedy search."""
    ask_rules: bool = True
    """For `best`: take the rules' rewrite where they are more confident."""
    without: Sequence[str] = ()
    """For the pointer-generator: the `DEPARTURES` to leave out. Without them all, it is the published model."""

    def __post_init__(self) -> None:
        if not set(self.without) <= set(DEPARTURES):
            raise InputError("%(name)s must be one of: %(choices)s.", name="without", choices=", ".join(DEPARTURES))
        for name, choices in (("preset", PRESETS), ("tags", TAGS)):
            if getattr(self, name) not in choices:
                raise InputError("%(name)s must be one of: %(choices)s.", name=name, choices=", ".join(choices))
        for name, low, high in (("epochs", 1, MAX_EPOCHS), ("seed", 0, MAX_SEED), ("beam_size", 1, 16)):
            value = getattr(self, name)
            if value is not None and not low <= value <= high:
                raise InputError("%(name)s must be from %(low)s to %(high)s.", name=name, low=low, high=high)
