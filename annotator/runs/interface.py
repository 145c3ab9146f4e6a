"""What a model app implements. It registers one instance from its `AppConfig.ready`.

Only `train`, `check_folder` and `suggest` run in workers. The rest also runs in the web process, so it must be quick
and must never import PyTorch.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, cast

from django import forms
from django.conf import settings
from django.template.defaultfilters import yesno
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from annotator.corpus.models import Category, Cue, Track
from annotator.pages.panels import Panel
from annotator.projects.models import Project, Task
from annotator.runs.models import Run, Suggestion
from annotator.text.messages import Message
from annotator.text.progress import Progress


class ModelNameField(forms.ChoiceField):
    """One of the pretrained models that a setting lists. The first is the default."""

    def __init__(self, setting: str, **kwargs: Any) -> None:
        super().__init__(
            choices=lambda: [(name, name) for name in getattr(settings, setting)],
            initial=lambda: getattr(settings, setting)[0],
            **kwargs,
        )


class OptionsForm(forms.Form):
    """The training form. A subclass adds `preset` and the model's options, each with an `initial` value.

    Cleaned values must be JSON. Fields that `main` does not name are folded away under "More options".
    """

    main: tuple[str, ...] = ("preset",)

    seed = forms.IntegerField(label=_("Seed"), initial=0, min_value=0, max_value=2**31 - 1)

    def __init__(self, project: Project, *args: Any, **kwargs: Any) -> None:
        self.project = project
        super().__init__(*args, **kwargs)

    def summary(self, options: Mapping[str, Any]) -> list[tuple[StrOrPromise, str]]:
        """A run's options under this form's labels, without those that were left empty."""
        return [
            (self[name].label, ", ".join(map(str, value)) if isinstance(value, list) else _plain(value))
            for name in (*self.main, *(name for name in self.fields if name not in self.main))
            if (value := options.get(name)) not in (None, "", [])
        ]


def _plain(value: object) -> str:
    return str(yesno(value) if isinstance(value, bool) else value)


class Trained(NamedTuple):
    """Becomes `Run.data` and `Run.scores`. Both travel with a downloaded run."""

    data: dict[str, Any]
    scores: dict[str, Any]


class Contest(NamedTuple):
    """A run's figure, and that of the run in use, on data that neither learnt from. Higher is better."""

    measure: str
    own: float
    rivals: float


class ModelApp(ABC):
    task: Task
    options_form: type[OptionsForm]
    tracks_a_task = 1
    flags: Mapping[str, StrOrPromise] = {}

    @abstractmethod
    def check_ready(self, project: Project, category: Category | None, options: dict[str, Any]) -> None:
        """Raise an `InputError` that says how many more labels are needed, or what else is missing."""

    @abstractmethod
    def train(self, run: Run, folder: Path, checkpoints: Path, progress: Progress) -> Trained:
        """Write the model into the empty `folder`. `checkpoints` outlives a killed worker."""

    @abstractmethod
    def check_folder(self, folder: Path) -> None:
        """Raise an `InputError` unless this uploaded model is whole and of a known format."""

    @abstractmethod
    def suggest(self, run: Run, tracks: Sequence[Track], progress: Progress) -> Iterable[Suggestion]:
        """Unsaved suggestions. The model is in `annotator.runs.archives.folder_of(run)`."""

    @abstractmethod
    def explain(self, suggestion: Suggestion) -> Panel:
        """The evidence, as an editor sees it."""

    @abstractmethod
    def headline(self, run: Run) -> Sequence[tuple[StrOrPromise, str]]:
        """One to three named figures of a ready run, for lists."""

    @abstractmethod
    def describe(self, run: Run) -> Panel:
        """The body of a ready run's page."""

    @abstractmethod
    def compare(self, runs: Sequence[Run]) -> Panel:
        """Two or more ready runs of one category on the same test data."""

    @abstractmethod
    def contest(self, run: Run, rival: Run, progress: Progress) -> Contest | None:
        """None if there is no such data."""

    @abstractmethod
    def without_captions(self, run: Run) -> Mapping[str, bytes]:
        """What takes the place of those files of its folder that quote captions."""

    def offer(self, project: Project) -> Panel | None:
        """Shown beside the training form: what there is to train on, and other ways to start."""
        return None

    def first_run(self, project: Project) -> Panel | None:
        """Shown where people look for suggestions, while there is a way to get some with no labels."""
        return None


class Candidate(NamedTuple):
    """Sentences `first` to `last`, inclusive, of those that were given, and a key term in them."""

    first: int
    last: int
    key: str


class Guess(NamedTuple):
    probability: float
    informativeness: float  # the highest is the best to label next


class SegmentModelApp(ModelApp):
    task = Task.SEGMENTS

    @abstractmethod
    def key_terms(self, category: Category, sentences: Sequence[str]) -> list[list[str]]:
        """For each sentence, the terms in it that could be a key, the likeliest first."""

    @abstractmethod
    def candidates(self, category: Category, sentences: Sequence[str]) -> list[Candidate]:
        """Passages of one track that are worth a verdict, without overlaps. Needs no run."""

    @abstractmethod
    def guess(self, run: Run, segments: Sequence[tuple[Sequence[str], str]]) -> list[Guess]:
        """Score (sentences, key) pairs."""


class DescriptionModelApp(ModelApp):
    task = Task.DESCRIPTIONS

    @abstractmethod
    def draft(self, cue: Cue) -> list[str] | None:
        """The current rewriter's sentences, or `None` when it has none to give."""

    @abstractmethod
    def word_links(self, caption: str, sentence: str) -> list[tuple[int, int]]:
        """The code-point ranges of the caption that the sentence came from."""

    @abstractmethod
    def hints(self, sentence: str) -> list[Message]:
        """What seems to go against the guidelines."""

    @abstractmethod
    def ae(self, references: Sequence[str], candidates: Sequence[str]) -> float:
        """AE between two descriptions of one caption."""


_APPS: dict[str, ModelApp] = {}


def register(app: ModelApp) -> None:
    _APPS[app.task] = app


def model_app(task: str) -> ModelApp:
    return _APPS[task]


def segment_app() -> SegmentModelApp:
    return cast(SegmentModelApp, _APPS[Task.SEGMENTS])


def description_app() -> DescriptionModelApp:
    return cast(DescriptionModelApp, _APPS[Task.DESCRIPTIONS])
