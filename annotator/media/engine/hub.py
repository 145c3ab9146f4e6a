"""Finding a pretrained model's folder."""

from pathlib import Path

from annotator.text.messages import InputError

# Repositories also hold the same weights as pickles, and for other frameworks in folders of their own.
_WANTED = ["*.json", "*.safetensors", "*.txt", "*.model", "model.bin"]


def is_here(name: str) -> bool:
    from huggingface_hub import try_to_load_from_cache

    weights = ("model.safetensors", "model.safetensors.index.json", "model.bin")
    return Path(name).is_dir() or any(isinstance(try_to_load_from_cache(name, file), str) for file in weights)


def fetch(name: str, cache: Path | None = None) -> Path:
    """`name` is a folder or a hub id. With no `cache`, a model that is here is not asked for again."""
    from huggingface_hub import snapshot_download, try_to_load_from_cache

    if Path(name).is_dir():
        return Path(name)
    try:
        if not cache and is_here(name):
            return Path(str(try_to_load_from_cache(name, "config.json"))).parent
        return Path(snapshot_download(name, cache_dir=cache, allow_patterns=_WANTED, ignore_patterns=["*/*"]))
    except (OSError, ValueError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise InputError(
            "Could not download %(name)s: %(cause)s On a closed network, bring it with `togaki fetch-models`.",
            name=name,
            cause=cause,
        ) from None
