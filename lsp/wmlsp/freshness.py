"""Keeps results from outliving the keys, the remotes and the sources that they rest on."""

import asyncio

from wmcore.errors import WmlensError
from wmcore.report import Basis
from wmlsp.buffer import Buffer
from wmlsp.checks import current_bases
from wmlsp.stamps import keys_and_remotes

_PAUSE_SECONDS = 1


async def keep_fresh(buffers: dict[str, Buffer]) -> None:
    """Runs for as long as the server does. `buffers` changes meanwhile."""
    stamp, now = keys_and_remotes(), dict[bool, Basis]()
    while True:
        await asyncio.sleep(_PAUSE_SECONDS)
        earlier, stamp = stamp, keys_and_remotes()
        if stamp != earlier:
            now = {}
        # A result can also be newer than `now`, or have been under way when the keys changed.
        if any(_is_in_doubt(buffer, now) for buffer in buffers.values()):
            now = await _ask()
        for buffer in buffers.values():
            if _is_in_doubt(buffer, now) or (buffer.watcher.problem and stamp != earlier):
                buffer.watcher.check_afresh()
            if buffer.story:
                buffer.story.follow_sources()


def _is_in_doubt(buffer: Buffer, now: dict[bool, Basis]) -> bool:
    """A check that the user has asked for will drop the outdated results by itself."""
    draft = buffer.draft
    return draft.has_results and not buffer.watcher.is_requested and (not now or draft.is_outdated(now))


async def _ask() -> dict[bool, Basis]:
    try:
        return await current_bases()
    except (WmlensError, OSError):
        return {}
