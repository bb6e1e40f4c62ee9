"""Who may check texts on a shared server."""

import hashlib
import hmac
import secrets
import sqlite3
import time
from dataclasses import dataclass, field

from wmcore.errors import WmlensError
from wmserver.members.database import Database

ALLOWANCE = 600
"""Checks a day, which may all come at once: four classes of 150."""
_TRACES = ("questions", "phrases", "passages")


@dataclass(frozen=True)
class Member:
    """One who has shown their token."""

    id: int
    name: str
    salt: bytes = field(repr=False)
    """Keys the hashes of this member's texts. It takes both the token and the database to know it, so the
    member cannot aim at the hashes, and whoever reads the database cannot test a text against them."""
    token_hash: bytes = field(repr=False)


@dataclass(frozen=True)
class Entry:
    name: str
    revoked: bool
    allowance: int
    added: float
    flagged: float | None
    """When a run of near-duplicate texts was last stopped."""
    last_seen: float | None


class Members:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, name: str, allowance: int = ALLOWANCE) -> str:
        """The new token, which is not kept. A revoked member can be added again."""
        if not (0 < len(name) <= 100 and name.isprintable() and name == name.strip()):
            cure = "Give up to 100 plain characters, with no space at either end."
            raise WmlensError("The member's name is empty, too long or not printable", cure)
        token = f"wml_{secrets.token_urlsafe(32)}"
        with self._database.transaction() as tables:
            added = tables.execute(
                """INSERT INTO members (name, token_hash, allowance, added) VALUES (?1, ?2, ?3, ?4)
                ON CONFLICT (name) DO UPDATE SET token_hash = ?2, allowance = ?3 WHERE token_hash IS NULL""",
                [name, _hashed(token), allowance, time.time()],
            )
            if not added.rowcount:
                cure = "For a new token, revoke the member and add them again."
                raise WmlensError(f"There is already a member named {name!r}", cure)
        return token

    def revoke(self, name: str) -> None:
        with self._database.transaction() as tables:
            tables.execute("UPDATE members SET token_hash = NULL WHERE id = ?", [_id_of(tables, name)])

    def reset(self, name: str, allowance: int | None = None) -> None:
        """Clear the member's flag, and lift the limits that they have reached."""
        with self._database.transaction() as tables:
            member = _id_of(tables, name)
            tables.execute(
                "UPDATE members SET flagged = NULL, spent_until = 0, allowance = coalesce(?, allowance) WHERE id = ?",
                [allowance, member],
            )
            for table in _TRACES:
                tables.execute(f"DELETE FROM {table} WHERE member = ?", [member])

    def id_of(self, name: str) -> int:
        with self._database.transaction() as tables:
            return _id_of(tables, name)

    def holder_of(self, token: str) -> Member | None:
        with self._database.transaction() as tables:
            query = "SELECT id, name FROM members WHERE token_hash = ?"
            row = tables.execute(query, [_hashed(token)]).fetchone()
        salt = hmac.digest(self._database.secret, b"member " + _bytes(token), "sha256")
        return Member(row[0], row[1], salt, _hashed(token)) if row else None

    def is_current(self, member: Member) -> bool:
        """Whether the token that the member showed has not been revoked since."""
        with self._database.transaction() as tables:
            query = "SELECT 1 FROM members WHERE token_hash = ?"
            return bool(tables.execute(query, [member.token_hash]).fetchone())

    def entries(self) -> list[Entry]:
        with self._database.transaction() as tables:
            seen = dict(tables.execute("SELECT member, max(minute) * 60 FROM log GROUP BY member"))
            query = (
                "SELECT id, name, token_hash IS NULL, allowance, added, flagged FROM members ORDER BY name"
            )
            return [
                Entry(name, bool(revoked), allowance, added, flagged, seen.get(member))
                for member, name, revoked, allowance, added, flagged in tables.execute(query)
            ]


def _id_of(tables: sqlite3.Connection, name: str) -> int:
    row = name.isprintable() and tables.execute("SELECT id FROM members WHERE name = ?", [name]).fetchone()
    if not row:
        raise WmlensError(f"There is no member named {name!r}", "`wmlens members list` shows the names.")
    return int(row[0])


def _bytes(token: str) -> bytes:
    return token.encode(errors="replace")


def _hashed(token: str) -> bytes:
    """A token has 256 random bits, so a slow hash would add nothing."""
    return hashlib.sha256(_bytes(token)).digest()
