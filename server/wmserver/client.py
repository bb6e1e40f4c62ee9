"""The daemon's client, for plain code and for asyncio. Every call finds the daemon or starts it.

    report = Client().check(text)
    report = await AsyncClient().check(text, kind="html")

Calls raise `WmlensError`. Importing this loads neither aiohttp nor numba.
"""

import asyncio
import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from typing import Any, TypedDict, TypeVar, Unpack

from pydantic import TypeAdapter

from wmcore.errors import WmlensError
from wmcore.report import Basis, Failure
from wmserver import lifecycle
from wmserver.forms import form
from wmserver.link import BROKEN, Link
from wmserver.messages.checks import BatchReply, FileEvent, Finished
from wmserver.messages.control import Health
from wmserver.messages.keys import KeyList
from wmserver.service.worded import WordedReport

_T = TypeVar("_T")
_DIED = ("The daemon stopped before it answered", "Try again. If it keeps happening, read its daemon.log.")


class Options(TypedDict, total=False):
    kind: str
    """The text's markup, as `wmcore.text.markup.prose_of` names it."""
    source: str
    false_alarm: float
    ignore: str
    """Text that must not count, such as an assignment's prompt."""
    quick: bool
    """Leave out the slow helper model; the report's `helper` says whether it had work to do."""
    thorough: bool
    """Let the helper model read everything."""
    own_first: bool
    """Answer at once for the user's own keys; the report says whether it is `preliminary`."""
    remotes: bool
    """Also send the text to the user's remotes: only for a check that the user asked for."""


class Client:
    """Holds no connection between calls, so it outlives any number of daemons."""

    def __init__(self) -> None:
        self._link: Link | None = None
        self._dropped = False

    def check(self, text: str, **options: Unpack[Options]) -> WordedReport:
        return WordedReport.model_validate(self.call("POST", "/v1/check", {"text": text, **options}))

    def check_many(self, texts: Sequence[str], **options: Unpack[Options]) -> list[WordedReport | Failure]:
        """One result for each text, in order. Each text has the whole of `false_alarm` to itself."""
        reply = self.call("POST", "/v1/check/batch", {"texts": list(texts), **options})
        return BatchReply.model_validate(reply).reports

    def check_file(
        self,
        name: str,
        content: bytes,
        *,
        ignore: str = "",
        false_alarm: float | None = None,
        remotes: bool = False,
    ) -> Iterator[FileEvent]:
        """The events of checking a document or a ZIP of them, as they happen."""
        fields = {
            "ignore": ignore,
            "false_alarm": str(false_alarm or ""),
            "remotes": str(remotes),
        }
        events = TypeAdapter[FileEvent](FileEvent)
        event = None
        try:
            with closing(lifecycle.connect()) as link:
                for line in link.send("POST", "/v1/check/files", *form(fields, [(name, content)])):
                    yield (event := events.validate_json(line))
        except BROKEN as error:
            raise WmlensError(*_DIED) from error
        if not isinstance(event, Finished):
            raise WmlensError(*_DIED)

    def page_url(self, text: str | None = None, **options: Unpack[Options]) -> str:
        """An address that opens the page signed in, once. With a text, it opens on that text's report."""
        message = {} if text is None else {"check": {"text": text, **options}}
        return str(self.call("POST", "/v1/tickets", message)["url"])

    def basis(self, **options: Unpack[Options]) -> Basis:
        """What a check with these options would rest on now, to compare with a report's `basis`."""
        settings = {name: value for name, value in options.items() if name not in ("kind", "source")}
        return Basis.model_validate(self.call("POST", "/v1/basis", settings))

    def keys(self) -> KeyList:
        return KeyList.model_validate(self.call("GET", "/v1/keys"))

    def health(self) -> Health:
        return Health.model_validate(self.call("GET", "/v1/health"))

    def call(self, method: str, path: str, message: object = None) -> Any:
        """Any JSON request. If the daemon dies meanwhile, a new one is asked once more."""
        return self._retried(lambda link: link.call(method, path, message))

    def upload(self, path: str, fields: dict[str, str], files: Sequence[tuple[str, bytes]]) -> Any:
        """Any request with a form and a JSON reply. `files` are names with contents."""
        return self._retried(lambda link: json.load(link.send("POST", path, *form(fields, files))))

    def _retried(self, ask: Callable[[Link], Any]) -> Any:
        for _ in range(2):
            with closing(lifecycle.connect()) as link, suppress(*BROKEN):
                self._link = link
                if not self._dropped:
                    return ask(link)
            if self._dropped:
                break
        raise WmlensError(*_DIED)

    def drop(self) -> None:
        """From another thread: abandon the call in flight, and with it this client."""
        self._dropped = True
        if self._link:
            self._link.drop()


class AsyncClient:
    """The same calls, awaitable. Cancelling one stops the daemon's work on it."""

    async def check(self, text: str, **options: Unpack[Options]) -> WordedReport:
        return await _in_thread(lambda client: client.check(text, **options))

    async def check_many(
        self, texts: Sequence[str], **options: Unpack[Options]
    ) -> list[WordedReport | Failure]:
        return await _in_thread(lambda client: client.check_many(texts, **options))

    async def page_url(self, text: str | None = None, **options: Unpack[Options]) -> str:
        return await _in_thread(lambda client: client.page_url(text, **options))

    async def basis(self, **options: Unpack[Options]) -> Basis:
        return await _in_thread(lambda client: client.basis(**options))

    async def keys(self) -> KeyList:
        return await _in_thread(Client.keys)

    async def health(self) -> Health:
        return await _in_thread(Client.health)

    async def call(self, method: str, path: str, message: object = None) -> Any:
        return await _in_thread(lambda client: client.call(method, path, message))

    async def upload(self, path: str, fields: dict[str, str], files: Sequence[tuple[str, bytes]]) -> Any:
        return await _in_thread(lambda client: client.upload(path, fields, files))


async def _in_thread(call: Callable[[Client], _T]) -> _T:
    client = Client()
    try:
        return await asyncio.to_thread(call, client)
    except asyncio.CancelledError:
        client.drop()
        raise
