"""Running coroutines for a caller that has no event loop, such as the command."""

import asyncio
import threading
from collections.abc import Callable, Coroutine, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any

Start = Callable[[Coroutine[Any, Any, Any]], Future[Any]]


@contextmanager
def background_loop() -> Iterator[Start]:
    """It has a thread of its own, so that no remote's time runs out while the caller reads a file or prints.

    What is still running at the end is cancelled.
    """
    loop, finished = asyncio.new_event_loop(), asyncio.Event()

    def serve() -> None:
        with asyncio.Runner(loop_factory=lambda: loop) as runner:
            runner.run(finished.wait())

    threading.Thread(target=serve, name="checks", daemon=True).start()
    try:
        yield lambda work: asyncio.run_coroutine_threadsafe(work, loop)
    finally:
        loop.call_soon_threadsafe(finished.set)
