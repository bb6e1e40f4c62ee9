"""What an exported helper's folder holds, and the record of it that lies there too."""

import hashlib
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field, ValidationError

from wmcore.errors import WmlensError

DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
DEFAULT_DOWNLOAD_BYTES = 271_000_000
FORMAT = 2
"""The graph of format 2 gives logits. That of format 1, which is still read, gave only a summary of them."""
BLOCK = 256
"""The most tokens that the graph reads at once."""
MANIFEST, GRAPH, WEIGHTS, TOKENIZER = "helper.json", "graph.onnx", "weights.bin", "tokenizer.json"
CONTENTS = (GRAPH, WEIGHTS, TOKENIZER)
ATTACHMENT = "attachment.json"


class Agreement(BaseModel):
    """Between the export and the original, on a text that the quantiser never saw. Errors are means, in nats."""

    log_probability_error: float
    entropy_error: float
    correlation: float


class Probe(BaseModel):
    """The original's answer to one question, against which any machine can try the export."""

    ids: Annotated[list[int], Field(min_length=2, max_length=BLOCK)]
    log_probabilities: list[float]
    entropies: list[float]


class _Versioned(BaseModel):
    format: int


class Manifest(_Versioned):
    model: str
    start_token: int
    sha256: dict[str, str]
    agreement: Agreement
    probe: Probe


class Attachment(BaseModel):
    """Lies beside a helper that serves one key."""

    key: str
    is_writer: bool
    """Whether the helper is the very model that writes with the key, and not a relative of it."""


class DamagedHelper(WmlensError):
    def __init__(self, folder: Path, reason: str) -> None:
        super().__init__(
            f"the helper in {folder} is damaged ({reason})",
            "Install it again with `wmlens helper install`, and the options that it was installed with. "
            "Until then, `wmlens check --no-helper` works without it.",
        )

    def __reduce__(self) -> tuple[type[WmlensError], tuple[str, str]]:
        return WmlensError, (self.cause, self.cure)


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def read_manifest(folder: Path) -> Manifest:
    try:
        content = (folder / MANIFEST).read_bytes()
        version = _Versioned.model_validate_json(content).format
        if not 1 <= version <= FORMAT:
            raise WmlensError(
                f"the helper in {folder} has format {version}, and this release reads formats up to {FORMAT}",
                "Upgrade wmlens, or install the helper again with this release.",
            )
        return Manifest.model_validate_json(content)
    except (OSError, ValidationError) as error:
        raise DamagedHelper(folder, f"{MANIFEST} cannot be read") from error


def read_attachment(folder: Path) -> Attachment | None:
    try:
        return Attachment.model_validate_json((folder / ATTACHMENT).read_bytes())
    except FileNotFoundError:
        return None
    except (OSError, ValidationError) as error:
        raise DamagedHelper(folder, f"{ATTACHMENT} cannot be read") from error


def check_files(folder: Path, manifest: Manifest) -> None:
    for name in CONTENTS:
        if not (folder / name).is_file():
            raise DamagedHelper(folder, f"{name} is missing")
        if digest(folder / name) != manifest.sha256.get(name):
            raise DamagedHelper(folder, f"{name} is not as it was exported")
