"""A huge or stuck document holds up nobody, and work that nobody waits for stops."""

import asyncio
import json
import select
import threading
from contextlib import closing, suppress

import psutil
import pytest

from testkit.classroom import ESSAY, UNMARKED
from testkit.copies import zipped
from testkit.daemon import form, wait_for
from wmserver.client import AsyncClient
from wmserver.daemon import parser_process
from wmserver.daemon.parser_pool import ParserPool
from wmserver.service.queues import WorkQueues

HUGE = UNMARKED * (3_000_000 // len(UNMARKED))


def busy(daemon):
    return daemon.call("GET", "/v1/health")["busy"]


def freeze_readers(daemon):
    """Makes the next files stick, one for each reader."""
    daemon.check_file("a.txt", "text")
    readers = psutil.Process(daemon.pid).children()
    for each in readers:
        each.suspend()
    return readers


def test_small_texts_pass_huge_ones_which_stop_when_dropped(daemon):
    huge = [daemon.start_request("POST", "/v1/check", {"text": HUGE}) for _ in range(5)]
    wait_for(lambda: busy(daemon))
    assert daemon.check(ESSAY)["verdict"] == "found"
    assert daemon.check_file("essay.txt", ESSAY)["essay.txt"]["report"]["verdict"] == "found"
    assert not select.select([connection.sock for connection in huge], [], [], 0)[0]
    for connection in huge:
        connection.close()
    wait_for(lambda: not busy(daemon))


def test_cancelling_the_async_client_stops_the_daemons_work(daemon, monkeypatch):
    monkeypatch.setenv("WMLENS_HOME", str(daemon.home))

    async def run():
        client = AsyncClient()
        # Were it not stopped, this would keep the daemon busy for minutes.
        check = asyncio.create_task(client.check_many([UNMARKED * 5] * 5_000))
        while not (await client.health()).busy:
            await asyncio.sleep(0.01)
        check.cancel()
        with suppress(asyncio.CancelledError):
            await check

    asyncio.run(run())
    wait_for(lambda: not any(busy(daemon) for _ in range(50)), seconds=5)


def test_a_stuck_file_holds_up_no_other_and_is_killed_when_dropped(daemon):
    stuck = freeze_readers(daemon)
    archive = zipped({f"{number}.txt": ESSAY for number in range(5)})
    upload = daemon.start_request("POST", "/v1/check/files", **form(("name", "a.zip"), ("file", archive)))
    with closing(upload), upload.getresponse() as lines:
        results = (line for line in lines if json.loads(line)["event"] == "result")
        for _ in range(5 - len(stuck)):
            assert json.loads(next(results))["result"]["report"]["verdict"] == "found"
        assert daemon.check_file("b.txt", ESSAY)["b.txt"]["report"]["verdict"] == "found"
        assert all(each.is_running() for each in stuck)
    wait_for(lambda: not any(each.is_running() for each in stuck))


@pytest.mark.parametrize(("fate", "cause"), [("suspend", "longer than the limit"), ("kill", "broke off")])
def test_a_reader_that_hangs_or_crashes_costs_only_its_file(monkeypatch, fate, cause):
    async def run():
        readers, before = ParserPool(), set(psutil.Process().children())

        async def read():
            return [item async for item in readers.read("file", "a.txt", b"Some text.")]

        await read()
        (process,) = set(psutil.Process().children()) - before
        with monkeypatch.context() as patch:
            patch.setattr(parser_process, "TIME_LIMIT", 0.3)
            getattr(process, fate)()
            (failure,) = await read()
        assert cause in failure.error
        assert (await read())[0].prose.text == "Some text."
        readers.close()
        await asyncio.sleep(0.1)

    asyncio.run(run())


def test_abandoned_work_ends_at_its_next_progress_and_queued_work_never_starts():
    started, steps = threading.Event(), []

    def endless(progress):
        started.set()
        while True:
            progress(0)

    async def run():
        lanes = WorkQueues()
        tasks = [asyncio.create_task(lanes.run("larger", work)) for work in (endless, steps.append)]
        await asyncio.to_thread(started.wait)
        for task in reversed(tasks):
            task.cancel()
            await asyncio.wait([task])
        return await asyncio.wait_for(lanes.run("larger", lambda _: "free"), 10)

    assert (asyncio.run(run()), steps) == ("free", [])
