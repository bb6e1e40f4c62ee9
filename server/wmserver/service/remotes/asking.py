"""Asking all of the user's remotes about a text. Whatever goes wrong with one becomes its answer."""

import asyncio
import math
import time
from collections import defaultdict

from wmcore.text.prose import Prose
from wmserver.service.remotes.answers import Answer, unanswered
from wmserver.service.remotes.store import Remote

_REST_SECONDS = 60.0
"""A remote that was too slow is left alone this long, or each essay of a class would wait for it."""


class RemoteAsker:
    def __init__(self) -> None:
        self._resting_until: dict[Remote, float] = {}
        self._turns: defaultdict[Remote, asyncio.Lock] = defaultdict(asyncio.Lock)
        """A server answers one text of a member at a time, so the next one's clock starts when that is done."""

    async def ask(self, remotes: list[Remote], prose: Prose, ignore: str, false_alarm: float) -> list[Answer]:
        """Only the prose goes, never the file or its name."""
        return await asyncio.gather(*(self._answer(remote, prose, ignore, false_alarm) for remote in remotes))

    async def _answer(self, remote: Remote, prose: Prose, ignore: str, false_alarm: float) -> Answer:
        # They load an HTTP client, which takes a quarter of a second.
        from wmserver.service.remotes.mistral import ask_mistral
        from wmserver.service.remotes.shared_server import ask_server
        from wmserver.service.remotes.transport import Unanswered

        async with self._turns[remote]:
            if self._resting_until.get(remote, -math.inf) > time.monotonic():
                return unanswered(remote, "It was too slow a moment ago. Try again in a minute.", sent=False)
            try:
                if remote.kind == "mistral":
                    return await ask_mistral(remote, prose, bool(ignore))
                return await ask_server(remote, prose, ignore, false_alarm)
            except Unanswered as failure:
                if failure.slow:
                    self._resting_until[remote] = time.monotonic() + _REST_SECONDS
                return unanswered(remote, failure.why, sent=failure.sent)
