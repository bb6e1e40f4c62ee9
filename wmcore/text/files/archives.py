"""The files of a ZIP, and of the ZIPs inside it."""

import stat
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from io import BytesIO
from typing import BinaryIO, NamedTuple
from zipfile import ZipFile, ZipInfo

from wmcore.errors import WmlensError
from wmcore.report import Failure
from wmcore.text import limits
from wmcore.text.files import sidecars
from wmcore.text.files.decoding import decode_names
from wmcore.text.files.failures import empty, failure_of
from wmcore.text.files.folders import is_bundle, is_litter
from wmcore.text.files.kinds import PACKAGES, is_latex, kind_of, refuse_by_suffix
from wmcore.text.files.sidecars import Sidecar
from wmcore.text.files.zips import open_zip, read_entry, too_many_entries, unpacked_size, unpacks_too_far
from wmcore.text.markup.inclusions import Included, gather

_UTF8_FLAG = 0x800


class Entry(NamedTuple):
    """One file to read, with the files beside it that belong to it."""

    name: str
    data: bytes
    sidecar: Sidecar | None = None
    included: Included | None = None


Entries = Iterator[Entry | Failure]


@dataclass
class _Remaining:
    """What is left of the limits, for an archive and all that is packed inside it."""

    entries: int
    size: int

    def spend(self, entries: int, size: int) -> None:
        if entries > self.entries:
            raise too_many_entries()
        if size > self.size:
            raise unpacks_too_far()
        self.entries -= entries
        self.size -= size


def unpack(name: str, stream: BinaryIO) -> Entries:
    """Each file under its name to show, sorted. Raises if the archive as a whole is refused."""
    return _unpack(name, stream, _Remaining(limits.MAX_ZIP_ENTRIES, limits.MAX_ZIP_BYTES), depth=1)


def _unpack(name: str, stream: BinaryIO, remaining: _Remaining, depth: int) -> Entries:
    if depth > limits.MAX_ZIP_DEPTH:
        cause = f"ZIPs are nested deeper than the limit of {limits.MAX_ZIP_DEPTH}"
        raise WmlensError(cause, "Unpack them and check the folder.")
    with open_zip(stream, "ZIP") as archive:
        remaining.spend(len(archive.infolist()), unpacked_size(archive))
        entries = _submissions(archive.infolist())
        if not entries:
            raise empty("ZIP")
        by_path = {"/".join(path): entry for path, entry in entries if entry}

        def neighbour(path: str) -> bytes | None:
            if path not in by_path:
                return None
            remaining.spend(0, by_path[path].file_size)
            return _content(path, archive, by_path[path])

        for path, entry in entries:
            source = "/".join((name, *path))
            try:
                sidecar = sidecars.in_zip(archive, entry.filename) if entry else None
                data = _content(source, archive, entry)
                file = Entry(source, data, sidecar, included_by("/".join(path), data, neighbour))
                yield from _open(file, remaining, depth)
            except Exception as error:
                yield failure_of(source, error)


def _content(source: str, archive: ZipFile, entry: ZipInfo | None) -> bytes:
    if entry is None:
        if is_bundle(source):
            refuse_by_suffix(source)
        raise empty("folder")
    if stat.S_ISLNK(entry.external_attr >> 16):
        raise WmlensError("This is a link to a file that was not packed", "Ask for the file itself.")
    return read_entry(archive, entry)


def included_by(path: str, data: bytes, read: Callable[[str], bytes | None]) -> Included | None:
    """The files that this one takes in, if it is LaTeX."""
    return gather(path, data, read) if is_latex(path, data) else None


def _open(file: Entry, remaining: _Remaining, depth: int) -> Entries:
    stream = BytesIO(file.data)
    kind = kind_of(file.name, stream)
    if kind == "zip":
        yield from _unpack(file.name, stream, remaining, depth + 1)
        return
    if kind in PACKAGES:
        with open_zip(stream, "file") as package:
            remaining.spend(0, unpacked_size(package))
    yield file


def _submissions(entries: list[ZipInfo]) -> list[tuple[tuple[str, ...], ZipInfo | None]]:
    """Every file but litter, by path. An empty folder, or a bundle as a whole, has `None` for its entry."""
    files: list[tuple[tuple[str, ...], ZipInfo | None]] = []
    folders = set()
    for name, entry in zip(_names(entries), entries, strict=True):
        path = tuple(part for part in name.split("/") if part not in ("", ".", ".."))
        bundle = next((length for length, part in enumerate(path[:-1], 1) if is_bundle(part)), None)
        if not path or any(map(is_litter, path)):
            continue
        if bundle or name.endswith("/"):
            folders.add(path[:bundle])
        else:
            files.append((path, entry))
    ordered = sorted([*files, *((path, None) for path in folders)], key=lambda item: item[0])
    following = [path for path, _ in ordered[1:]] + [()]
    return [
        (path, entry)
        for (path, entry), after in zip(ordered, following, strict=False)
        if entry or after[: len(path)] != path
    ]


def _names(entries: list[ZipInfo]) -> list[str]:
    """Without its UTF-8 flag a name is in the packer's own encoding, which `zipfile` took for cp437."""
    unflagged = [e.filename for e in entries if not e.flag_bits & _UTF8_FLAG and not e.filename.isascii()]
    mended = dict(zip(unflagged, decode_names([name.encode("cp437") for name in unflagged]), strict=True))
    return [mended.get(entry.filename, entry.filename).replace("\\", "/") for entry in entries]
