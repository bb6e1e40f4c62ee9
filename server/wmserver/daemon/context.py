"""What one running daemon holds. None of it is anyone's text, but for a ticket's two minutes."""

import asyncio
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import wmserver
from wmserver.daemon.parcels import parcel_store
from wmserver.daemon.parser_pool import ParserPool
from wmserver.daemon.problems import explained
from wmserver.daemon.tickets import Tickets
from wmserver.service.checks import CheckService
from wmserver.service.key_watcher import KeyWatcher, Loaded
from wmserver.service.queues import WorkQueues
from wmserver.service.remotes.asking import RemoteAsker
from wmserver.state import Address
from wmserver.version import own_version


class Daemon:
    def __init__(self, address: Address, *, shared: bool = False) -> None:
        self.address = address
        self.shared = shared
        self.version = own_version()
        self.started = time.monotonic()
        self.stopping = asyncio.Event()
        self.keys = KeyWatcher(on_error=explained)
        self.queues = WorkQueues()
        self.service_for: Callable[[Loaded], CheckService] = partial(
            CheckService, queues=self.queues, remotes=RemoteAsker()
        )
        self.parsers = ParserPool()
        self.parcels = parcel_store()
        self.tickets = Tickets()
        self._installation = _installation()
        self._requests = 0
        self._last_used = self.started

    async def service(self, *, own_first: bool = False) -> CheckService:
        """With the keys that the user has now."""
        # A member gets one answer to a question, and it is the full one.
        first = own_first and not self.shared
        return self.service_for(await (self.keys.own_first() if first else self.keys.ready()))

    @contextmanager
    def in_use(self) -> Iterator[None]:
        self._requests += 1
        try:
            yield
        finally:
            self._requests -= 1
            self._last_used = time.monotonic()

    def idle_seconds(self) -> float:
        return 0.0 if self._requests else time.monotonic() - self._last_used

    def is_outdated(self) -> bool:
        return _installation() != self._installation


def _installation() -> tuple[int, int] | None:
    """Changes whenever an installer replaces the package, even with the same version."""
    try:
        status = Path(wmserver.__file__).stat()
    except FileNotFoundError:
        return None
    return status.st_ino, status.st_mtime_ns
