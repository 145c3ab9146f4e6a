"""What files hold, whatever their format. Times are seconds."""

import datetime
from dataclasses import dataclass, field, replace

from annotator.formats import limits
from annotator.formats.timecodes import FrameRate
from annotator.text.cleaning import Turn
from annotator.text.messages import Message
from annotator.text.readings import Readings


@dataclass(frozen=True, slots=True)
class Cue:
    """One timed piece of text.

    `text` is what was said: empty for a cue of sounds alone, with a line break only where the speaker changes.
    `raw` is the cue as the file has it. `continues` says that it ended in a continuation arrow or dash, and `closed`
    that it ended in a closing bracket or was sung. `speaker` and `narration` are of its first words, and `turns` has
    them for any later utterance. The speaker `?` is someone new and unnamed. `readings` are words as written, each
    with its kana.
    """

    start: float
    end: float
    text: str
    raw: str = ""
    speaker: str = ""
    continues: bool = False
    line: int | None = field(default=None, compare=False)
    narration: bool = False
    readings: Readings = ()
    closed: bool = False
    turns: tuple[Turn, ...] = ()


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
    """A caption and its action sentences. No sentences means "None"; `sentences=None` means not yet described.

    `links` has, for each sentence, the code-point ranges of the caption that it came from.
    """

    id: str
    caption: str
    sentences: tuple[str, ...] | None = None
    video: str | None = None
    start: float | None = None
    end: float | None = None
    action: str | None = None
    line: int | None = field(default=None, compare=False)
    links: list[list[list[int]]] | None = None


@dataclass(frozen=True, slots=True)
class MarkRow:
    """A verdict on the stretch of a programme between two times. `programme` is a file name or an archive id."""

    programme: str
    start: float
    end: float
    label: str
    key: str = ""
    category: str | None = None
    line: int | None = field(default=None, compare=False)
    timecodes: tuple[str, str] | None = field(default=None, compare=False)  # if both times were written so


@dataclass(frozen=True, slots=True)
class ManifestRow:
    """What an archive knows about a programme, found by its caption file's name or else by its archive id."""

    file: str = ""
    external_id: str = ""
    title: str = ""
    series: str = ""
    date: datetime.date | None = None
    rate: FrameRate | None = None
    start_timecode: str = ""
    media_url: str = ""
    line: int | None = field(default=None, compare=False)
    own_fields: tuple[tuple[str, str], ...] = ()  # the other columns' headings and cells
    media_file: str = ""  # one that comes with the manifest, or lies on the server


@dataclass(frozen=True, slots=True)
class ActionSpan:
    """A stretch of a video that shows a labelled action."""

    label: str
    start: float
    end: float


@dataclass
class Document:
    """Everything understood from one file, and `notes` on whatever was odd about it.

    `programmes` maps a name to cues in reading order. The name is empty where the file is itself the one programme.
    """

    name: str
    format: str = ""
    programmes: dict[str, list[Cue]] = field(default_factory=dict)
    # The same programme's speech in other languages, where the file is itself the one programme.
    translations: list[list[Cue]] = field(default_factory=list)
    segments: list[Segment] = field(default_factory=list)
    pairs: list[Pair] = field(default_factory=list)
    marks: list[MarkRow] = field(default_factory=list)
    manifest: list[ManifestRow] = field(default_factory=list)
    actions: dict[str, list[ActionSpan]] = field(default_factory=dict)
    timecode_rate: FrameRate | None = None  # what its times were counted at, if they were timecodes
    notes: list[Message] = field(default_factory=list)
    more_notes: int = 0

    def note(self, message: Message, line: int | None = None) -> None:
        if len(self.notes) < limits.NOTES:
            self.notes.append(replace(message, file=self.name, line=line))
        else:
            self.more_notes += 1
