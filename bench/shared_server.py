"""A real shared server: a crowd of members, a class, a run of near-duplicates, and kill -9 in mid-write."""

import asyncio
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import count
from pathlib import Path
from unittest.mock import patch

import aiohttp

from bench import table
from bench.daemon import CLASS_SIZE, KEY, essays
from testkit.corpora import texts
from wmcore import Key
from wmcore.home import cache_dir
from wmcore.keys import store
from wmserver.members import log
from wmserver.members.database import Database, members_path
from wmserver.members.roster import Members

CROWD, EACH, KILLS = 100, 5, 5
_ADDER = """
import itertools, sys, time
from wmserver.members.database import Database, members_path
from wmserver.members.roster import Members
members = Members(Database(members_path()))
for number in itertools.count():
    print(members.add(f"{sys.argv[1]} {number}"), flush=True)
    time.sleep(0.01)
"""
"""Another writer, as `wmlens members add` is."""


@contextmanager
def process(*arguments: str) -> Iterator[tuple["subprocess.Popen[str]", str]]:
    """With its first line of output. It ends by kill -9."""
    with subprocess.Popen([sys.executable, *arguments], stdout=subprocess.PIPE, text=True) as child:
        try:
            assert child.stdout
            yield child, child.stdout.readline()
        finally:
            child.kill()


@contextmanager
def server() -> Iterator[tuple["subprocess.Popen[str]", str]]:
    """With its address, once it has loaded its keys."""
    with process("-m", "wmlens", "serve", "--shared") as (child, line):
        url = line.split()[3].rstrip(".")
        asyncio.run(statuses(url, add(f"warm-up {child.pid}"), ["The first check waits for the keys."]))
        yield child, url


def add(name: str, allowance: int = 600) -> str:
    with closing(Database(members_path())) as database:
        return Members(database).add(name, allowance)


async def statuses(url: str, token: str, some: list[str], seconds: list[float] | None = None) -> list[int]:
    """One member's requests, in turn. They end at the first that breaks, whose status is 0."""
    seen = []
    async with aiohttp.ClientSession(headers={"Authorization": f"Bearer {token}"}) as session:
        for text in some:
            start = time.perf_counter()
            try:
                async with session.post(f"{url}/v1/check", json={"text": text}) as reply:
                    await reply.json()
                    seen.append(reply.status)
            except aiohttp.ClientError:
                return [*seen, 0]
            if seconds is not None:
                seconds.append(time.perf_counter() - start)
    return seen


def load(url: str, label: str, shares: list[list[str]]) -> None:
    tokens, seconds = [add(f"{label} {number}") for number in range(len(shares))], list[float]()

    async def together() -> list[list[int]]:
        return await asyncio.gather(
            *(statuses(url, *pair, seconds) for pair in zip(tokens, shares, strict=True))
        )

    start = time.perf_counter()
    seen = Counter(status for own in asyncio.run(together()) for status in own)
    took, asked = time.perf_counter() - start, sum(map(len, shares))
    table.row(label, asked, asked - seen[200], f"{took:.1f} s", f"{statistics.median(seconds) * 1e3:.0f} ms")


def service(run: list[str]) -> None:
    with server() as (_, url):
        table.head("essays of 1,000 words", "checks", "errors", "in all", "median wait")
        some = essays(CROWD * EACH)
        load(url, f"{CROWD} members at once", [some[number::CROWD] for number in range(CROWD)])
        load(url, "one member's class", [essays(CLASS_SIZE)])
        set_text, own = (
            " ".join(" ".join(texts("human-news")).split()[:700]),
            texts("human-essays")[-CLASS_SIZE:],
        )
        load(
            url, "a class that shares a set text of 700 words", [[f"{set_text}\n\n{essay}" for essay in own]]
        )
        table.head("one word changed each time", "first 429")
        table.row(
            f"{len(run)} queries", f"query {asyncio.run(statuses(url, add('prober'), run)).index(429) + 1}"
        )


async def kill_while_writing(
    url: str, tokens: dict[str, str], victims: list["subprocess.Popen[str]"], delay: float
) -> Counter[str]:
    """How many answers each member got."""
    supply = texts("human-essays")
    work = asyncio.gather(*(statuses(url, token, supply) for token in tokens.values()))
    await asyncio.sleep(delay)
    for victim in victims:
        victim.kill()
    return Counter({name: seen.count(200) for name, seen in zip(tokens, await work, strict=True)})


def crashes(run: list[str]) -> None:
    busy = {name: add(name) for name in (f"busy {number}" for number in range(20))}
    spent, stopped, added = add("spent", 1), add("stopped"), list[str]()
    answered, lifted, chance, fresh = Counter[str](), 0, random.Random(0), count()
    for turn in range(KILLS + 1):
        with server() as (child, url):
            if not turn:
                asyncio.run(statuses(url, spent, run[:1]))
                asyncio.run(statuses(url, stopped, run))
            for token in spent, stopped:
                lifted += asyncio.run(statuses(url, token, [f"{run[0]} again {next(fresh)}"])) != [429]
            if turn < KILLS:
                with process("-c", _ADDER, f"turn {turn}") as (adder, first):
                    answered += asyncio.run(
                        kill_while_writing(url, busy, [child, adder], chance.uniform(0.5, 1))
                    )
                    added += (first + adder.communicate()[0]).split()

    with closing(Database(members_path())) as database:
        members, counted = Members(database), Counter[str]()
        for line in log.lines(database):
            counted[line.member] += line.texts
        lost = sum(members.holder_of(token) is None for token in added)
        with database.transaction() as tables:
            (integrity,) = tables.execute("PRAGMA integrity_check").fetchone()
    table.head(f"after {KILLS} kills of the server and of a second writer", "made", "lost")
    table.row("members", len(added), lost)
    table.row("answered checks, as counted on disk", answered.total(), (answered - counted).total())
    table.row("limits already reached, tried after each start", 2 * (KILLS + 1), lifted)
    print(f"\nSQLite's integrity check: {integrity}")


def main() -> None:
    downloads, run = cache_dir(), [f"{essays(1)[0]} {number}" for number in range(50)]
    with tempfile.TemporaryDirectory() as home:
        Path(home, "cache").symlink_to(downloads)
        with patch.dict(os.environ, WMLENS_HOME=home, WMLENS_CATALOGUE="off"):
            store.add(Key.load(KEY))
            service(run)
            crashes(run)


if __name__ == "__main__":
    main()
