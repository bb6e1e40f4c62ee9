"""The SQLite file of members, their limits and the log. It holds no text, no verdict and no token."""

import secrets
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from wmcore.errors import WmlensError
from wmcore.home import data_dir

_MIGRATIONS = (
    (
        "CREATE TABLE secret (value BLOB NOT NULL)",
        """CREATE TABLE members (
            id INTEGER PRIMARY KEY,
            name TEXT NOT NULL UNIQUE COLLATE NOCASE,
            token_hash BLOB UNIQUE,
            allowance INTEGER NOT NULL,
            added REAL NOT NULL,
            flagged REAL,
            spent_until REAL NOT NULL DEFAULT 0
        )""",
        """CREATE TABLE questions (
            member INTEGER NOT NULL, name INTEGER NOT NULL, until REAL NOT NULL, PRIMARY KEY (member, name)
        ) WITHOUT ROWID""",
        """CREATE TABLE phrases (
            member INTEGER NOT NULL, name INTEGER NOT NULL, until REAL NOT NULL, PRIMARY KEY (member, name)
        ) WITHOUT ROWID""",
        """CREATE TABLE passages (
            member INTEGER NOT NULL, sketch TEXT NOT NULL, until REAL NOT NULL, PRIMARY KEY (member, sketch)
        ) WITHOUT ROWID""",
        """CREATE TABLE log (
            minute INTEGER NOT NULL, member INTEGER NOT NULL, outcome TEXT NOT NULL,
            texts INTEGER NOT NULL, characters INTEGER NOT NULL, PRIMARY KEY (minute, member, outcome)
        ) WITHOUT ROWID""",
    ),
    ("CREATE TABLE addresses (origin TEXT PRIMARY KEY, url TEXT NOT NULL)",),
)
"""The statements that lead to each version, which `user_version` counts. Append; never edit one."""


def members_path() -> Path:
    return data_dir() / "members.sqlite"


class Database:
    """Safe to share between threads, and between the server and `wmlens members`."""

    def __init__(self, path: Path | None) -> None:
        """Without a path, it lives in memory."""
        self._path = path
        self._lock = threading.Lock()
        if path:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not path.exists():
                path.touch(mode=0o600)  # SQLite gives its journal the same mode.
        with self._explaining():
            self._connection = sqlite3.connect(
                path or ":memory:", timeout=30, isolation_level=None, check_same_thread=False
            )
            self._connection.execute("PRAGMA journal_mode = WAL")
            self._connection.execute("PRAGMA synchronous = FULL")
        with self.transaction() as tables:
            self._migrate(tables)
            self.secret: bytes = tables.execute("SELECT value FROM secret").fetchone()[0]
            """It keys the noise, which must be the same for every member and after every restart."""

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """All of it is on disk when the block ends, or none of it."""
        with self._lock, self._explaining(), self._connection:
            self._connection.execute("BEGIN IMMEDIATE")
            yield self._connection

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def _migrate(self, tables: sqlite3.Connection) -> None:
        (version,) = tables.execute("PRAGMA user_version").fetchone()
        if version > len(_MIGRATIONS):
            raise WmlensError(f"{self._path} was written by a later release", "Upgrade Watermark Lens.")
        for number, statements in enumerate(_MIGRATIONS[version:], version + 1):
            for statement in statements:
                tables.execute(statement)
            tables.execute(f"PRAGMA user_version = {number}")
        if not version:
            tables.execute("INSERT INTO secret VALUES (?)", [secrets.token_bytes(32)])

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            raise Unusable(
                f"{self._path} cannot be used ({error})",
                "Check the folder's permissions and free space, or restore the file from a backup.",
            ) from None


class Unusable(WmlensError):
    """The operator's problem, not a member's."""
