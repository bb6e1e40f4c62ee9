"""Files that arrive in a form, and the documents in them. None of it touches the disk."""

import asyncio
import re
from collections.abc import Iterable, Iterator
from contextlib import aclosing
from dataclasses import dataclass, replace
from io import BytesIO
from itertools import islice
from typing import Any, TypeVar, get_origin

from aiohttp import BodyPartReader, web
from aiohttp.http import HttpProcessingError
from pydantic import BaseModel, ValidationError

from wmcore.errors import WmlensError
from wmcore.report import Failure
from wmcore.text.documents import Document, unpack
from wmcore.text.files.archives import Entry as Entry
from wmcore.text.files.archives import included_by
from wmcore.text.files.failures import failure_of, printable
from wmcore.text.files.folders import is_litter
from wmcore.text.files.sidecars import paired
from wmcore.text.limits import MAX_ZIP_BYTES
from wmserver.daemon.parser_pool import ParserPool
from wmserver.daemon.problems import invalid, malformed, raised
from wmserver.daemon.routes import refuse_past

_M = TypeVar("_M", bound=BaseModel)

FORM = "multipart/form-data"
_CHUNK_BYTES = 1 << 18
_NAME_END = re.compile(r"[:/]|\Z")
_LONGEST_NAME = 1_000

File = tuple[str, bytes]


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
    fields: dict[str, Any] = {}
    repeated = {name for name, field in model.model_fields.items() if get_origin(field.annotation) is list}
    files: list[File] = []
    try:
        async for part in await request.multipart():
            if not isinstance(part, BodyPartReader):
                raise ValueError("nested")
            content = await _content(part, request)
            if part.name == "file":
                files.append((printable(fields.pop("name", "") or part.filename or "upload"), content))
            elif part.name in repeated:
                fields.setdefault(part.name, []).append(content.decode())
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
    contents = dict(files)
    for name, content, sidecar in paired(files):
        if from_folder and any(map(is_litter, name.split("/")[1:])):
            continue
        try:
            yield from unpack(name, content, sidecar, included_by(name, content, contents.get))
        except WmlensError as error:
            yield failure_of(name, error)


def holders(sources: Iterable[str]) -> set[str]:
    """These names, and those of the files that may hold them: `a.zip/b.csv:2` lies in `a.zip/b.csv` and `a.zip`."""
    return {
        source[: end.start()] for source in sources for end in _NAME_END.finditer(source, 0, _LONGEST_NAME)
    }


def name_of(entry: Entry | Failure) -> str:
    return entry.source if isinstance(entry, Failure) else entry.name


async def single(parsers: ParserPool, files: list[File], source: str = "") -> Single:
    """The document named `source`, or else the only one."""

    def is_wanted(entry: Entry | Failure) -> bool:
        return not source or name_of(entry) in holders([source])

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
    return Single(document, entry.data)
