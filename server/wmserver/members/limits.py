"""How much a member may ask, and how often about nearly the same text.

Each limit is kept as the time at which it will be fully restored. Every use moves that time a step later, and
a use that would move it more than a day ahead is refused. So a member can use a day's worth at once, and it
comes back evenly over the next day.
"""

import json
import math
import sqlite3
import statistics
import time
from bisect import bisect_left
from collections.abc import Callable, Iterator

from wmcore.errors import WmlensError
from wmcore.wording import count
from wmserver.members import log
from wmserver.members.database import Database
from wmserver.members.roster import Member
from wmserver.members.sketches import Traces, sketch_of

DAY = 24 * 60 * 60
CHARACTERS_A_CHECK = 20_000
"""A longer text counts as several checks."""
FREE_PASSAGES = 2
"""Each further passage in a report counts as a check, for it answers a question of its own."""
MOST_CHARACTERS = 1_000_000
RUN = 24
"""How many near-duplicates of one text a member may check in a day. Together they are called a run."""
_STEP = DAY / RUN
_ALIKE = 0.6
"""The share of its phrases that a near-duplicate has in common with a run. Essays on one topic have far fewer."""
_OWN_WORDS = 40
"""A text with so many newly written words is no near-duplicate, however long the set text beside them is."""
_LAG = 2.5 * _STEP
"""A phrase that the last two texts of a run happened to lack is still part of it."""
_SLACK = 1.0
"""Seconds, for the rounding of many steps."""


class Limited(WmlensError):
    def __init__(self, outcome: log.Outcome, seconds: float) -> None:
        self.outcome = outcome
        self.newly_flagged = False
        self.retry_after = max(1, math.ceil(seconds))
        wait = f"Try again in {count(math.ceil(self.retry_after / 60), 'minute')}"
        if outcome == "over_allowance":
            super().__init__("You have used up your checks for now", f"{wait}, or ask the operator for more.")
        else:
            super().__init__(
                "You have checked too many texts that are nearly the same as this one",
                f"{wait}. If they share a passage, such as the assignment, give that as text to ignore.",
            )


def refuse_if_too_much(characters: int) -> None:
    if characters > MOST_CHARACTERS:
        cause = f"The text is longer than a shared server's limit of {MOST_CHARACTERS:,} characters"
        raise WmlensError(cause, "Split it and check the parts.")


class Limits:
    def __init__(self, database: Database, clock: Callable[[], float] = time.time) -> None:
        self._database, self._clock = database, clock

    def admit(self, member: Member, traces: Traces) -> None:
        """Count the question, on disk, or raise `Limited`.

        Nothing that the member has not been told enters the decision, or a refusal would be an answer.
        """
        with self._database.transaction() as tables:
            account = _Account(tables, member.id, self._clock())
            refusal = account.spend(traces) or account.extend_run(traces)
            log.note(
                tables, account.now, member.id, refusal.outcome if refusal else "admitted", traces.characters
            )
        if refusal:
            raise refusal

    def settle(self, member: Member, traces: Traces, shown: int, watched: list[list[int]]) -> None:
        """Charge for the passages that were shown, and follow those whose sketches are `watched` into any
        text that holds them, however much it adds."""
        with self._database.transaction() as tables:
            account = _Account(tables, member.id, self._clock())
            account.charge(max(0, shown - FREE_PASSAGES))
            account.watch(traces, watched)


class _Account:
    def __init__(self, tables: sqlite3.Connection, member: int, now: float) -> None:
        self._tables, self._member, self.now = tables, member, now

    def _run(self, statement: str, **values: object) -> sqlite3.Cursor:
        return self._tables.execute(statement, {"member": self._member, "now": self.now, **values})

    def _too_far(self, outcome: log.Outcome, until: float) -> Limited | None:
        excess = until - self.now - DAY
        return Limited(outcome, excess) if excess > _SLACK else None

    def _was_asked(self, name: int) -> bool:
        query = "SELECT 1 FROM questions WHERE member = :member AND name = :name AND until > :now"
        return bool(self._run(query, name=name).fetchone())

    def spend(self, traces: Traces) -> Limited | None:
        """The text to ignore is paid for with the first text of the day that it comes with."""
        unpaid = 0 if self._was_asked(traces.ignore_name) else traces.ignore_characters
        characters = traces.characters + unpaid
        query = "SELECT allowance, max(spent_until, :now) FROM members WHERE id = :member"
        allowance, until = self._run(query).fetchone()
        until += DAY * min(1.0, max(1, math.ceil(characters / CHARACTERS_A_CHECK)) / allowance)
        if not (refusal := self._too_far("over_allowance", until)):
            self._run("UPDATE members SET spent_until = :until WHERE id = :member", until=until)
            self._extend("questions", {traces.ignore_name: self.now + DAY} if unpaid else {})
        return refusal

    def charge(self, checks: int) -> None:
        statement = "UPDATE members SET spent_until = spent_until + :seconds / allowance WHERE id = :member"
        self._run(statement, seconds=float(DAY * checks))

    def extend_run(self, traces: Traces) -> Limited | None:
        for table in ("questions", "phrases", "passages"):
            self._run(f"DELETE FROM {table} WHERE member = :member AND until <= :now")
        if self._was_asked(traces.name):
            return None  # The same question gets the same answer, which tells nothing new.
        sketch = sketch_of(traces.phrases)
        kept = {*sketch, *(name for _, name in traces.landmarks)}
        until, held = self._run_of(traces, sketch, kept) + _STEP, dict(self._held(traces))
        if refusal := self._too_far("near_duplicate", max([until, *held.values()])):
            flag = (
                "UPDATE members SET flagged = :now WHERE id = :member AND coalesce(flagged, 0) < :now - :step"
            )
            refusal.newly_flagged = bool(self._run(flag, step=_STEP).rowcount)
            return refusal
        self._extend("questions", {traces.name: self.now + DAY})
        self._extend("phrases", dict.fromkeys(kept, until))
        self._extend("passages", held)
        return None

    def _run_of(self, traces: Traces, sketch: list[int], kept: set[int]) -> float:
        """The time that the run which this text continues has reached, or now if it continues none.

        Each phrase has the time of the longest run that it was part of. The text continues the longest run
        that has most of its phrases and leaves it little of its own. Its new phrases then join that run, so
        a text that grows or drifts stays in it.
        """
        query = """SELECT name, until FROM phrases
            WHERE member = :member AND name IN (SELECT value FROM json_each(:names))"""
        untils: dict[int, float] = dict(self._run(query, names=json.dumps(list(kept))))

        def reaching(until: float) -> set[int]:
            return {name for name, its_own in untils.items() if its_own >= until}

        def is_apart_from(until: float) -> bool:
            is_alike = len(reaching(until).intersection(sketch)) >= max(1, int(_ALIKE * len(sketch)))
            return not is_alike or traces.new_words(reaching(until - _LAG)) >= _OWN_WORDS

        times = sorted(set(untils.values()))
        continued = bisect_left(times, True, key=is_apart_from)
        return times[continued - 1] if continued else self.now

    def _held(self, traces: Traces) -> Iterator[tuple[str, float]]:
        """The watched passages that the text holds, each a step further for every copy."""
        for sketch, until in self._run(
            "SELECT sketch, until FROM passages WHERE member = :member"
        ).fetchall():
            if copies := _copies(json.loads(sketch), traces):
                yield sketch, until + copies * _STEP

    def watch(self, traces: Traces, passages: list[list[int]]) -> None:
        watched = [set(json.loads(sketch)) for sketch, _ in self._held(traces)]
        for sketch in passages:
            if sketch and not any(
                len(other.intersection(sketch)) >= _ALIKE * len(sketch) for other in watched
            ):
                watched.append(set(sketch))
                until = self.now + max(1, _copies(sketch, traces)) * _STEP
                self._extend("passages", {json.dumps(sketch): until})

    def _extend(self, table: str, untils: dict[int, float] | dict[str, float]) -> None:
        self._tables.executemany(
            f"INSERT INTO {table} VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET until = max(until, ?3)",
            [(self._member, name, until) for name, until in untils.items()],
        )


def _copies(sketch: list[int], traces: Traces) -> int:
    return min(RUN, statistics.median_high(traces.phrases[name] for name in sketch))
