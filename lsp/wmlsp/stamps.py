"""Noticing that files have changed, without reading them."""

from collections.abc import Iterable
from pathlib import Path

from wmcore.home import data_dir
from wmserver.service.remotes import store as remotes


def file_id(path: Path) -> str:
    """A rename keeps it. An edit changes it, and a copy has another. It is empty if there is no such file."""
    try:
        status = path.stat()
    except OSError:
        return ""
    return f"{status.st_dev} {status.st_ino} {status.st_mtime_ns} {status.st_size}"


def stamp_of(paths: Iterable[Path]) -> list[str]:
    return [file_id(path) for path in paths]


def keys_and_remotes() -> list[str]:
    """A cheap sign that it is time to ask the daemon, which need then not be kept running for that."""
    return stamp_of([*sorted(data_dir().glob("keys/*.json")), remotes.path(), data_dir() / "helper"])
