"""Checking uploaded files, with each result sent as soon as it is known."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import aclosing

from aiohttp import web
from pydantic import BaseModel

from wmcore.report import Failure
from wmcore.text.documents import Document, Fields
from wmserver.classroom.names import student_name
from wmserver.classroom.submission import Submission
from wmserver.daemon import uploads
from wmserver.daemon.context import Daemon
from wmserver.daemon.problems import explained
from wmserver.daemon.routes import Route
from wmserver.messages.checks import Checked, FileEvent, FileSettings, Finished, Progress, Upload
from wmserver.service.checks import CheckService

_LINES = "application/x-ndjson"
_AT_ONCE = 3
"""Documents of one upload: a stuck one holds up no others, and a class leaves room for other callers."""
_PROGRESS_SECONDS = 0.25


async def check_files(daemon: Daemon, request: web.Request) -> web.StreamResponse:
    """Check documents, or ZIPs of them.

    The reply is one line of JSON for each event. Results come in the order in which they finish, and a
    document that cannot be checked has a result that says why. Dropping the connection stops the work.
    """
    settings, files = await uploads.read_form(request, FileSettings)
    batch = _Batch(daemon, await daemon.service(own_first=settings.own_first), settings, files)
    response = web.StreamResponse(headers={"Content-Type": _LINES})
    await response.prepare(request)
    async with asyncio.TaskGroup() as tasks:
        work = tasks.create_task(batch.run())
        try:
            while True:
                event = await batch.events.get()
                await response.write(event.model_dump_json().encode() + b"\n")
                if isinstance(event, Finished):
                    break
        except ConnectionError:
            work.cancel()
    return response


class _Batch:
    def __init__(
        self,
        daemon: Daemon,
        service: CheckService,
        settings: FileSettings,
        files: list[uploads.File],
    ) -> None:
        self.events: asyncio.Queue[BaseModel] = asyncio.Queue(2 * _AT_ONCE)
        """Short, so that the work waits for a caller who reads slowly."""
        self._daemon, self._service, self._settings = daemon, service, settings
        self._entries = uploads.entries(files, from_folder=settings.from_folder)
        self._fields = Fields(settings.text_field or None, settings.id_field or None)
        self._only, self._skip = set(settings.only), set(settings.skip)
        self._holders = uploads.holders(settings.only)
        self._answered: set[str] = set()
        self._unpacking = asyncio.Lock()
        self._told = time.monotonic()

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            for _ in range(_AT_ONCE):
                tasks.create_task(self._work())
        for source in sorted(self._only - self._skip):
            if self._answered.isdisjoint(uploads.holders([source])):
                await self._send(
                    Failure(source=source, error="The upload holds no such document. Check its name.")
                )
        await self.events.put(Finished())

    async def _work(self) -> None:
        while entry := await self._next_entry():
            if not self._may_be_wanted(uploads.name_of(entry)):
                continue
            if isinstance(entry, Failure):
                await self._send(entry)
                continue
            await self.events.put(Progress(source=entry.name, fraction=0))
            try:
                async with aclosing(self._daemon.parsers.read("file", *entry, self._fields)) as documents:
                    await self._check_each(documents)
            except Exception as error:
                await self._send(Failure(source=entry.name, error=str(explained(error))))

    def _may_be_wanted(self, name: str) -> bool:
        """Whether the name is that of a document to check, or of a file that holds one."""
        return name not in self._skip and (not self._only or name in self._holders)

    async def _next_entry(self) -> uploads.Entry | Failure | None:
        async with self._unpacking:
            return await asyncio.to_thread(next, self._entries, None)

    async def _check_each(self, documents: AsyncIterator[Document | Failure]) -> None:
        # Reading one ahead frees the reader of a file that holds a single document before it is checked.
        document = await anext(documents, None)
        while document:
            following = await anext(documents, None)
            if isinstance(document, Failure):
                if self._may_be_wanted(document.source):
                    await self._send(document)
            elif document.source not in self._skip and (not self._only or document.source in self._only):
                await self._send(await self._check(document))
            document = following

    async def _check(self, document: Document) -> Submission | Failure:
        def tell(fraction: float) -> None:
            if time.monotonic() - self._told > _PROGRESS_SECONDS and self.events.empty():
                self._told = time.monotonic()
                self.events.put_nowait(Progress(source=document.source, fraction=fraction))

        try:
            report = await self._service.check_or_incomplete(document, self._settings, tell)
            return await asyncio.to_thread(Submission.of, document.prose, report)
        except Exception as error:
            return Failure(source=document.source, id=document.id, error=str(explained(error)))

    async def _send(self, result: Submission | Failure) -> None:
        self._told = time.monotonic()
        if result.source in self._only or (self._only and isinstance(result, Failure)):
            self._answered.add(result.source)
        await self.events.put(Checked(result=result, student=student_name(result.source)))


ROUTES = [
    Route(
        "POST",
        "/v1/check/files",
        check_files,
        Upload,
        FileEvent,
        takes_type=uploads.FORM,
        gives_type=_LINES,
        members=True,
    )
]
