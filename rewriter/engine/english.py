"""The one spaCy pipeline that the rules, flags, hints and aligners share. It loads on first use."""

import os
import sys
import threading
from collections.abc import Iterable, Iterator
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

from annotator.text.messages import InputError

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

DEFAULT_PIPELINE = "en_core_web_sm"

# The web server's threads may all ask at once, and would each load a copy.
_loading = threading.RLock()


def pipeline_name() -> str:
    """The package or folder in use. Read here and not in the settings, because the engine runs without Django."""
    return os.environ.get("TOGAKI_ENGLISH_PIPELINE", "").strip() or DEFAULT_PIPELINE


def is_available() -> bool:
    """Whether the pipeline is installed, found out without importing spaCy."""
    name = pipeline_name()
    return (Path(name) / "config.cfg").is_file() or (name.isidentifier() and find_spec(name) is not None)


def require() -> None:
    """Raise an `InputError` that says how to get the pipeline, unless it is installed."""
    if not is_available():
        raise _missing(pipeline_name())


def pipeline() -> "Language":
    require()
    with _loading:
        return _load(pipeline_name())


@cache
def dictionary() -> ModuleType:
    """LemmInflect, whose tables of word forms need no pipeline."""
    _spacy()
    return import_module("lemminflect")


def parse(texts: Iterable[str], *, entities: bool = False) -> Iterator["Doc"]:
    """Tag, lemmatise and parse each text. Finding named entities nearly doubles the time, so it is optional."""
    return pipeline().pipe(texts, batch_size=64, disable=[] if entities else ["ner"])


def _spacy() -> ModuleType:
    """Import spaCy without PyTorch, which it would load if it could: 1.6 s and 180 MB in every web process.

    No other thread can meet the hidden module: the web process never imports it, and a worker does one job at a time.
    """
    with _loading:
        if "torch" in sys.modules or "spacy" in sys.modules or "trf" in pipeline_name():
            return import_module("spacy")
        sys.modules["torch"] = None  # type: ignore[assignment]
        try:
            return import_module("spacy")
        finally:
            del sys.modules["torch"]


@cache
def _load(name: str) -> "Language":
    try:
        return _spacy().load(name)
    except (OSError, AttributeError) as error:
        raise _missing(name) from error


def _missing(name: str) -> InputError:
    return InputError(
        "The English pipeline %(name)s is not installed. The rules, drafts, hints, flags and Sultan's aligner need it. "
        "Run “python -m spacy download en_core_web_sm”, or set TOGAKI_ENGLISH_PIPELINE to a spaCy package or folder.",
        name=name,
    )
