"""Work off the event loop, in queues by size, so that a short text never queues behind a long one."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Literal, TypeVar

from wmcore.check.running import Progress
from wmcore.check.threads import CORES

_T = TypeVar("_T")


Queue = Literal["essay", "book", "larger", "slow"]
"""By the length of the text; `slow` is for work that takes seconds on any text."""


def queue_for(characters: int) -> Queue:
    return "essay" if characters <= 50_000 else "book" if characters <= 1_000_000 else "larger"


class _Abandoned(Exception):
    """Nobody waits for this work any more."""


class WorkQueues:
    def __init__(self) -> None:
        # Memory grows with the text, so the longest go one at a time.
        threads: dict[Queue, int] = {"essay": max(CORES, 2), "book": 2, "larger": 1, "slow": 2}
        self._pools = {queue: ThreadPoolExecutor(count, queue) for queue, count in threads.items()}
        self._running: set[threading.Event] = set()

    @property
    def busy(self) -> int:
        return len(self._running)

    async def run(
        self, queue: Queue, work: Callable[[Progress], _T], on_progress: Progress | None = None
    ) -> _T:
        """Run `work`. If the caller is cancelled, `work` never starts, or ends at its next progress."""
        loop = asyncio.get_running_loop()
        abandoned = threading.Event()

        def progress(fraction: float) -> None:
            if abandoned.is_set():
                raise _Abandoned
            if on_progress:
                loop.call_soon_threadsafe(on_progress, fraction)

        def job() -> _T:
            self._running.add(abandoned)
            try:
                return work(progress)
            finally:
                self._running.remove(abandoned)

        try:
            return await loop.run_in_executor(self._pools[queue], job)
        finally:
            abandoned.set()
