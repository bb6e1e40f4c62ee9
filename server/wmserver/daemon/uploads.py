"""Files that arrive in a form, and the documents in them. None of it touches the disk."""

import asyncio
from collections.abc import Iterator
from contextlib import aclosing
from dataclasses import dataclass, replace
from io import BytesIO
from itertools import islice
from typing import TypeVar

from aiohttp import BodyPartReader, web
from aiohttp.http import HttpProcessingError
from pydantic import BaseModel, ValidationError

from wmcore.errors import WmlensError
from wmcore.report import Failure
from wmcore.text.documents import Document, unpack
from wmcore.text.files.failures import printable
from wmcore.text.files.folders import is_litter
from wmcore.text.files.sidecars import Sidecar, paired
from wmcore.text.limits import MAX_ZIP_BYTES
from wmserver.daemon.parser_pool import ParserPool
from wmserver.daemon.problems import invalid, malformed, raised
from wmserver.daemon.routes import refuse_past

_M = TypeVar("_M", bound=BaseModel)

FORM = "multipart/form-data"
_CHUNK_BYTES = 1 << 18

File = tuple[str, bytes]
Entry = tuple[str, bytes, Sidecar | None]
"""One file to read, from the form itself or from a ZIP in it."""


@dataclass(frozen=True)
class Single:
    document: Document
    content: bytes
    """Of the file that it was read from."""


async def read_form(request: web.Request, model: type[_M]) -> tuple[_M, list[File]]:
    # Not `request.post()`, which spools files to disk.
    refuse_past(MAX_ZIP_BYTES, request.content_length or 0)
    if request.content_type != FORM:
        raise malformed("Files must be sent as multipart/form-data")
    fields: dict[str, str] = {}
    files: list[File] = []
    try:
        async for part in await request.multipart():
            if not isinstance(part, BodyPartReader):
                raise ValueError("nested")
            content = await _content(part, request)
            if part.name == "file":
                files.append((printable(fields.pop("name", "") or part.filename or "upload"), content))
            else:
                fields[part.name or ""] = content.decode()
        if not files:
            raise malformed("file: Field required")
        settings = model.model_validate(fields)
    except ValidationError as error:
        raise invalid(error) from None
    except (ValueError, HttpProcessingError):
        raise malformed("The form is damaged or cut short") from None
    return settings, files


async def _content(part: BodyPartReader, request: web.Request) -> bytes:
    content = BytesIO()
    while not part.at_eof():
        content.write(await part.read_chunk(_CHUNK_BYTES))
        refuse_past(MAX_ZIP_BYTES, request.content.total_bytes)
    return content.getvalue()


def entries(files: list[File], *, from_folder: bool = False) -> Iterator[Entry | Failure]:
    """Unpacking takes time: iterate off the event loop."""
    for name, content, sidecar in paired(files):
        if not (from_folder and any(map(is_litter, name.split("/")[1:]))):
            yield from unpack(name, content, sidecar)


async def single(parsers: ParserPool, files: list[File], source: str = "") -> Single:
    """The document named `source`, or else the only one."""

    def is_wanted(entry: Entry | Failure) -> bool:
        name = entry.source if isinstance(entry, Failure) else entry[0]
        return source in ("", name) or source.startswith(f"{name}:")

    several = WmlensError("The file holds several documents", "Give only the one that is meant.")
    wanted = await asyncio.to_thread(lambda: list(islice(filter(is_wanted, entries(files)), 2)))
    if len(wanted) != 1:
        raise several if wanted else malformed("source: The file holds no such document")
    if isinstance(entry := wanted[0], Failure):
        raise raised(entry)
    document, failures = None, []
    async with aclosing(parsers.read("file", *entry)) as items:
        async for item in items:
            if source not in ("", item.source):
                continue
            if isinstance(item, Failure):
                failures.append(item)
            elif document:
                raise several
            else:
                document = item
    if document is None:
        raise raised(failures[0]) if failures else malformed("source: The file holds no such document")
    if failures:  # They are other rows of the file, which might hold what is looked for.
        causes = tuple(f"{failure.source}: {failure.error}" for failure in failures)
        document = replace(document, prose=replace(document.prose, unread=causes))
    return Single(document, entry[1])
