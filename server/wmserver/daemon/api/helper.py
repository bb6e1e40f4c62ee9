"""The helper model: whether it is there, and installing it in the background."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal
from weakref import WeakKeyDictionary

from aiohttp import web

from wmcore.errors import WmlensError
from wmcore.helper import installing, store
from wmcore.helper.manifest import DEFAULT_DOWNLOAD_BYTES, DEFAULT_MODEL
from wmcore.helper.model import Helper, all_attached, installed
from wmserver.daemon.context import Daemon
from wmserver.daemon.problems import explained
from wmserver.daemon.routes import Route, read_message, reply
from wmserver.messages.helper import HelperState, InstallHelper
from wmserver.service.messages import Problem


@dataclass
class _Install:
    """A daemon's latest."""

    task: asyncio.Task[None] | None = None
    """None once it has ended."""
    fraction: float = 0.0
    stage: str = "Starting"
    error: WmlensError | None = None
    failed_at: object = None
    """The helpers' stamp when it failed. Once the command has installed one, the failure is old news."""

    def hear(self, fraction: float, stage: str) -> None:
        self.fraction, self.stage = fraction, stage

    async def run(self, daemon: Daemon) -> None:
        try:
            with daemon.in_use():
                await asyncio.to_thread(installing.install, DEFAULT_MODEL, None, self.hear)
        except Exception as error:
            self.error, self.failed_at = explained(error), store.stamp()
        self.task = None


_installs: WeakKeyDictionary[Daemon, _Install] = WeakKeyDictionary()


async def helper_state(daemon: Daemon, request: web.Request) -> web.Response:
    """Say whether the helper model is installed, and how far an install has come."""
    latest = _installs.get(daemon, _Install())
    # Read before the files are, so that an install that ends meanwhile is not reported as absent.
    running = latest.task is not None
    return reply(await asyncio.to_thread(_described, latest, running))


async def install_helper(daemon: Daemon, request: web.Request) -> web.Response:
    """Start to download and install the default helper model, unless that is under way. It answers at once."""
    await read_message(request, InstallHelper)
    if _installs.get(daemon, _Install()).task is None:
        _installs[daemon] = install = _Install()
        install.task = asyncio.create_task(install.run(daemon))
    return await helper_state(daemon, request)


def _described(latest: _Install, running: bool) -> HelperState:
    state: Literal["absent", "installed", "damaged"] = "absent"
    model, error = None, latest.error if latest.failed_at == store.stamp() else None
    if helper := installed():
        try:
            state, model = "installed", _checked_name(helper, _times(helper))
        except WmlensError as damage:
            state, error = "damaged", error or damage
    keys = []
    for each in all_attached():
        with suppress(WmlensError):  # A check with that key reports the damage.
            keys.append(each.key)
    return HelperState(
        state="installing" if running else state,
        model=model,
        download_bytes=DEFAULT_DOWNLOAD_BYTES,
        stage=latest.stage if running else None,
        fraction=latest.fraction if running else None,
        error=Problem(cause=error.cause, cure=error.cure) if error and not running else None,
        attached_keys=sorted(filter(None, keys)),
    )


def _times(helper: Helper) -> tuple[int, ...]:
    with suppress(OSError):
        return tuple(path.stat().st_mtime_ns for path in sorted(helper.folder.iterdir()))
    return ()


@lru_cache(maxsize=1)
def _checked_name(helper: Helper, _changed: object) -> str:
    """Checking reads every file, so it is done again only when one has changed."""
    helper.check_files()
    return helper.manifest.model


ROUTES = [
    Route("GET", "/v1/helper", helper_state, gives=HelperState),
    Route("POST", "/v1/helper/install", install_helper, InstallHelper, HelperState),
]
