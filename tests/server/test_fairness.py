"""A huge or stuck document holds up nobody, and work that nobody waits for stops."""

import asyncio
import json
import select
import threading
from contextlib import closing

import psutil
import pytest

from testkit.classroom import ESSAY, UNMARKED
from testkit.copies import zipped
from testkit.daemon import EXAMPLE_KEY, Daemon, form, home_with_keys, wait_for
from wmcore import Checker, Prose
from wmserver import state
from wmserver.client import AsyncClient
from wmserver.daemon import context, parser_process
from wmserver.daemon.app import build_app
from wmserver.daemon.parser_pool import ParserPool
from wmserver.daemon.run import Site, _start, listen, new_address
from wmserver.service.background import background_loop
from wmserver.service.queues import WorkQueues

ENDLESS = f"This check never ends by itself. {UNMARKED}"
HUGE = ENDLESS * (1_100_000 // len(ENDLESS))


@pytest.fixture
def fates(monkeypatch):
    """What became of each check of a text that starts with `ENDLESS`.

    Such a check stays at its first step, reporting progress, until the test is over. So if it ends before that,
    it was stopped, however fast or slow the machine is.
    """
    fates, over, real = [], threading.Event(), Checker.check

    def check(self, text, *, progress=lambda _: None, **options):
        if not (isinstance(text, Prose) and text.text.startswith(ENDLESS[:40])):
            return real(self, text, progress=progress, **options)

        def stay(done):
            while not over.wait(0.01):
                progress(done)
            raise TimeoutError("the test is over")

        fates.append("running")
        fate = "stopped"
        try:
            report, fate = real(self, text, progress=stay, **options), "finished"
            return report
        finally:
            fates[fates.index("running")] = fate

    monkeypatch.setattr(Checker, "check", check)
    yield fates
    over.set()


@pytest.fixture
def daemon_here(tmp_path, monkeypatch):
    """The real daemon, but in this process, where `fates` can reach its checks."""
    monkeypatch.setenv("WMLENS_HOME", str(home := home_with_keys(tmp_path)))
    monkeypatch.setenv("WMLENS_CATALOGUE", "off")
    served = context.Daemon(new_address(listener := listen(0)))
    state.write_address(served.address)

    async def stop():
        await runner.cleanup()
        served.parsers.close()
        await asyncio.sleep(0.1)

    with background_loop() as start:
        runner = start(_start(Site(build_app(served), listener))).result()
        yield Daemon.of(home)
        start(stop()).result()


def busy(daemon):
    return daemon.call("GET", "/v1/health")["busy"]


def freeze_readers(daemon):
    """Makes the next files stick, one for each reader."""
    daemon.check_file("a.txt", "text")
    readers = psutil.Process(daemon.pid).children()
    for each in readers:
        each.suspend()
    return readers


@pytest.mark.parametrize(
    ("path", "asked"),
    [
        ("/v1/check", {"message": {"text": ENDLESS}}),
        ("/v1/check/batch", {"message": {"texts": [ENDLESS] * 3}}),
        ("/v1/check/files", form(("name", "a.txt"), ("file", ENDLESS))),
    ],
    ids=["text", "batch", "file"],
)
def test_the_work_on_a_dropped_request_stops(daemon_here, fates, path, asked):
    with closing(daemon_here.start_request("POST", path, **asked)):
        wait_for(lambda: fates)
        assert (busy(daemon_here), fates) == (1, ["running"])
    wait_for(lambda: not busy(daemon_here))
    assert daemon_here.check(ESSAY)["verdict"] == "found"
    assert fates == ["stopped"]


def test_small_texts_pass_huge_ones_which_stop_when_dropped(daemon_here, fates):
    huge = [daemon_here.start_request("POST", "/v1/check", {"text": HUGE}) for _ in range(5)]
    wait_for(lambda: fates)
    assert daemon_here.check(ESSAY)["verdict"] == "found"
    assert daemon_here.check_file("essay.txt", ESSAY)["essay.txt"]["report"]["verdict"] == "found"
    assert fates == ["running"]
    assert not select.select([connection.sock for connection in huge], [], [], 0)[0]
    for connection in huge:
        connection.close()
    wait_for(lambda: not busy(daemon_here) and set(fates) == {"stopped"})


def test_cancelling_the_async_client_stops_the_daemons_work(daemon_here, fates):
    with background_loop() as start:
        check = start(AsyncClient().check_many([ENDLESS] * 3))
        wait_for(lambda: fates)
        check.cancel()
        wait_for(lambda: not busy(daemon_here))
    assert fates == ["stopped"]


def test_a_longer_text_has_more_steps_at_which_it_can_be_stopped():
    checker, short, long = Checker([EXAMPLE_KEY], helper=False), [], []
    checker.check(UNMARKED, progress=short.append)
    checker.check(UNMARKED * (500_000 // len(UNMARKED)), progress=long.append)
    assert len(long) >= len(short) + 3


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
