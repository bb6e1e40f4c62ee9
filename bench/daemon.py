"""The daemon through HTTP: one check, a class of DOCX files, many clients at once, and its memory."""

import argparse
import asyncio
import os
import statistics
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import cycle
from pathlib import Path
from unittest.mock import patch

import aiohttp
import psutil

from bench.table import head, row
from testkit.copies import docx_in_short_runs, zipped
from testkit.corpora import human_words
from wmcore import Checker, Key
from wmcore.home import cache_dir
from wmcore.keys import catalogue, store
from wmcore.text.tokens import tokenizers
from wmserver import lifecycle
from wmserver.classroom.submission import Submission
from wmserver.client import Client
from wmserver.messages.checks import Checked

KEY = Path(__file__).parents[1] / "examples/key.json"
CLASS_SIZE, WORDS, CLIENTS = 150, 1_000, 64


def essays(count: int) -> list[str]:
    words = human_words()
    step = min(WORDS, (len(words) - WORDS) // count)
    return [" ".join(words[at * step : at * step + WORDS]) for at in range(count)]


@contextmanager
def daemon(*, with_catalogue: bool) -> Iterator[psutil.Process]:
    """A warm daemon in a scratch home, with the example's key and no helper model."""
    downloads = cache_dir()
    with tempfile.TemporaryDirectory() as home:
        Path(home, "cache").symlink_to(downloads)
        with patch.dict(os.environ, WMLENS_HOME=home, WMLENS_CATALOGUE="on" if with_catalogue else "off"):
            store.add(Key.load(KEY))
            try:
                Client().check("The first check waits for the keys to load.")
                yield psutil.Process(lifecycle.ensure().pid)
            finally:
                lifecycle.stop()


def megabytes(process: psutil.Process) -> float:
    """Resident, with its readers."""
    total = 0
    for each in (process, *process.children()):
        with suppress(psutil.NoSuchProcess):
            total += each.memory_info().rss
    return total / 1e6


def cpu_seconds(process: psutil.Process) -> float:
    """With its readers, living or ended."""
    return float(sum(sum(each.cpu_times()[:4]) for each in (process, *process.children())))


@contextmanager
def memory_samples(process: psutil.Process) -> Iterator[list[float]]:
    samples, done = [megabytes(process)], threading.Event()

    def sample() -> None:
        while not done.wait(0.25):
            samples.append(megabytes(process))

    sampler = threading.Thread(target=sample)
    sampler.start()
    try:
        yield samples
    finally:
        done.set()
        sampler.join()


def median_ms(check: Callable[[str], object], texts: list[str]) -> str:
    times = []
    for text in texts:
        start = time.perf_counter()
        check(text)
        times.append(time.perf_counter() - start)
    return f"{statistics.median(times) * 1e3:.1f} ms"


async def crowd(texts: list[str], seconds: float) -> tuple[int, int]:
    """How many checks were answered, and how many failed."""
    address, supply = lifecycle.ensure(), cycle(texts)
    deadline, outcomes = time.monotonic() + seconds, []

    async def client() -> None:
        async with aiohttp.ClientSession(headers={"Authorization": f"Bearer {address.token}"}) as session:
            while time.monotonic() < deadline:
                try:
                    async with session.post(f"{address.url}/v1/check", json={"text": next(supply)}) as reply:
                        outcomes.append(reply.ok and "verdict" in await reply.json())
                except aiohttp.ClientError:
                    outcomes.append(False)

    await asyncio.gather(*(client() for _ in range(CLIENTS)))
    return sum(outcomes), outcomes.count(False)


def show_crowd(process: psutil.Process, texts: list[str], seconds: float, keys: str) -> None:
    with memory_samples(process) as samples:
        answered, failed = asyncio.run(crowd(texts, seconds))
    quarter = max(1, len(samples) // 4)
    quarters = [statistics.median(samples[at * quarter : (at + 1) * quarter]) for at in range(4)]
    memory = ", ".join(f"{each:.0f}" for each in quarters)
    measured = f"{answered:,} checks, {failed} errors; MB in each quarter: {memory}"
    row(f"{CLIENTS} clients for {seconds:g} s, {keys}", measured, "no error, no growth")


def show_class(process: psutil.Process, texts: list[str], keys: str) -> None:
    archive = zipped({f"essay-{at}.docx": docx_in_short_runs(text) for at, text in enumerate(texts)})
    with memory_samples(process) as samples:
        start, worked = time.perf_counter(), cpu_seconds(process)
        results = [
            event.result for event in Client().check_file("a.zip", archive) if isinstance(event, Checked)
        ]
        Client().call("POST", "/v1/class", {"results": [result.model_dump() for result in results]})
        seconds, worked = time.perf_counter() - start, cpu_seconds(process) - worked
    checked = sum(isinstance(result, Submission) for result in results)
    row(
        f"{checked} DOCX essays of {WORDS:,} words, {keys}",
        f"{seconds:.1f} s ({worked:.1f} s of CPU)",
        "20 s",
    )
    row("most memory during that class, readers included", f"{max(samples):.0f} MB", "500 MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=60, help="how long the many clients go on")
    seconds, texts = parser.parse_args().seconds, essays(CLASS_SIZE)
    tokenizers.load(Key.load(KEY).tokenizer)
    catalogue.fetch_tokenizers()
    head("case", "measured", "aim")
    with daemon(with_catalogue=False) as process:
        row(f"{WORDS:,} words, one key, over HTTP (median)", median_ms(Client().check, texts), "15 ms")
        row("the same without the daemon", median_ms(Checker([KEY], helper=False).check, texts), "")
        show_crowd(process, texts, seconds, "one key")
    with daemon(with_catalogue=True) as process:
        listed = Client().keys()
        keys = f"{len(listed.own) + len(listed.catalogue)} keys on {len(listed.models)} tokenizers"
        row(f"memory at rest, {keys}", f"{megabytes(process):.0f} MB", "500 MB")
        show_class(process, texts, keys)


if __name__ == "__main__":
    main()
