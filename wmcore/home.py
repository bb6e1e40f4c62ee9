"""Where the user's keys, caches and state live, and how a private file is written there."""

import os
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from platformdirs import PlatformDirs

_T = TypeVar("_T")
_PLATFORM = PlatformDirs("wmlens", appauthor=False)


def _folder(usual: Path, inside_home: str) -> Path:
    home = os.environ.get("WMLENS_HOME")
    return Path(home).expanduser().absolute() / inside_home if home else usual


def data_dir() -> Path:
    return _folder(_PLATFORM.user_data_path, "")


def state_dir() -> Path:
    return _folder(_PLATFORM.user_state_path, "")


def cache_dir() -> Path:
    return _folder(_PLATFORM.user_cache_path, "cache")


def when_free(action: Callable[[], _T]) -> _T:
    """Windows refuses to replace, move or delete a file while anyone reads it, so this tries for five seconds."""
    for _ in range(100 if sys.platform == "win32" else 0):
        try:
            return action()
        except PermissionError:
            time.sleep(0.05)
    return action()


def write_private(path: Path, content: bytes, *, replace: bool = True) -> None:
    """Write a file that only the user can read, whole or not at all.

    Without `replace`, raises `FileExistsError` if there is one, even when two processes race.
    """
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    handle, draft = tempfile.mkstemp(dir=path.parent, prefix=".", suffix=".part")
    try:
        with os.fdopen(handle, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        when_free(lambda: (os.replace if replace else os.link)(draft, path))
    finally:
        Path(draft).unlink(missing_ok=True)
