"""The daemon's life: take the lock, listen, say where, and leave when asked or long idle."""

import asyncio
import logging
import os
import signal
import socket
import ssl
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import NoReturn

from aiohttp import web
from filelock import FileLock, Timeout

from wmcore.errors import WmlensError
from wmserver import state
from wmserver.daemon import tokens
from wmserver.daemon.app import build_app
from wmserver.daemon.context import Daemon
from wmserver.state import IDLE_MINUTES, LOOPBACK, Address

_WATCH_SECONDS = 1.0


@dataclass(frozen=True)
class Site:
    app: web.Application
    listener: socket.socket
    tls: ssl.SSLContext | None = None


def serve(
    port: int = 0, idle_minutes: float = IDLE_MINUTES, on_ready: Callable[[Address], None] | None = None
) -> NoReturn:
    """Be the daemon, and end the process afterwards. With `idle_minutes` 0, it never leaves by itself."""

    def open_sites() -> tuple[Daemon, list[Site]]:
        listener = listen(port or state.last_port())
        state.remember_port(listener.getsockname()[1])
        daemon = Daemon(new_address(listener))
        return daemon, [Site(build_app(daemon), listener)]

    run(open_sites, idle_minutes, on_ready)


def run(
    open_sites: Callable[[], tuple[Daemon, list[Site]]],
    idle_minutes: float,
    on_ready: Callable[[Address], None] | None,
) -> NoReturn:
    """`open_sites` is called once it is certain that no other daemon runs."""
    state.make_state_dir()
    lock = FileLock(state.lock_path())
    try:
        # A client that only asks whether a daemon lives holds the lock for an instant.
        lock.acquire(timeout=0.5)
    except Timeout:
        raise WmlensError("A daemon is already running", "Stop it first with `wmlens stop`.") from None
    state.forget_address()
    # Libraries quote what they could not parse: a request, a token, a line of an essay.
    logging.disable()
    # A short request takes the interpreter's lock many times, and each time waits this long behind a long one.
    sys.setswitchinterval(0.001)
    asyncio.new_event_loop().run_until_complete(_serve(*open_sites(), idle_minutes * 60, on_ready))
    sys.stdout.flush()
    # A thread in the middle of a download or a huge text would keep the process, and its lock, alive.
    os._exit(0)


def listen(port: int) -> socket.socket:
    """Clients read the port from daemon.json, so any free port can stand in for one that is taken."""
    try:
        return socket.create_server((LOOPBACK, port), backlog=512)
    except OSError:
        if not port:
            raise
        return listen(0)


def new_address(listener: socket.socket) -> Address:
    return Address(listener.getsockname()[1], tokens.new_token(), os.getpid())


async def _start(site: Site) -> web.AppRunner:
    runner = web.AppRunner(site.app, access_log=None, handler_cancellation=True, shutdown_timeout=0.5)
    await runner.setup()
    await web.SockSite(runner, site.listener, ssl_context=site.tls, backlog=512).start()
    return runner


async def _serve(
    daemon: Daemon, sites: list[Site], idle_seconds: float, on_ready: Callable[[Address], None] | None
) -> None:
    runners = [await _start(site) for site in sites]
    loop = asyncio.get_running_loop()
    for ending in (signal.SIGINT, signal.SIGTERM):
        signal.signal(ending, lambda *_: loop.call_soon_threadsafe(daemon.stopping.set))
    try:
        state.write_address(daemon.address)
        daemon.keys.warm_up()
        if on_ready:
            on_ready(daemon.address)
        await _watch(daemon, idle_seconds)
    finally:
        if state.read_address() == daemon.address:
            state.forget_address()
        await asyncio.gather(*(runner.cleanup() for runner in runners))
        daemon.parsers.close()


async def _watch(daemon: Daemon, idle_seconds: float) -> None:
    """Return when it is time to leave. Meanwhile, keep daemon.json true."""
    lock = state.lock_path().stat()
    while not daemon.stopping.is_set():
        # With its lock file deleted, this daemon could no longer keep a second one from starting.
        if not (state.lock_path().exists() and os.path.samestat(lock, state.lock_path().stat())):
            return
        if idle_seconds and daemon.idle_seconds() > idle_seconds:
            return
        if state.read_address() != daemon.address:
            state.write_address(daemon.address)
        with suppress(TimeoutError):
            await asyncio.wait_for(daemon.stopping.wait(), _WATCH_SECONDS)
