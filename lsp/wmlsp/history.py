"""What is remembered of a file across restarts. It holds checksums, and neither the text nor its path."""

import hashlib
import re
import zlib
from pathlib import Path
from typing import Self
from urllib.parse import unquote

from pydantic import BaseModel, ValidationError

from wmcore.home import data_dir, write_private

Print = frozenset[int]
"""Checksums of about one in four of a passage's four-word runs. With all of them, the words could be chained."""

_WORD = re.compile(r"[\u3040-\u9fff]|\w+")
"""Stored prints rest on this very pattern: another would forget dismissals."""
_RUN = 4
_ONE_IN = 4
_OPENING = 20_000
"""The characters at its start by which a draft is recognised."""
_ANCHORS = 32


def print_of(text: str) -> Print:
    words = _WORD.findall(text.casefold())
    runs = (" ".join(words[at : at + _RUN]) for at in range(max(1, len(words) - _RUN + 1)))
    sums = {zlib.crc32(run.encode()) for run in runs}
    return frozenset({value for value in sums if value % _ONE_IN == 0} or {min(sums)})


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()


class _Stored(BaseModel):
    format: int = 1

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            return cls.model_validate_json(path.read_bytes())
        except (FileNotFoundError, ValidationError):
            return cls()

    def save(self, path: Path) -> None:
        write_private(path, self.model_dump_json().encode())


class _Dismissed(_Stored):
    runs: set[int] = set()


class _Life(_Stored):
    sittings: int = 0
    opened: str = ""
    """The digest of the text that the last sitting opened, if it was not edited then."""
    anchors: set[int] = set()
    shown: dict[str, set[int]] = {}
    """By key, the prints of the passages that were reported."""


class History:
    """The life of one draft. This one ends with the process."""

    def __init__(self) -> None:
        self._life = _Life(sittings=1)

    @property
    def sitting(self) -> int:
        return self._life.sittings

    def was_shown(self, key: str, passage: Print) -> bool:
        """Unrelated passages can share a stock phrase or two."""
        return len(passage & self._life.shown.get(key, set())) >= min(3, len(passage))

    def note_shown(self, key: str, passage: Print) -> None:
        self._life.shown.setdefault(key, set()).update(passage)

    def note_edit(self) -> None:
        self._life.opened = ""

    def save(self, text: str) -> None:
        self._life.anchors = set(sorted(print_of(text[:_OPENING]))[:_ANCHORS])


class StoredHistory(History):
    """Opening the same text again repeats the same test, and a wholly other text is another draft."""

    def __init__(self, uri: str, text: str) -> None:
        self._path = _path("drafts", uri)
        self._saved = life = _Life.load(self._path)
        is_same_draft = 4 * len(life.anchors & print_of(text[: 2 * _OPENING])) >= len(life.anchors)
        self._life = life.model_copy(deep=True) if is_same_draft else _Life()
        opened = _digest(text)
        self._life.sittings += self._life.opened != opened
        self._life.opened = opened

    def save(self, text: str) -> None:
        super().save(text)
        if self._life != self._saved:
            self._life.save(self._path)
            self._saved = self._life.model_copy(deep=True)


class Dismissals:
    """The passages of one file that the writer has seen enough of. They are known again after light edits."""

    def __init__(self, uri: str) -> None:
        self._path = _path("dismissed", uri)
        self._stored = _Dismissed.load(self._path)

    def cover(self, passage: Print) -> bool:
        return 3 * len(passage & self._stored.runs) >= 2 * len(passage)

    def add(self, passage: Print) -> None:
        self._stored = _Dismissed.load(self._path)  # Another editor may have added some.
        self._stored.runs |= passage
        self._stored.save(self._path)

    def clear(self) -> None:
        self._path.unlink(missing_ok=True)
        self._stored = _Dismissed()


def _path(folder: str, uri: str) -> Path:
    return data_dir() / "editor" / folder / f"{_digest(unquote(uri))[:32]}.json"
