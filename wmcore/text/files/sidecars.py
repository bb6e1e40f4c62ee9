"""Manifests that lie beside a file: `essay.txt.c2pa`, or `essay.c2pa` as other tools name it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from zipfile import ZipFile

from wmcore.errors import WmlensError
from wmcore.text.files.zips import read_entry

SUFFIX = ".c2pa"
MAX_BYTES = 20_000_000


@dataclass(frozen=True)
class Sidecar:
    store: bytes
    """Empty if it could not be read."""
    shared: bool = False
    """Its name fits another file as well."""


def is_sidecar(name: str) -> bool:
    return name.lower().endswith(SUFFIX)


def _stem(name: str) -> str:
    return name.removesuffix(PurePosixPath(name).suffix)


def find(
    name: str, read: Callable[[str], bytes | None], neighbours: Callable[[], Iterable[str]]
) -> Sidecar | None:
    """`read` gives the content of a file in the same folder or ZIP, and `neighbours` the names there."""
    if (store := read(name + SUFFIX)) is not None:
        return Sidecar(store)
    if (store := read(_stem(name) + SUFFIX)) is None:
        return None
    rivals = (other for other in neighbours() if other != name and not is_sidecar(other))
    return Sidecar(store, shared=any(_stem(other) == _stem(name) for other in rivals))


def beside(path: Path) -> Sidecar | None:
    def read(name: str) -> bytes | None:
        try:
            if not path.with_name(name).is_file():
                return None
        except OSError:  # The name is too long for there to be such a file.
            return None
        try:
            with path.with_name(name).open("rb") as file:
                return file.read(MAX_BYTES)
        except OSError:
            return b""

    return find(path.name, read, lambda: (other.name for other in path.parent.iterdir()))


def in_zip(archive: ZipFile, name: str) -> Sidecar | None:
    def read(name: str) -> bytes | None:
        try:
            entry = archive.getinfo(name)
            return read_entry(archive, entry) if entry.file_size <= MAX_BYTES else b""
        except KeyError:
            return None
        except WmlensError:
            return b""

    return find(name, read, archive.namelist)


def paired(files: Sequence[tuple[str, bytes]]) -> Iterator[tuple[str, bytes, Sidecar | None]]:
    """Files that were uploaded together, each with its sidecar. Sidecars that came alone stay, to be refused."""
    contents = dict(files)
    documents = [file for file in files if not is_sidecar(file[0])]
    for name, data in documents or files:
        yield name, data, find(name, contents.get, contents.keys)
