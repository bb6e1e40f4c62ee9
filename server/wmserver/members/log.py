"""Who asked, when and how much. It is kept by the minute, so a flood of requests cannot fill the disk."""

import sqlite3
from dataclasses import dataclass
from typing import Literal

from wmserver.members.database import Database

Outcome = Literal["admitted", "over_allowance", "near_duplicate"]
KEPT_DAYS = 90


@dataclass(frozen=True)
class Line:
    time: float
    member: str
    outcome: Outcome
    texts: int
    characters: int


def note(tables: sqlite3.Connection, now: float, member: int, outcome: Outcome, characters: int) -> None:
    minute = int(now // 60)
    tables.execute("DELETE FROM log WHERE minute < ?", [minute - KEPT_DAYS * 24 * 60])
    tables.execute(
        """INSERT INTO log VALUES (?1, ?2, ?3, 1, ?4)
        ON CONFLICT (minute, member, outcome) DO UPDATE SET texts = texts + 1, characters = characters + ?4""",
        [minute, member, outcome, characters],
    )


def lines(database: Database, member: int | None = None) -> list[Line]:
    """Oldest first."""
    with database.transaction() as tables:
        query = """SELECT minute * 60, name, outcome, texts, characters FROM log JOIN members ON member = id
            WHERE ?1 IS NULL OR member = ?1 ORDER BY minute, name"""
        return [Line(*row) for row in tables.execute(query, [member])]
