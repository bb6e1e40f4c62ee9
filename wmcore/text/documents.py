"""From paths and uploads to documents. A bad file becomes a `Failure`, and the rest are still read."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

from wmcore.report import Failure
from wmcore.text.files import archives, folders, sidecars
from wmcore.text.files.failures import failure_of, printable
from wmcore.text.files.kinds import kind_of
from wmcore.text.files.rows import prose_of_row, rows
from wmcore.text.files.sidecars import Sidecar
from wmcore.text.files.signed import if_signed
from wmcore.text.files.single import read_single
from wmcore.text.limits import MAX_FILE_BYTES, refuse_if_too_large
from wmcore.text.prose import Prose


@dataclass(frozen=True)
class Document:
    source: str
    """The name to show: a path, `submissions.zip/name.docx` or `rows.jsonl:12`."""
    prose: Prose
    id: str | int | None = None
    """A row's value in the field that `Fields.id` names."""


def read_path(path: Path) -> Iterator[Document | Failure]:
    """The documents of a file, or of a folder in sorted order."""
    for file in folders.walk(path):
        if isinstance(file, Failure):
            yield file
            continue
        try:
            with file.open("rb") as stream:
                seekable = stream if file.is_file() else _spooled(stream)
                yield from _read(printable(str(file)), seekable, sidecars.beside(file))
        except Exception as error:
            yield failure_of(str(file), error)


def read_bytes(name: str, data: bytes, sidecar: Sidecar | None = None) -> Iterator[Document | Failure]:
    """The documents of an upload, or of standard input under the name "-"."""
    try:
        yield from _read(printable(name), BytesIO(data), sidecar)
    except Exception as error:
        yield failure_of(name, error)


def unpack(name: str, data: bytes, sidecar: Sidecar | None = None) -> archives.Entries:
    """The files of a ZIP, or else the file itself, for a caller that gives each to `read_bytes` apart."""
    try:
        stream = BytesIO(data)
        is_zip = kind_of(name, stream) == "zip"
        yield from archives.unpack(name, stream) if is_zip else [(name, data, sidecar)]
    except Exception as error:
        yield failure_of(name, error)


def _spooled(pipe: BinaryIO) -> BinaryIO:
    data = pipe.read(MAX_FILE_BYTES + 1)
    refuse_if_too_large(len(data))
    return BytesIO(data)


def _read(name: str, stream: BinaryIO, sidecar: Sidecar | None) -> Iterator[Document | Failure]:
    kind = kind_of(name, stream)
    if kind == "zip":
        for entry in archives.unpack(name, stream):
            yield from [entry] if isinstance(entry, Failure) else read_bytes(*entry)
    elif kind == "jsonl":
        yield from _read_rows(name, stream)
    else:
        prose = read_single(stream, kind)
        yield Document(name, replace(prose, signed_file=if_signed(kind, stream, sidecar)))


def _read_rows(name: str, stream: BinaryIO) -> Iterator[Document | Failure]:
    for number, row in rows(stream):
        try:
            yield Document(f"{name}:{number}", prose_of_row(row))
        except Exception as error:
            yield failure_of(f"{name}:{number}", error)
