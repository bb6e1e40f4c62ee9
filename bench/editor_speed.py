"""How soon the editor shows the result for the user's own key, and for all keys, with the real server and daemon."""

import argparse
import asyncio
import os
import random
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import psutil
from lsprotocol import types
from pygls.lsp.client import LanguageClient

from testkit.corpora import human_words, texts
from testkit.paths import REAL
from wmcore.home import cache_dir
from wmlsp.edits import Stretch
from wmlsp.positions import Lines
from wmlsp.session import STATUS
from wmlsp.settings import Settings
from wmserver import lifecycle
from wmserver.client import Client

DEBOUNCE_MS = Settings().debounce_ms
FILES = ((1_000, "markdown"), (5_000, "markdown"), (100_000, "markdown"), (100_000, "latex"))
EDITS = ("a keystroke", "100 marked words pasted", "a keystroke in them", "deleting them")


@contextmanager
def scratch_home() -> Iterator[Path]:
    """An empty WMLENS_HOME that shares the tokenizers that are already downloaded."""
    cache = cache_dir()
    cache.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        os.environ["WMLENS_HOME"] = folder
        cache_dir().symlink_to(cache)
        try:
            yield Path(folder)
        finally:
            lifecycle.stop()


class Wait(NamedTuple):
    """In milliseconds."""

    own_key: float
    all_keys: float


class Document:
    def __init__(self, client: LanguageClient, statuses: "asyncio.Queue[Any]", text: str, uri: str) -> None:
        self._client, self._statuses, self._uri, self._version = client, statuses, uri, 0
        self.text = text
        self.highlights = 0

    async def open(self, language: str) -> Wait:
        item = types.TextDocumentItem(self._uri, language, 0, self.text)
        start = time.perf_counter()
        self._client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        return await self._settled(start)

    async def edit(self, stretch: Stretch, new: str) -> Wait:
        change = types.TextDocumentContentChangePartial(Lines(self.text, "utf-16").range(stretch), new)
        self.text = self.text[: stretch.start] + new + self.text[stretch.end :]
        self._version += 1
        name = types.VersionedTextDocumentIdentifier(self._version, self._uri)
        start = time.perf_counter()
        self._client.text_document_did_change(types.DidChangeTextDocumentParams(name, [change]))
        return await self._settled(start + DEBOUNCE_MS / 1000)

    def close(self) -> None:
        name = types.TextDocumentIdentifier(self._uri)
        self._client.text_document_did_close(types.DidCloseTextDocumentParams(name))

    async def _settled(self, start: float) -> Wait:
        """Until the diagnostics and the status of this version were in."""
        times = []
        while True:
            status = await self._statuses.get()
            if status.state == "error":
                raise SystemExit(status.details[0])
            if (status.uri, status.version) != (self._uri, self._version) or status.label == "Checking":
                continue
            times.append((time.perf_counter() - start) * 1000)
            if status.state != "checking":
                self.highlights = sum(highlight.kind == "marked-passage" for highlight in status.highlights)
                return Wait(times[0], times[-1])


async def row(document: Document, language: str, rounds: int) -> str:
    opening = await document.open(language)
    before = cpu_seconds()
    chance, times, found = random.Random(len(document.text)), defaultdict(list), 0
    for marked in chance.sample([text for text in texts("opt-synthid") if len(text.split()) > 100], rounds):
        at = document.text.index(". ", chance.randrange(len(document.text) - 1_000)) + 1
        passage = escaped(" " + " ".join(marked.split()[:100]), language)
        middle = at + len(passage) // 2
        edits = (
            (Stretch(at, at), " "),
            (Stretch(at, at), passage),
            (Stretch(middle, middle), "s"),
            (Stretch(at, at + len(passage) + 1), ""),
        )
        for name, edit in zip(EDITS, edits, strict=True):
            times[name].append(await document.edit(*edit))
            found += name == EDITS[1] and document.highlights > 0
    cpu = (cpu_seconds() - before) * 1000 / (rounds * len(EDITS))
    document.close()
    cells = [medians(times[name]) for name in EDITS]
    return f"{' | '.join(cells)} | {cpu:.0f} | {found} of {rounds} | {medians([opening])}"


def cpu_seconds() -> float:
    """Of the server and the daemon. Unlike the clock, it hardly depends on what else the machine does."""
    return sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children())


def medians(waits: list[Wait]) -> str:
    return "; ".join(f"{statistics.median(times):,.0f}" for times in zip(*waits, strict=True))


def escaped(text: str, language: str) -> str:
    return text.translate({ord(sign): f"\\{sign}" for sign in "$%&#_{}"}) if language == "latex" else text


async def measure(rounds: int) -> None:
    client, statuses = LanguageClient("bench", "0"), asyncio.Queue[Any]()
    client.feature(STATUS)(lambda status: statuses.put_nowait(status))
    client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda _: None)
    await client.start_io(sys.executable, "-m", "wmlens", "lsp")
    await client.initialize_async(
        types.InitializeParams(types.ClientCapabilities(experimental={"wmlensStatus": True}))
    )
    print(
        f"| file | {' | '.join(EDITS)} | CPU, an edit | pastes found | opening |\n{'|---' * (len(EDITS) + 4)}|"
    )
    for words, language in FILES:
        text = escaped(" ".join(human_words()[-words:]), language)
        document = Document(client, statuses, text, f"file:///{words}.{language}")
        print(f"| {words:,} words, {language} | {await row(document, language, rounds)} |", flush=True)
    await client.shutdown_async(None)
    client.exit(None)
    await client.stop()  # type: ignore[no-untyped-call]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=6)
    options = parser.parse_args()
    human_words()
    with scratch_home() as home:
        (home / "keys").mkdir()
        (home / "keys/own.json").write_bytes((REAL / "opt-synthid.key.json").read_bytes())
        daemon = Client()
        while daemon.health().downloading:
            time.sleep(0.2)
        keys = len(daemon.check("Warming up.").keys)
        print(f"Median milliseconds after the pause in typing: for the user's own key; for all {keys} keys\n")
        asyncio.run(measure(options.rounds))


if __name__ == "__main__":
    main()
