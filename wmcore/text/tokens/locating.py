"""From a tokenizer as a user names it, to a name on the hub or an absolute path."""

# os.path never raises for a name that no file can have, and it keeps links: a file in the hub's cache is a link,
# and the model's config.json lies beside the link.
# ruff: noqa: PTH100, PTH110, PTH111

import os
from pathlib import Path

from wmcore.text.tokens import ollama
from wmcore.text.tokens.tokenizers import HUB_NAME, is_at_hand

_FILE_ENDINGS = (".json", ".gguf", ".model", ".tiktoken")


def locate_tokenizer(name: str, folder: Path | None) -> str:
    """Relative paths start at `folder`. A file comes first, then a model of Ollama's, and then the hub."""
    path = _path(name, folder)
    if os.path.exists(path) or not _is_model_name(name):
        return path or name
    if ollama.NAME.fullmatch(name):
        return str(ollama.locate(name))
    return name if "/" in name or is_at_hand(name) else str(ollama.in_folder(name) or name)


def is_reachable(name: str, folder: Path | None) -> bool:
    """False for a path that this machine does not have, as in a file that was written on another."""
    return _is_model_name(name) or os.path.exists(_path(name, folder))


def _is_model_name(name: str) -> bool:
    return bool(HUB_NAME.fullmatch(name) or ollama.NAME.fullmatch(name)) and not name.endswith(_FILE_ENDINGS)


def _path(name: str, folder: Path | None) -> str:
    path = Path(folder or "", os.path.expanduser(name))
    return os.path.abspath(path) if name and (folder or path.is_absolute()) else ""
