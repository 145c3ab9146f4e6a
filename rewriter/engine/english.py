"""The one spaCy pipeline that the rules, flags, hints and aligners share. It loads on first use."""

import os
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from annotator.text.messages import InputError

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

DEFAULT_PIPELINE = "en_core_web_sm"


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
    return _load(pipeline_name())


def parse(texts: Iterable[str], *, entities: bool = False) -> Iterator["Doc"]:
    """Tag, lemmatise and parse each text. Finding named entities nearly doubles the time, so it is optional."""
    return pipeline().pipe(texts, batch_size=64, disable=[] if entities else ["ner"])


@cache
def _load(name: str) -> "Language":
    import spacy

    try:
        return spacy.load(name)
    except (OSError, AttributeError) as error:
        raise _missing(name) from error


def _missing(name: str) -> InputError:
    return InputError(
        "The English pipeline %(name)s is not installed. The rules, drafts, hints, flags and Sultan's aligner need it. "
        "Run “python -m spacy download en_core_web_sm”, or set TOGAKI_ENGLISH_PIPELINE to a spaCy package or folder.",
        name=name,
    )
