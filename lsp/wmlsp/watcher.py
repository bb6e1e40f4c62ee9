"""Decides when a draft is checked: on opening, after a pause in typing, and again after a longer rest."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable

from wmcore.errors import WmlensError
from wmcore.report import Report
from wmlsp import checks
from wmlsp.draft import Draft
from wmlsp.edits import Stretch

_REST_SECONDS = 1.5
_CHARACTERS_A_SECOND = 20_000
"""A long text waits for a longer rest, so that checking it whole never takes up most of a core."""
_RETRY_SECONDS = (1, 4, 15, 60)

_log = logging.getLogger(__name__)


class Watcher:
    def __init__(self, draft: Draft, show: Callable[[], None], *, is_live: bool, debounce: float) -> None:
        self.draft = draft
        self.is_live = is_live
        self.problem: str | None = None
        """Why the last check failed, if it did."""
        self.failed_request: str | None = None
        """Why the check that the user asked for failed, until another check succeeds."""
        self._draw: Callable[[], None] | None = show
        self._drawn = asyncio.Event()
        self._debounce = debounce
        self._requests = 0
        self._tasks: set[asyncio.Task[None]] = set()
        self._typing: asyncio.Task[None] | None = None
        self._opening = self._start(self._open) if is_live else None

    @property
    def is_requested(self) -> bool:
        return self._requests > 0

    @property
    def is_checking(self) -> bool:
        is_behind = self.draft.report is None or bool(self.draft.marks.doubtful)
        return self.is_requested or (self.is_live and is_behind and not self.problem)

    def edited(self) -> None:
        if self._typing:
            self._typing.cancel()
        self._typing = self._start(self._after_typing)

    def check_afresh(self) -> None:
        """For when the keys or the remotes have changed."""
        self.draft.drop_results()
        self.problem = self.failed_request = None
        self._show()
        self.edited()

    def close(self) -> None:
        self._draw = None
        self._drawn.set()
        for task in self._tasks:
            task.cancel()

    async def settled(self) -> None:
        while self.is_checking and self._draw:
            self._drawn.clear()
            await self._drawn.wait()

    async def request(self, selection: Stretch | None) -> Report:
        self._requests += 1
        self.draft.preliminary = None
        self._show()
        try:
            async for report in self.draft.check_requested(selection, checks.on_request):
                self.problem = self.failed_request = None
                if not checks.is_final(report):
                    self._show()
            return report
        except Exception as error:
            self.failed_request = cause_of(error)
            raise
        finally:
            self._requests -= 1
            self.resume()

    def resume(self) -> None:
        """Shows what a check that the user asked for has left, and goes on to whatever is still unchecked."""
        self._show()
        if self.is_live and (self.draft.marks.doubtful or self.draft.report is None):
            self.edited()

    async def _open(self) -> None:
        """Typing does not cancel this, or a long text might never be read to its end."""
        async for _ in self.draft.check_whole(checks.as_you_type):
            self._succeeded()
            if self.draft.marks.doubtful and self.draft.report:
                self.edited()

    async def _after_typing(self) -> None:
        await asyncio.sleep(self._debounce)
        if not self._opening:
            self._show()
            return
        await self._catch_up(self._opening)
        await asyncio.wait([self._opening])
        if self.draft.wants_reading:
            await asyncio.sleep(max(_REST_SECONDS, len(self.draft.text) / _CHARACTERS_A_SECOND))
            await self._follow(self.draft.check_whole(checks.as_you_type))

    async def _catch_up(self, opening: asyncio.Task[None]) -> None:
        if self.draft.report and not self.draft.marks.doubtful:
            self._show()
            return
        windows = await self.draft.plan()
        if windows and (self.draft.report or not (opening.done() or self.problem)):
            await self._follow(self.draft.check_windows(windows, checks.as_you_type))
        elif windows != [] or opening.done():
            opening.cancel()
            await self._follow(self.draft.check_whole(checks.as_you_type))

    async def _follow(self, results: AsyncIterator[None]) -> None:
        async for _ in results:
            self._succeeded()

    def _show(self) -> None:
        if self._draw:
            self._draw()
        self._drawn.set()

    def _succeeded(self) -> None:
        self.problem = self.failed_request = None
        self._show()

    def _start(self, work: Callable[[], Awaitable[None]]) -> asyncio.Task[None]:
        task = asyncio.create_task(self._persist(work))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def _persist(self, work: Callable[[], Awaitable[None]]) -> None:
        """The client has already replaced a daemon that died. What gets here may still pass with time."""
        for pause in (*_RETRY_SECONDS, 0):
            try:
                await work()
                return
            except Exception as error:
                self.problem = cause_of(error)
            self._show()
            await asyncio.sleep(pause)


def cause_of(error: Exception) -> str:
    if isinstance(error, WmlensError | OSError):
        return str(error)
    _log.error("A check failed", exc_info=error)
    return f"The check failed with {type(error).__name__}. The server's log says more."
