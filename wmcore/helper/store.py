"""Where helpers are installed. A working one is replaced only by another that has been seen to work."""

import hashlib
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from wmcore.errors import WmlensError
from wmcore.helper.manifest import ATTACHMENT, CONTENTS, MANIFEST, Attachment, check_files, read_manifest
from wmcore.home import cache_dir, data_dir, when_free

_SCRATCH = ".helper-"


def helper_dir(key: str | None = None) -> Path:
    """Of the helper that is attached to the key of that name, or of the one for all other keys."""
    if key is None:
        return data_dir() / "helper"
    return data_dir() / f"helper-{hashlib.sha256(key.encode(errors='replace')).hexdigest()[:16]}"


def attached_dirs() -> list[Path]:
    return sorted(data_dir().glob("helper-" + "[0-9a-f]" * 16))


def stamp() -> tuple[tuple[str, int, int], ...]:
    """Changes whenever any helper is installed, replaced or removed."""
    stamps = []
    for folder in (helper_dir(), *attached_dirs()):
        with suppress(OSError):
            status = folder.stat()
            stamps.append((folder.name, status.st_ino, status.st_mtime_ns))
    return tuple(stamps)


@contextmanager
def replacing(attachment: Attachment | None) -> Iterator[Path]:
    """As `drafting`, for an installed helper. It first clears away what an interrupted install left."""
    data_dir().mkdir(mode=0o700, parents=True, exist_ok=True)
    cache_dir().mkdir(mode=0o700, parents=True, exist_ok=True)
    lock = FileLock(cache_dir() / "helper.lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise WmlensError("a helper is already being installed", "Wait for that to finish.") from None
    try:
        for left in data_dir().glob(f"{_SCRATCH}*"):
            shutil.rmtree(left, ignore_errors=True)
        with drafting(helper_dir(attachment.key if attachment else None)) as draft:
            if attachment:
                (draft / ATTACHMENT).write_text(attachment.model_dump_json(), encoding="utf-8")
            yield draft
    finally:
        lock.release()


@contextmanager
def drafting(target: Path) -> Iterator[Path]:
    """An empty folder, which takes the place of `target` if the block ends well."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(
        dir=target.parent, prefix=_SCRATCH, ignore_cleanup_errors=True
    ) as scratch:
        draft, old = Path(scratch, "draft"), Path(scratch, "old")
        draft.mkdir()
        yield draft
        try:
            if target.exists():
                when_free(lambda: target.rename(old))
            when_free(lambda: draft.rename(target))
        finally:
            if old.exists() and not target.exists():
                old.rename(target)


def copy(source: Path, draft: Path) -> None:
    """Copy a whole export, and nothing else that lies beside it."""
    if not (source / MANIFEST).is_file():
        raise WmlensError(
            f"{source} is not an exported helper: it has no {MANIFEST}",
            "Give the folder that `wmlens helper save` wrote, unpacked if it came as an archive.",
        )
    check_files(source, read_manifest(source))
    for name in (*CONTENTS, MANIFEST):
        shutil.copyfile(source / name, draft / name)


def remove(folder: Path) -> None:
    """It is moved aside first, so that no check meets half of it."""
    with tempfile.TemporaryDirectory(
        dir=folder.parent, prefix=_SCRATCH, ignore_cleanup_errors=True
    ) as scratch:
        when_free(lambda: folder.rename(Path(scratch, "old")))
