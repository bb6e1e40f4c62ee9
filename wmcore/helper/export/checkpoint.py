"""A model as its maker published it: a configuration, a tokenizer, and weights in safetensors files."""

import json
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401  Importing it teaches numpy bfloat16, in which most weights are published.
import numpy as np
from safetensors import SafetensorError, safe_open

from wmcore.arrays import Array
from wmcore.errors import WmlensError
from wmcore.helper.manifest import TOKENIZER

CONFIG, TOKENIZER_CONFIG = "config.json", "tokenizer_config.json"
WEIGHTS, WEIGHTS_INDEX = "model.safetensors", "model.safetensors.index.json"
"""A large model's weights are in several files, which the index names."""


class CannotExport(WmlensError):
    def __init__(self, name: str, reason: str, cure: str = "Choose another model.") -> None:
        super().__init__(f"{name} cannot be made into a helper: {reason}", cure)


class Checkpoint:
    """Weights are read one at a time, when asked for, so a large model is never in memory whole."""

    def __init__(self, name: str, folder: Path) -> None:
        self.name, self.folder = name, folder
        self.config = self._json(CONFIG)

    def weight_files(self) -> list[str]:
        if not (self.folder / WEIGHTS_INDEX).exists():
            return [WEIGHTS]
        return sorted({Path(file).name for file in self._json(WEIGHTS_INDEX).get("weight_map", {}).values()})

    def special_tokens(self) -> list[str]:
        config = self._json(TOKENIZER_CONFIG) if (self.folder / TOKENIZER_CONFIG).exists() else {}
        named = filter(None, (config.get(f"{role}_token") for role in ("bos", "eos", "pad", "unk")))
        return [token["content"] if isinstance(token, dict) else token for token in named]

    def tokenizer_file(self) -> Path:
        return self._file(TOKENIZER)

    def find(self, tensor: str) -> Array | None:
        """In float32. Some checkpoints put the name of the model's body before each tensor's, and some do not."""
        for file in self.weight_files():
            try:
                with safe_open(self._file(file), "numpy") as weights:
                    names = {tensor, f"model.{tensor}", f"transformer.{tensor}"}
                    for name in names.intersection(weights.keys()):
                        return np.asarray(weights.get_tensor(name), np.float32)
            except SafetensorError as error:
                raise CannotExport(self.name, f"{file} is damaged", "Download it again.") from error
        return None

    def __getitem__(self, tensor: str) -> Array:
        if (found := self.find(tensor)) is None:
            raise CannotExport(self.name, f"its weights lack {tensor}")
        return found

    def _file(self, name: str) -> Path:
        if not (self.folder / name).is_file():
            cure = (
                "Save the model and its tokenizer with transformers' `save_pretrained`, and give that folder."
            )
            raise CannotExport(self.name, f"it has no {name}", cure)
        return self.folder / name

    def _json(self, name: str) -> dict[str, Any]:
        try:
            return dict(json.loads(self._file(name).read_bytes()))
        except (ValueError, TypeError) as error:
            raise CannotExport(self.name, f"{name} is damaged", "Download it again.") from error
