"""The files of a folder, without what operating systems and editors leave lying there."""

import os
from collections.abc import Iterator
from pathlib import Path

from wmcore.errors import WmlensError
from wmcore.report import Failure
from wmcore.text.files.failures import empty, failure_of
from wmcore.text.files.kinds import DOCUMENT_SUFFIXES, refuse_by_suffix, suffix_of
from wmcore.text.files.sidecars import is_sidecar
from wmcore.text.limits import MAX_FILE_BYTES

_LITTER = {"__macosx", "__pycache__", "thumbs.db", "desktop.ini", "icon\r", "$recycle.bin"}


def is_litter(name: str) -> bool:
    if name.lower() in _LITTER or name.startswith(("._", "~$")) or is_sidecar(name):
        return True
    return name.startswith(".") and suffix_of(name) not in DOCUMENT_SUFFIXES


def is_bundle(name: str) -> bool:
    """Whether a folder of this name is one document to the person who made it."""
    return suffix_of(name) in (".pages", ".numbers")


def walk(path: Path) -> Iterator[Path | Failure]:
    """The path itself if it is no folder. Links are followed, and each folder is entered once."""
    return _walk(path, set()) if os.path.isdir(path) else iter([path])  # noqa: PTH112 - never raises


def _walk(path: Path, entered: set[Path]) -> Iterator[Path | Failure]:
    try:
        if path.is_dir():
            for child in _children(path, entered):
                yield from _walk(child, entered)
        elif path.is_file():
            yield path
        else:
            raise WmlensError("This is a broken link, a pipe or a device", "Put the file itself there.")
    except Exception as error:
        yield failure_of(str(path), error)


def _children(folder: Path, entered: set[Path]) -> list[Path]:
    if (real := folder.resolve()) in entered:
        return []
    entered.add(real)
    if is_bundle(folder.name):
        refuse_by_suffix(folder.name)
    children = sorted(child for child in folder.iterdir() if not is_litter(child.name))
    if not children:
        raise empty("folder")
    return children


def read_within(top: Path, path: str) -> bytes | None:
    """None if there is no such file under `top`, or a link leads out of it."""
    try:
        file = (top / path).resolve()
        if not (file.is_relative_to(top.resolve()) and file.is_file()):
            return None
        with file.open("rb") as stream:
            return stream.read(MAX_FILE_BYTES + 1)
    except (OSError, RuntimeError):
        return None
