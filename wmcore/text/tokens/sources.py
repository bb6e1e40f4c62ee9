"""From whatever file or folder a tokenizer was given as, to a tokenizer.json and the width of the model's logits."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from wmcore.text.tokens import cache

if TYPE_CHECKING:
    from tokenizers import Tokenizer

TOKENIZER, CONFIG = "tokenizer.json", "config.json"
IN_A_FOLDER = (
    TOKENIZER,
    "vocab.json",
    "tekken.json",
    "tokenizer.model",
    "spiece.model",
    "*.tiktoken",
    "*.gguf",
)
"""The best first."""
MAX_BYTES = 128_000_000

_NO_TOKENIZER = re.compile(r"mmproj|-(?!00001)\d{5}-of-")
"""A model's part for pictures, and the later parts of a GGUF file that is split."""
_TIKTOKEN = re.compile(rb"[A-Za-z0-9+/=]+ \d+\r?\n")
_TEKKEN = re.compile(rb'\s*{\s*"config"\s*:')


@dataclass(frozen=True)
class Source:
    tokenizer_json: Path
    width: int | None


def file_in(folder: Path) -> Path | None:
    """None also if there are several of the best kind, since they may be different models'."""
    for pattern in IN_A_FOLDER:
        if files := [file for file in folder.glob(pattern) if not _NO_TOKENIZER.search(file.name)]:
            return files[0] if len(files) == 1 else None
    return None


def source_at(path: Path) -> Source:
    """A file of another kind is converted once. Raises whatever its reader does."""
    file = file_in(path) if path.is_dir() else path
    if file is None:
        raise ValueError("the folder holds no tokenizer, or several")
    beside = model_width(file.with_name(CONFIG))
    if not (reader := _reader_for(file)):
        return Source(file, beside)

    def read() -> "tuple[Tokenizer, int | None]":
        from wmcore.text.tokens import converting

        return getattr(converting, reader)(file)  # type: ignore[no-any-return]

    folder = converted(cache.identity(file), read)
    return Source(folder / TOKENIZER, model_width(folder / CONFIG) or beside)


def _reader_for(file: Path) -> str | None:
    """By the file's first bytes, since SentencePiece's and tiktoken's are both called tokenizer.model."""
    with file.open("rb") as content:
        head = content.read(256)
    if head.startswith(b"GGUF"):
        return "from_gguf"
    if file.stat().st_size > MAX_BYTES:
        raise ValueError(f"it is larger than {MAX_BYTES // 10**6} MB")
    if head.startswith(b"version https://git-lfs"):
        raise ValueError("it is only Git LFS's pointer to the file")
    if file.name == "vocab.json":
        return "from_vocabulary_and_merges"
    if _TEKKEN.match(head) or file.name == "tekken.json":
        return "from_tekken"
    if head.removeprefix(b"\xef\xbb\xbf").lstrip().startswith(b"{"):
        return None
    if _TIKTOKEN.match(head):
        return "from_tiktoken"
    if head[:1] == head[2:3] == b"\n":
        return "from_sentencepiece"
    raise ValueError("it is no kind of tokenizer file that is known here")


def converted(identity: bytes, read: "Callable[[], tuple[Tokenizer, int | None]]") -> Path:
    """A folder with the tokenizer.json that `read` makes."""
    if not (folder := cache.derived("converted", identity)).is_dir():
        tokenizer, width = read()
        with cache.drafting(folder) as draft:
            tokenizer.save(str(draft / TOKENIZER), pretty=False)
            (draft / CONFIG).write_bytes(config_for(width))
    return folder


def config_for(width: int | None) -> bytes:
    return json.dumps({"vocab_size": width}).encode()


def model_width(config_file: Path) -> int | None:
    """None also for a file of this name that is not a model's."""
    try:
        config = json.loads(config_file.read_bytes())
        width = (config.get("text_config") or {}).get("vocab_size") or config.get("vocab_size")
    except (OSError, ValueError, AttributeError):
        return None
    return width if isinstance(width, int) else None
