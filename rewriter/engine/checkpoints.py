"""A training's latest state, as one safetensors file that is replaced in one move."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file


@dataclass(frozen=True)
class Checkpoints:
    folder: Path
    fingerprint: str
    """Of the data and the options. Another training's checkpoint is ignored."""

    @property
    def path(self) -> Path:
        return self.folder / "checkpoint.safetensors"

    @property
    def _draft(self) -> Path:
        return self.folder / "checkpoint.part"

    def save(self, tensors: Mapping[str, Sequence[torch.Tensor]], history: dict[str, Any]) -> None:
        flat = {
            f"{name}.{index:05}": tensor.detach().cpu().contiguous()
            for name, group in tensors.items()
            for index, tensor in enumerate(group)
        }
        self.folder.mkdir(parents=True, exist_ok=True)
        save_file(flat, self._draft, {"fingerprint": self.fingerprint, "history": json.dumps(history)})
        self._draft.replace(self.path)

    def load(self) -> tuple[dict[str, list[torch.Tensor]], dict[str, Any]] | None:
        try:
            with safe_open(self.path, "pt") as file:
                metadata = file.metadata() or {}
                if metadata.get("fingerprint") != self.fingerprint:
                    return None
                tensors = defaultdict(list)
                for key in sorted(file.keys()):
                    tensors[key.partition(".")[0]].append(file.get_tensor(key).clone())
        except (FileNotFoundError, SafetensorError):
            return None
        return dict(tensors), json.loads(metadata["history"])

    def remove(self) -> None:
        self.path.unlink(missing_ok=True)
        self._draft.unlink(missing_ok=True)
