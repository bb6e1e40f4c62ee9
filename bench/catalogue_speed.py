"""The whole catalogue, with every tokenizer of which there is a copy: the library, the daemon and the command."""

import os
import statistics
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import psutil

from bench import table
from bench.command import run_check
from testkit.corpora import human_words
from testkit.paths import ROOT
from testkit.tokenizer_copies import FOLDER, fill_home
from wmcore import Checker, Key
from wmcore.keys import catalogue, store
from wmserver import lifecycle
from wmserver.client import Client

KEY, ESSAY = ROOT / "examples/key.json", ROOT / "examples/essay.txt"
WARM_UP, TIMED = 5, 20


def medians(check: Callable[[str], Any], first: int = 0) -> tuple[float, float]:
    """Milliseconds on the clock and of this process's CPU, for texts of 1,000 words that were not seen before."""
    times = []
    for number in range(first, first + WARM_UP + TIMED):
        text = " ".join(human_words()[number * 1000 : number * 1000 + 1000])
        began, used = time.perf_counter(), time.process_time()
        check(text)
        times.append((time.perf_counter() - began, time.process_time() - used))
    clock, cpu = zip(*times[WARM_UP:], strict=True)
    return 1e3 * statistics.median(clock), 1e3 * statistics.median(cpu)


def command_row(name: str, *arguments: str | Path) -> None:
    seconds, megabytes = sorted(run_check(*arguments) for _ in range(7))[3]
    table.row(f"the command on one essay, {name}", f"{seconds:.2f} s", f"{megabytes:.0f} MB")


def main() -> None:
    os.environ["WMLENS_HOME"] = str(fill_home(FOLDER / "home"))
    store.add(Key.load(KEY), replace=True)
    keys, absent = catalogue.load()
    checker = Checker([], catalogue=keys, helper=False)
    families, trials = len(catalogue.families()) - len(absent), len(checker.shares)
    table.head("job", "time", "also")
    clock, cpu = medians(checker.check)
    table.row(
        f"the library, {trials} trials on {families} tokenizers",
        f"{clock:.0f} ms",
        f"{cpu / trials:.2f} ms of CPU a trial; {psutil.Process().memory_info().rss / 1e6:.0f} MB",
    )
    command_row("from cold, one key", "--key", KEY, ESSAY)
    command_row("from cold, one key and the catalogue", ESSAY)
    try:
        daemon = psutil.Process(lifecycle.ensure().pid)
        whole = medians(Client().check, 30)[0]
        table.row(
            "HTTP, one key and the catalogue", f"{whole:.0f} ms", f"{daemon.memory_info().rss / 1e6:.0f} MB"
        )
        table.row(
            "HTTP, the own key first", f"{medians(partial(Client().check, own_first=True), 60)[0]:.1f} ms", ""
        )
        command_row("with the daemon running", ESSAY)
    finally:
        lifecycle.stop()


if __name__ == "__main__":
    main()
