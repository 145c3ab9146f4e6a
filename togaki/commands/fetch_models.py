"""`togaki fetch-models`: fills a folder that can be carried into a closed network."""

import shutil
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from huggingface_hub import snapshot_download

from annotator.text.messages import InputError
from rewriter.engine import english
from togaki.pretrained import HUB_MODELS

# Repositories also hold the same weights as pickles, and for other frameworks in folders of their own.
WANTED = ["*.json", "*.safetensors", "*.txt", "*.model"]


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, help="set TOGAKI_MODELS to it on the closed network")
    parser.add_argument("models", nargs="*", default=list(HUB_MODELS), help="hub ids, in place of the default ones")
    parser.set_defaults(run=run)


def run(arguments: Namespace) -> Iterator[dict[str, Any]]:
    for name in arguments.models:
        try:
            path = snapshot_download(
                name, cache_dir=arguments.folder / "hub", allow_patterns=WANTED, ignore_patterns=["*/*"]
            )
        except (OSError, ValueError) as error:
            cause = str(error).strip().partition("\n")[0]
            raise InputError("Could not download %(name)s: %(cause)s", name=name, cause=cause) from None
        yield {"model": name, "folder": path}
    target = shutil.copytree(english.pipeline().path, arguments.folder / "english", dirs_exist_ok=True)
    yield {"model": english.pipeline_name(), "folder": str(target)}
