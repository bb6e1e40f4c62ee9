"""The user's keys and the catalogue as one `Checker`, rebuilt whenever either changes."""

import asyncio
import time
from collections.abc import Callable, Coroutine
from contextlib import suppress
from dataclasses import dataclass

from wmcore.checker import Checker
from wmcore.errors import WmlensError
from wmcore.helper import store as helpers
from wmcore.keys import catalogue, store
from wmcore.text.tokens import tokenizers
from wmserver.service.basis import digest

_RETRY_SECONDS = 20
"""A key can fail for a cause outside its file, such as a download, so a broken one is tried again."""
_WARM_UP = "The first check loads compiled code and tables, so that the first real one need not. " * 2


@dataclass(frozen=True)
class Loaded:
    checker: Checker
    stamp: str = ""
    """Changes with the keys. It is empty where no result outlives the run, and then reports have no basis."""
    own_only: bool = False
    """The catalogue was left out, and its share of the budget must stay unspent."""


class KeyWatcher:
    def __init__(self, on_error: Callable[[Exception], object]) -> None:
        """`on_error` hears of what goes wrong in the background."""
        self._on_error = on_error
        self.on_loaded: Callable[[Checker], None] = lambda _: None
        self._built = 0.0
        self._own: tuple[object, asyncio.Task[Checker]] | None = None
        self._checker: Checker | None = None
        self._keys: object = None
        self._tokenizers: object = None
        """With `_keys`, what was on disk when the checker was built."""
        self._building: asyncio.Task[None] | None = None
        self._fetching: asyncio.Task[None] | None = None

    @property
    def downloading(self) -> bool:
        return self._fetching is not None and not self._fetching.done()

    def warm_up(self) -> None:
        # With nothing at all to check with, what failed before is worth another try.
        self.fetch(retry=not store.stamp() and not any(_at_hand()))
        self._rebuild()

    def fetch(self, *, retry: bool) -> None:
        """Download the catalogue's missing tokenizers in the background."""
        if not self.downloading and catalogue.wanted(retry=retry):
            self._fetching = _in_background(self._fetch(retry), self._on_error)

    async def current(self) -> Checker:
        """Holds every key that the user has stored by now. It waits for no download."""
        while self._checker is None or self._keys != _stored():
            await asyncio.shield(self._rebuild())
        try_again = self._checker.broken and time.monotonic() - self._built > _RETRY_SECONDS
        if try_again or (not self.downloading and self._tokenizers != _at_hand()):
            self._rebuild()
        return self._checker

    async def own_first(self) -> Loaded:
        """The user's keys alone, which never wait for the catalogue. As `ready` if there is nothing to leave out."""
        stored = _stored()
        if self._own is None or self._own[0] != stored:
            building = asyncio.to_thread(Checker.for_user, catalogue=False)
            self._own = stored, asyncio.create_task(building)
        own = await asyncio.shield(self._own[1])
        if own.keys and not own.broken and any(_at_hand()):
            return Loaded(own, digest(stored), own_only=True)
        return await self.ready()

    async def ready(self) -> Loaded:
        """As `current`, but someone who has no key of their own waits for the catalogue."""
        checker = await self.current()
        if not checker.keys:
            for task in (self._fetching, self._building):
                if task and not task.done():
                    await asyncio.shield(task)
            checker = await self.current()
        return Loaded(checker, digest(self._keys, self._tokenizers, [note.name for note in checker.broken]))

    def _rebuild(self) -> asyncio.Task[None]:
        if self._building is None or self._building.done():
            self._building = _in_background(self._build(), self._on_error)
        return self._building

    async def _build(self) -> None:
        stamps = _stored(), _at_hand()
        self._checker = await asyncio.to_thread(_warm_checker)
        (self._keys, self._tokenizers), self._built = stamps, time.monotonic()
        self.on_loaded(self._checker)

    async def _fetch(self, retry: bool) -> None:
        await asyncio.to_thread(catalogue.fetch_tokenizers, retry=retry)
        # A build that began before the download ended has missed it.
        if self._building:
            await asyncio.wait([self._building])
        await self._rebuild()


def _stored() -> object:
    return store.stamp(), helpers.stamp()


def _at_hand() -> list[bool]:
    return [tokenizers.is_at_hand(family.tokenizer) for family in catalogue.families()]


def _warm_checker() -> Checker:
    checker = Checker.for_user()
    with suppress(WmlensError):  # There may be no key yet.
        checker.check(_WARM_UP)
    return checker


def _in_background(
    work: Coroutine[None, None, None], on_error: Callable[[Exception], object]
) -> asyncio.Task[None]:
    """Nobody need await the task: its failure is logged all the same."""

    def log_failure(task: asyncio.Task[None]) -> None:
        if not task.cancelled() and isinstance(error := task.exception(), Exception):
            on_error(error)

    task = asyncio.create_task(work)
    task.add_done_callback(log_failure)
    return task
