"""The pool of parser processes. Files reach them through pipes, and never touch the disk."""

import asyncio
import pickle
import sys
from asyncio.subprocess import DEVNULL, PIPE, Process
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Literal

from wmcore.errors import WmlensError
from wmcore.report import Failure
from wmcore.text.documents import Document
from wmcore.text.files.failures import ASK_AGAIN, failure_of
from wmserver.daemon import parser_process

_USUAL_READERS = 2
_MOST_READERS = 12
_SLOW_SECONDS = 1.0
"""A reader that takes longer no longer counts among the usual ones, so the next file gets another."""
_IDLE_SECONDS = 30.0


class ParserPool:
    def __init__(self) -> None:
        self._usual = asyncio.Semaphore(_USUAL_READERS)
        self._most = asyncio.Semaphore(_MOST_READERS)
        self._working: set[Process] = set()
        self._idle: dict[Process, asyncio.TimerHandle] = {}

    @property
    def busy(self) -> int:
        return len(self._working)

    async def read(
        self, task: Literal["file", "markup"], name: str, *arguments: object
    ) -> AsyncGenerator[Document | Failure]:
        """What one of `parser_process`'s tasks yields. Closing this early kills the process."""
        try:
            async with self._turn(), self._reader() as process:
                assert process.stdin and process.stdout
                process.stdin.writelines(parser_process.framed((task, name, *arguments)))
                while item := await _receive(process.stdout):
                    yield item
        except TimeoutError:
            cause = f"Reading the file took longer than the limit of {parser_process.TIME_LIMIT} seconds"
            yield failure_of(name, WmlensError(cause, ASK_AGAIN))
        except asyncio.IncompleteReadError:
            yield failure_of(name, WmlensError("Reading the file broke off", ASK_AGAIN))

    def close(self) -> None:
        for process in (*self._working, *self._idle):
            _kill(process)

    @asynccontextmanager
    async def _turn(self) -> AsyncIterator[None]:
        def make_way() -> None:
            timer.cancel()
            self._usual.release()

        async with self._most:
            await self._usual.acquire()
            timer = asyncio.get_running_loop().call_later(_SLOW_SECONDS, make_way)
            try:
                yield
            finally:
                if not timer.cancelled():
                    make_way()

    @asynccontextmanager
    async def _reader(self) -> AsyncIterator[Process]:
        process = self._take_idle() or await asyncio.create_subprocess_exec(
            sys.executable, "-P", "-m", parser_process.__name__, stdin=PIPE, stdout=PIPE, stderr=DEVNULL
        )
        self._working.add(process)
        try:
            yield process
        except BaseException:
            _kill(process)
            raise
        finally:
            self._working.remove(process)
        self._idle[process] = asyncio.get_running_loop().call_later(_IDLE_SECONDS, self._retire, process)
        if len(self._idle) > _USUAL_READERS:
            self._retire(process)

    def _take_idle(self) -> Process | None:
        while self._idle:
            process, timer = self._idle.popitem()
            timer.cancel()
            if process.returncode is None:
                return process
        return None

    def _retire(self, process: Process) -> None:
        self._idle.pop(process).cancel()
        _kill(process)


async def _receive(answers: asyncio.StreamReader) -> Document | Failure | None:
    async with asyncio.timeout(parser_process.TIME_LIMIT):
        (length,) = parser_process.LENGTH.unpack(await answers.readexactly(parser_process.LENGTH.size))
        item: Document | Failure | None = pickle.loads(await answers.readexactly(length))
    return item


def _kill(process: Process) -> None:
    with suppress(ProcessLookupError):
        process.kill()
