"""From paths and uploads to documents. A bad file becomes a `Failure`, and the rest are still read."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from gzip import BadGzipFile, GzipFile
from io import BytesIO
from pathlib import Path
from typing import BinaryIO, cast

from wmcore.errors import WmlensError
from wmcore.report import Failure
from wmcore.text import limits
from wmcore.text.files import archives, folders, sidecars
from wmcore.text.files.archives import Entry
from wmcore.text.files.failures import damaged, failure_of, printable
from wmcore.text.files.kinds import TABLES, FileKind, is_table, kind_of
from wmcore.text.files.sidecars import Sidecar
from wmcore.text.files.signed import if_signed
from wmcore.text.files.single import read_single
from wmcore.text.markup.inclusions import NOTHING, Included, gather
from wmcore.text.prose import Prose
from wmcore.text.tables.fields import NO_FIELDS, Fields
from wmcore.text.tables.reading import NoTable, read_table, table_in_text

__all__ = ["NO_FIELDS", "Document", "Entry", "Fields", "read_bytes", "read_path", "unpack"]


@dataclass(frozen=True)
class Document:
    source: str
    """The name to show: a path, `submissions.zip/name.docx` or `rows.jsonl:12`."""
    prose: Prose
    id: str | int | None = None
    """A row's value in the field that `Fields.id` names."""


_Results = Iterator[Document | Failure]


def read_path(path: Path, fields: Fields = NO_FIELDS) -> _Results:
    """The documents of a file, or of a folder in sorted order."""
    for file in folders.walk(path):
        if isinstance(file, Failure):
            yield file
            continue
        try:
            with file.open("rb") as opened:
                name, stream = printable(str(file)), opened if file.is_file() else _spooled(opened)
                kind, included = kind_of(name, stream), NOTHING
                if kind == "latex":
                    top = path.parent if file == path else path
                    source = stream.read(limits.MAX_FILE_BYTES)
                    included = gather(
                        file.relative_to(top).as_posix(), source, partial(folders.read_within, top)
                    )
                yield from _Reader(fields).stream(name, stream, kind, sidecars.beside(file), included)
        except Exception as error:
            yield failure_of(str(file), error)


def read_bytes(
    name: str,
    data: bytes,
    sidecar: Sidecar | None = None,
    included: Included | None = None,
    fields: Fields = NO_FIELDS,
) -> _Results:
    """The documents of an upload, or of standard input under the name "-"."""
    return _Reader(fields).entry(Entry(printable(name), data, sidecar, included))


def unpack(
    name: str, data: bytes, sidecar: Sidecar | None = None, included: Included | None = None
) -> archives.Entries:
    """The files of a ZIP, or else the file itself, for a caller that gives each to `read_bytes` apart."""
    try:
        stream = BytesIO(data)
        is_zip = kind_of(name, stream) == "zip"
        yield from archives.unpack(name, stream) if is_zip else [Entry(name, data, sidecar, included)]
    except Exception as error:
        yield failure_of(name, error)


def _spooled(pipe: BinaryIO) -> BinaryIO:
    data = pipe.read(limits.MAX_FILE_BYTES + 1)
    limits.refuse_if_too_large(len(data))
    return BytesIO(data)


@dataclass(frozen=True)
class _Reader:
    fields: Fields
    depth: int = 0
    """How many messages and gzip files lie around the file."""

    def entry(self, file: Entry) -> _Results:
        try:
            stream = BytesIO(file.data)
            kind = kind_of(file.name, stream)
            yield from self.stream(file.name, stream, kind, file.sidecar, file.included or NOTHING)
        except Exception as error:
            yield failure_of(file.name, error)

    def stream(
        self,
        name: str,
        stream: BinaryIO,
        kind: FileKind,
        sidecar: Sidecar | None = None,
        included: Included = NOTHING,
    ) -> _Results:
        if kind == "text" and self.fields != NO_FIELDS:
            kind = table_in_text(stream, self.fields)
        if kind == "zip":
            for entry in archives.unpack(name, stream):
                yield from [entry] if isinstance(entry, Failure) else self.entry(entry)
        elif kind == "gzip":
            yield from self._inner()._gzipped(name, stream)
        elif kind in TABLES:
            yield from self._table(name, stream, kind)
        elif kind == "mbox":
            from wmcore.text.files.mail import messages

            for number, message in enumerate(messages(stream), 1):
                yield from self._message(f"{name}:{number}", message)
        elif kind in ("mail", "mhtml"):
            yield from self._message(name, stream.read(limits.MAX_FILE_BYTES + 1), is_page=kind == "mhtml")
        else:
            prose = read_single(stream, kind, included)
            yield Document(name, replace(prose, signed_file=if_signed(kind, stream, sidecar)))

    def _table(self, name: str, stream: BinaryIO, kind: FileKind) -> _Results:
        try:
            for number, row_id, prose in read_table(stream, kind, self.fields):
                row = f"{name}:{number}"
                yield (
                    Document(row, prose, row_id)
                    if isinstance(prose, Prose)
                    else failure_of(row, prose, row_id)
                )
        except NoTable:
            stream.seek(0)
            yield Document(name, read_single(_spooled(stream), "text"))

    def _inner(self) -> "_Reader":
        if self.depth >= limits.MAX_WRAPPINGS:
            cause = f"Attachments or packed files are nested deeper than the limit of {limits.MAX_WRAPPINGS}"
            raise WmlensError(cause, "Save the file that is meant, and check that.")
        return replace(self, depth=self.depth + 1)

    def _gzipped(self, name: str, packed: BinaryIO) -> _Results:
        inner_name = name[:-3] if name.lower().endswith(".gz") else name
        try:
            stream = cast(BinaryIO, GzipFile(fileobj=packed))
            stream = stream if is_table(inner_name) else _spooled(stream)
            yield from self.stream(name, stream, kind_of(inner_name, stream))
        except (EOFError, BadGzipFile, zlib.error) as error:
            raise damaged("gzip file") from error

    def _message(self, name: str, data: bytes, *, is_page: bool = False) -> _Results:
        from wmcore.text.files.mail import read_mail  # Slow to import, and seldom needed.

        try:
            limits.refuse_if_too_large(len(data), "The message")
            body, attachments = read_mail(data, is_page=is_page)
            inner = self._inner() if attachments else self
        except Exception as error:
            yield failure_of(name, error)
            return
        if body:
            yield Document(name, body)
        for file_name, content in attachments:
            yield from inner.entry(Entry(printable(f"{name}/{file_name}"), content))
