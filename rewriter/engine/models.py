"""Fit a rewriter into a folder, and load one. PyTorch is imported only when one of these is called."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from annotator.text.progress import SILENT, Progress
from rewriter.engine.interface import Example, Options, Rewriter


def fit(
    examples: Sequence[Example],
    folder: Path,
    options: Options,
    progress: Progress = SILENT,
    *,
    pretraining: Sequence[Example] = (),
    checkpoints: Path | None = None,
) -> dict[str, Any]:
    """Train a rewriter, write it to `folder` and return a summary that JSON can hold."""
    raise NotImplementedError


def load(folder: Path) -> Rewriter:
    """Load what `fit` wrote."""
    raise NotImplementedError
