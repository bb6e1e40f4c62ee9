"""An editor made of pytest-lsp's client. It counts columns by itself, not with the server's code."""

import asyncio
import os
import re
import sys
import time
from contextlib import asynccontextmanager
from itertools import count
from pathlib import Path

import pytest_lsp
from lsprotocol import types

from testkit.daemon import Daemon

_NUMBERS = count()
_UNITS = {"utf-8": lambda c: len(c.encode()), "utf-16": lambda c: 1 + (c > "\uffff"), "utf-32": lambda c: 1}


def daemon_in(env):
    return Daemon.of(Path(env["WMLENS_HOME"]))


async def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        await asyncio.sleep(0.01)
    return value


@asynccontextmanager
async def editor_with(env, encoding="utf-16", *, wants_status=True, **settings):
    config = pytest_lsp.ClientServerConfig(
        [sys.executable, "-m", "wmlens", "lsp"], server_env=os.environ | env
    )
    client = await config.start()
    editor = Editor(client, encoding, env)
    hover = types.HoverClientCapabilities(content_format=[types.MarkupKind.Markdown])
    capabilities = types.ClientCapabilities(
        general=types.GeneralClientCapabilities(position_encodings=[encoding]),
        text_document=types.TextDocumentClientCapabilities(hover=hover),
        window=types.WindowClientCapabilities(show_document=types.ShowDocumentClientCapabilities(True)),
        experimental={"wmlensStatus": wants_status},
    )
    options = {"wmlens": {"debounceMs": 20, **settings}}
    try:
        reply = await client.initialize_session(
            types.InitializeParams(capabilities, initialization_options=options)
        )
        assert reply.capabilities.position_encoding == encoding
        yield editor
    finally:
        await asyncio.wait_for(client.shutdown_session(), 20)
        await client.stop()


class Editor:
    def __init__(self, client, encoding, env):
        self.client, self.encoding, self.env = client, encoding, env
        self.statuses = []
        client.feature("wmlens/status")(lambda params: self.statuses.append(params))

    def open(self, text, language="plaintext", uri=None):
        tab = Tab(self, uri or f"file:///essay-{next(_NUMBERS)}", text)
        item = types.TextDocumentItem(tab.uri, language, 0, text)
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        return tab

    async def checked(self, *arguments, **options):
        tab = self.open(*arguments, **options)
        await tab.settled()
        return tab


class Tab:
    def __init__(self, editor, uri, text):
        self.editor, self.client, self.uri, self.text, self.version = editor, editor.client, uri, text, 0
        self.name = types.TextDocumentIdentifier(uri)

    def position(self, offset):
        lines = re.split("\r\n|\r|\n", self.text[:offset])
        return types.Position(len(lines) - 1, sum(map(_UNITS[self.editor.encoding], lines[-1])))

    def offset(self, position):
        starts = [0, *(end.end() for end in re.finditer("\r\n|\r|\n", self.text))]
        offset, left = starts[position.line], position.character
        while left > 0:
            offset, left = offset + 1, left - _UNITS[self.editor.encoding](self.text[offset])
        assert left == 0, "the column is inside a character"
        return offset

    def range_of(self, part):
        start = self.text.index(part)
        return types.Range(self.position(start), self.position(start + len(part)))

    def replace(self, old, new):
        change = types.TextDocumentContentChangePartial(self.range_of(old), new)
        self.send([change], self.text.replace(old, new, 1))

    def append(self, new):
        end = self.position(len(self.text))
        self.send([types.TextDocumentContentChangePartial(types.Range(end, end), new)], self.text + new)

    def overwrite(self, text):
        self.send([types.TextDocumentContentChangeWholeDocument(text)], text)

    def send(self, changes, text):
        self.text, self.version = text, self.version + 1
        name = types.VersionedTextDocumentIdentifier(self.version, self.uri)
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(name, changes))

    @property
    def statuses(self):
        return [status for status in self.editor.statuses if status.uri == self.uri]

    async def settled(self):
        """The first status of this version that is not "checking", or a later one."""

        def current():
            last = self.statuses[-1] if self.statuses else None
            return last and last.version == self.version and last.state != "checking" and last

        return await until(current)

    @property
    def diagnostics(self):
        return list(self.client.diagnostics.get(self.uri, []))

    def shown(self, code="marked-passage"):
        ranges = [diagnostic.range for diagnostic in self.diagnostics if diagnostic.code == code]
        return [self.text[self.offset(at.start) : self.offset(at.end)] for at in ranges]

    async def close(self):
        """Its statuses are forgotten, since another document may take its name."""
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(self.name))
        await self.hover(self.text)  # By its answer, the server has closed the document.
        self.editor.statuses[:] = [status for status in self.editor.statuses if status.uri != self.uri]

    async def hover(self, part):
        hover = await self.client.text_document_hover_async(
            types.HoverParams(self.name, self.range_of(part).start)
        )
        return hover and hover.contents.value

    async def run(self, command, part=None, files=()):
        more = self.range_of(part) if part else [path.as_uri() for path in files]
        arguments = [self.uri, more] if more else [self.uri]
        return await self.client.workspace_execute_command_async(
            types.ExecuteCommandParams(command, arguments)
        )

    async def actions(self, part, **context):
        params = types.CodeActionParams(
            self.name, self.range_of(part), types.CodeActionContext([], **context)
        )
        return {action.title: action for action in await self.client.text_document_code_action_async(params)}
