"""`togaki fetch-models`: fills a folder that can be carried into a closed network."""

import shutil
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from annotator.media.engine.hub import fetch
from rewriter.engine import english
from togaki.pretrained import configured_models


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, help="set TOGAKI_MODELS to it on the closed network")
    parser.add_argument("models", nargs="*", help="hub ids, in place of the configured ones")
    parser.set_defaults(run=run)


def run(arguments: Namespace) -> Iterator[dict[str, Any]]:
    for name in arguments.models or configured_models():
        yield {"model": name, "folder": str(fetch(name, arguments.folder / "hub"))}
    target = shutil.copytree(english.pipeline().path, arguments.folder / "english", dirs_exist_ok=True)
    yield {"model": english.pipeline_name(), "folder": str(target)}
