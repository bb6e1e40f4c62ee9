"""Finds the tokenizer of a model that Ollama has: in Ollama's folder, or else by asking its server."""

import json
import os
import re
from pathlib import Path
from typing import Any

from wmcore.errors import WmlensError
from wmcore.text.tokens import sources

NAME = re.compile(r"ollama:(//)?[\w./:-]+|[\w.-]{2,}(/[\w.-]+)*:[\w.-]+", re.ASCII)
"""Either `ollama:NAME`, or a name with its tag, which no name on the hub has."""

_SYSTEM_FOLDERS = (
    "/usr/share/ollama/.ollama/models",
    "/var/lib/ollama/.ollama/models",
    "/var/lib/ollama/models",
)
_DEFAULT_PLACE = ("registry.ollama.ai", "library")
_WEIGHTS = "application/vnd.ollama.image.model"


def locate(name: str) -> Path:
    """A file or folder that `sources.source_at` can read."""
    model = name.removeprefix("ollama:").removeprefix("//")
    return in_folder(model) or _from_server(model)


def in_folder(model: str) -> Path | None:
    """The model's GGUF file."""
    name, _, tag = model.partition(":")
    parts = name.split("/")
    wanted = [part.lower() for part in (*_DEFAULT_PLACE[: max(0, 3 - len(parts))], *parts, tag or "latest")]
    chosen = os.environ.get("OLLAMA_MODELS")
    for folder in [Path(chosen)] if chosen else [Path.home() / ".ollama/models", *map(Path, _SYSTEM_FOLDERS)]:
        try:
            for manifest in folder.glob("manifests/*/*/*/*"):
                if [part.lower() for part in manifest.parts[-4:]] == wanted:
                    layers = json.loads(manifest.read_bytes())["layers"]
                    digest: str = next(layer["digest"] for layer in layers if layer["mediaType"] == _WEIGHTS)
                    if os.access(blob := folder / "blobs" / digest.replace(":", "-"), os.R_OK):
                        return blob.absolute()
        except (OSError, ValueError, LookupError, TypeError, StopIteration):
            continue  # The folder is another account's, or the model is not kept as GGUF.
    return None


def _address() -> str:
    """OLLAMA_HOST, read as Ollama's own command reads it."""
    scheme, _, host = os.environ.get("OLLAMA_HOST", "").strip().rstrip("/").rpartition("://")
    host = re.sub(r"^(0\.0\.0\.0)?(?=:\d+$|$)", "127.0.0.1", host)
    return f"{scheme or 'http'}://{host}{'' if scheme or re.search(r':[0-9]+$', host) else ':11434'}"


def _from_server(model: str) -> Path:
    from urllib import error, request

    from wmcore.text.tokens import gguf_files

    address, question = _address(), json.dumps({"model": model, "verbose": True}).encode()
    asking = request.Request(f"{address}/api/show", question, {"Content-Type": "application/json"})
    try:
        with request.build_opener(request.ProxyHandler({})).open(asking, timeout=120) as answer:
            content = answer.read(sources.MAX_BYTES)
    except error.HTTPError as refusal:
        cause = f"has no model {model!r}" if refusal.code == 404 else f"answered {refusal.code}"
        raise WmlensError(f"Ollama at {address} {cause}", "`ollama list` shows its models.") from None
    except (OSError, ValueError):
        cure = "Start Ollama, or set OLLAMA_HOST to its address, or OLLAMA_MODELS to its folder."
        raise WmlensError(
            f"{model!r} is not in Ollama's folder, and {address} does not answer", cure
        ) from None
    try:
        header: dict[str, Any] = json.loads(content)["model_info"]
        return sources.converted(content, lambda: gguf_files.tokenizer_of(header))
    except Exception as problem:  # The tokenizers library raises nothing narrower.
        cure = "Give the model's name on the Hugging Face Hub instead."
        raise WmlensError(
            f"the tokenizer of Ollama's {model!r} cannot be read ({problem})", cure
        ) from problem
