"""The server's state, and all that it sends unasked."""

import asyncio
from contextlib import suppress
from importlib.metadata import version
from operator import attrgetter
from typing import Any

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from wmcore.errors import WmlensError
from wmcore.wording import left_out
from wmlsp.buffer import Buffer
from wmlsp.draft import Draft
from wmlsp.freshness import keep_fresh
from wmlsp.messages import plain
from wmlsp.settings import Settings

STATUS = "wmlens/status"


class Session(LanguageServer):
    def __init__(self) -> None:
        super().__init__("wmlens", version("wmlens"))
        # pygls's own copy of a text is corrupted by an edit after a form feed, so it must keep none.
        for method in (
            types.TEXT_DOCUMENT_DID_OPEN,
            types.TEXT_DOCUMENT_DID_CHANGE,
            types.TEXT_DOCUMENT_DID_CLOSE,
        ):
            del self.protocol.fm.builtin_features[method]
        self.settings = Settings()
        self.buffers: dict[str, Buffer] = {}
        self._last_closed: Buffer | None = None
        self._freshening: asyncio.Task[None] | None = None
        self._problems: set[str] = set()
        self._hinted: set[str] = set()
        """The documents that were last shown with hidden characters."""

    def can(self, capability: str) -> Any:
        """A capability of the client's by its dotted name, or None if it or a part of its name is left out."""
        with suppress(AttributeError):
            return attrgetter(capability)(self.client_capabilities)
        return None

    @property
    def wants_status(self) -> bool:
        """Such a client draws the highlights and badges itself."""
        experimental = self.client_capabilities.experimental
        return isinstance(experimental, dict) and bool(experimental.get("wmlensStatus"))

    def configure(self, options: object) -> None:
        try:
            settings = self.settings.updated(options)
        except WmlensError as error:
            self.say(str(error), types.MessageType.Error)
            return
        if settings != self.settings:
            self.settings = settings
            for buffer in self.buffers.values():
                buffer.configure(settings)
                self.show(buffer)

    def open(self, item: types.TextDocumentItem) -> None:
        self.close(item.uri)
        encoding = types.PositionEncodingKind(self.workspace.position_encoding).value
        self.buffers[item.uri] = buffer = Buffer(item, encoding, self.settings, self.show)
        self._hand_over(self._last_closed, [buffer])
        self._last_closed = None
        self._freshening = self._freshening or asyncio.create_task(keep_fresh(self.buffers))
        self.show_status(buffer)

    def close(self, uri: str) -> None:
        if buffer := self.buffers.pop(uri, None):
            buffer.close()
            self._last_closed = buffer
            self._hand_over(buffer, list(self.buffers.values()))
            self._hinted.discard(uri)
            self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, []))

    def shut_down(self) -> None:
        if self._freshening:
            self._freshening.cancel()
        while self.buffers:
            self.buffers.popitem()[1].close()

    def show(self, buffer: Buffer) -> None:
        diagnostics = [buffer.diagnostic(finding) for finding in buffer.findings()]
        self.text_document_publish_diagnostics(
            types.PublishDiagnosticsParams(buffer.uri, diagnostics, buffer.version)
        )
        self.show_status(buffer)
        self._refresh_hints(buffer)
        if buffer.watcher.problem:
            self._warn_once(buffer.watcher.problem)
        else:
            self._warn_of_unusable_keys(buffer.draft)

    def show_status(self, buffer: Buffer) -> None:
        if self.wants_status:
            self.protocol.notify(STATUS, buffer.status(buffer.findings()))

    def say(self, message: str, kind: types.MessageType = types.MessageType.Info) -> None:
        self.window_show_message(types.ShowMessageParams(kind, plain(message)))

    def _hand_over(self, closed: Buffer | None, buffers: list[Buffer]) -> None:
        """An editor may open a buffer's successor before it closes the buffer, or after."""
        for buffer in buffers:
            if closed and closed.dismissals and buffer.continues(closed):
                buffer.dismissals.take_over(closed.dismissals)
                self.show(buffer)

    def _warn_once(self, problem: str) -> None:
        if problem not in self._problems:
            self._problems.add(problem)
            self.say(problem, types.MessageType.Error)

    def _warn_of_unusable_keys(self, draft: Draft) -> None:
        """Without a status bar, a key that failed to load would look like a key that found nothing."""
        if draft.report:
            for note in draft.not_checked:
                if note.kind == "key":
                    self._warn_once(left_out(note, draft.report))

    def _refresh_hints(self, buffer: Buffer) -> None:
        if not (buffer.draft.hidden or buffer.uri in self._hinted) or self.wants_status:
            return
        (self._hinted.add if buffer.draft.hidden else self._hinted.discard)(buffer.uri)
        if self.can("workspace.inlay_hint.refresh_support"):
            self.workspace_inlay_hint_refresh(None)
