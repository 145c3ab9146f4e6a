"""What files hold, whatever their format. Times are seconds."""

from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Cue:
    """One timed piece of text.

    `text` is what was said: empty for a cue of sounds alone, with a line break only where the speaker changes.
    `raw` is the cue as the file has it. `continues` says that it ended in a continuation arrow.
    """

    start: float
    end: float
    text: str
    raw: str = ""
    speaker: str = ""
    continues: bool = False
    line: int | None = field(default=None, compare=False)


@dataclass(frozen=True, slots=True)
class Segment:
    """A run of sentences about a key term. `label` is positive, negative, unsure, or None where it has none."""

    id: str
    sentences: tuple[str, ...]
    key: str = ""
    label: str | None = None
    programme: str | None = None
    category: str | None = None
    start: float | None = None
    end: float | None = None
    line: int | None = field(default=None, compare=False)


@dataclass(frozen=True, slots=True)
class Pair:
    """A caption and its action sentences. No sentences means "None"; `sentences=None` means not yet described."""

    id: str
    caption: str
    sentences: tuple[str, ...] | None = None
    video: str | None = None
    start: float | None = None
    end: float | None = None
    action: str | None = None
    line: int | None = field(default=None, compare=False)
