"""Serving members: the daemon's own endpoints, with every check limited, noised and coarse."""

import asyncio
import copy
import sys
from collections import defaultdict
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

from wmcore.check.member_view.question import Question
from wmcore.check.member_view.view import lacks_own_key
from wmcore.check.running import Progress
from wmcore.checker import Checker
from wmcore.report import Report
from wmcore.text.documents import Document
from wmserver.daemon.context import Daemon
from wmserver.members.answering import Answerer
from wmserver.members.database import Database, Unusable
from wmserver.members.limits import Limited, refuse_if_too_much
from wmserver.members.roster import Member, Members
from wmserver.service.checks import CheckService
from wmserver.service.key_watcher import Loaded
from wmserver.service.messages import Refusal, Settings
from wmserver.service.queues import WorkQueues, queue_for

_Asked = TypeVar("_Asked")
_Found = TypeVar("_Found")

_AT_ONCE = 4
"""Requests of one member that are read and worked on. The rest wait, and hold no memory."""
_ASK_OPERATOR = "Tell the server's operator."


@dataclass
class _Turns:
    requests: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(_AT_ONCE))
    checks: asyncio.Lock = field(default_factory=asyncio.Lock)


class MemberAccess:
    def __init__(self, daemon: Daemon, database: Database) -> None:
        self._daemon, self._members, self._answerer = daemon, Members(database), Answerer(database)
        self._told: list[str] = []
        daemon.keys.on_loaded = self._tell_of_keys
        self._turns: defaultdict[int, _Turns] = defaultdict(_Turns)

    async def holder_of(self, token: str) -> Member | None:
        """It is looked up each time, so that a revoked token stops working at once."""
        return await _asking(self._members.holder_of, token) if token else None

    async def require_health(self) -> None:
        """For a monitor, which has no token, and so is told no key's name."""
        await _asking(self._members.holder_of, "")
        checker = await self._daemon.keys.current()
        if checker.broken or lacks_own_key(checker):
            raise Refusal(503, "The server lacks a key of its own, or cannot use one", "See its log.")

    @asynccontextmanager
    async def serving(self, member: Member) -> AsyncIterator[Daemon]:
        """The daemon as this member may use it."""
        turns, daemon = self._turns[member.id], copy.copy(self._daemon)
        daemon.service_for = partial(
            _MemberService,
            queues=daemon.queues,
            answerer=self._answerer,
            members=self._members,
            member=member,
            turn=turns.checks,
        )
        async with turns.requests:
            yield daemon

    def _tell_of_keys(self, checker: Checker) -> None:
        """At the start, and whenever what is wrong changes."""
        faults = [f"The key “{note.name}” cannot be used. {note.why}" for note in checker.broken]
        faults += ["There is no key of your own. Add one with `wmlens keys add`."] * lacks_own_key(checker)
        if faults != self._told:
            for fault in faults:
                _tell_operator(f"Members' checks are incomplete. {fault}")
            if not faults:
                _tell_operator("Every key can be used again.")
        self._told = faults


class _MemberService(CheckService):
    """It reports no progress, and sends nothing to the operator's remotes."""

    def __init__(
        self,
        keys: Loaded,
        queues: WorkQueues,
        answerer: Answerer,
        members: Members,
        member: Member,
        turn: asyncio.Lock,
    ) -> None:
        super().__init__(keys, queues, None)
        self._answerer, self._members, self._member, self._turn = answerer, members, member, turn

    def has_keys(self, settings: Settings) -> bool:
        """A server ought to have one, so the lack of it makes a check incomplete."""
        return True

    async def _check(self, document: Document, settings: Settings, on_progress: Progress | None) -> Report:
        if not self.checker.shares:
            raise Refusal(503, "The server has no key to check with", _ASK_OPERATOR)
        refuse_if_too_much(size := len(document.prose.text) + len(settings.ignore))
        question = Question(document.prose, settings.ignore, settings.false_alarm)

        def answer(progress: Progress) -> tuple[Report, float]:
            report = self._answerer.answer(
                self.checker, self._member, question, source=document.source, progress=progress
            )
            return report, self._answerer.pause_after(question)

        try:
            async with self._turn:
                # One upload can hold a whole class, and revoking must end that too.
                if not await _asking(self._members.is_current, self._member):
                    raise not_a_member()
                report, pause = await self._queues.run(queue_for(size), answer)
                await asyncio.sleep(pause)  # Within the turn, or the next request would show when it began.
        except Limited as limit:
            if limit.newly_flagged:
                _tell_operator(f"Flagged {self._member.name}: a run of near-duplicate texts was stopped.")
            raise Refusal(429, limit.cause, limit.cure, retry_after=limit.retry_after) from None
        except Unusable as error:
            raise _failed(error) from None
        return report


def not_a_member() -> Refusal:
    return Refusal(401, "The token is missing, wrong or revoked", "Ask the server's operator for a new link.")


async def _asking(look_up: Callable[[_Asked], _Found], asked: _Asked) -> _Found:
    try:
        return await asyncio.to_thread(look_up, asked)
    except Unusable as error:
        raise _failed(error) from None


def _failed(error: Unusable) -> Refusal:
    """A check that cannot be counted is not made."""
    _tell_operator(str(error))
    return Refusal(503, "The server cannot use its list of members", _ASK_OPERATOR)


def _tell_operator(line: str) -> None:
    print(line, file=sys.stderr, flush=True)
