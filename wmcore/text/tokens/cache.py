"""The folders in which downloaded tokenizers, and what is made from them, are kept."""

import hashlib
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from wmcore.home import cache_dir


def downloaded(name: str) -> Path:
    return cache_dir() / "tokenizers" / name.replace("/", "--")


def derived(kind: str, source: bytes) -> Path:
    """For what can be made again from its source. The folder may not exist yet."""
    return cache_dir() / "tokenizers" / f".{kind}" / hashlib.sha256(source).hexdigest()[:24]


def identity(path: Path) -> bytes:
    """Changes when the file does, and needs no reading of it."""
    status = path.stat()
    return repr((str(path.resolve()), status.st_size, status.st_mtime_ns)).encode(errors="replace")


@contextmanager
def drafting(target: Path) -> Iterator[Path]:
    """An empty folder that becomes `target` if the block ends well."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".") as scratch:
        draft = Path(scratch, "draft")
        draft.mkdir()
        yield draft
        try:
            draft.rename(target)
        except OSError:
            if not target.is_dir():  # Otherwise another process got there first.
                raise
