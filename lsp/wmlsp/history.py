"""What is remembered of a file across restarts. It holds checksums, and neither the text nor its path."""

import hashlib
from contextlib import suppress
from pathlib import Path
from typing import Self
from urllib.parse import unquote

from pydantic import BaseModel, ValidationError
from pygls.uris import to_fs_path

from wmcore.home import data_dir, write_private
from wmlsp.edits import Stretch
from wmlsp.prints import STOCK_PHRASE, Print, edges_of, known_parts, print_of
from wmlsp.stamps import file_id

_OPENING = 20_000
"""The characters at its start by which a draft is recognised."""
_ANCHORS = 32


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
    runs: frozenset[int] = frozenset()
    file: str = ""
    """A digest of the file's identity on its disk, by which it is known again under another name."""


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
        return len(passage & self._life.shown.get(key, set())) >= min(STOCK_PHRASE, len(passage))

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
    """The words of one document that the writer has seen enough of. They are known again after light edits."""

    def __init__(self, uri: str | None) -> None:
        """Without a URI they are not stored: an unsaved buffer's name is soon given to another one."""
        self._uri = uri
        self._path = _path("dismissed", uri) if uri else None
        self._runs: Print = frozenset()
        for step in (self._follow_rename, self.note_saved):
            with suppress(OSError):  # A folder that cannot be written is reported when a check is saved.
                step()

    def __bool__(self) -> bool:
        return bool(self._runs)

    def cover(self, passage: Print) -> bool:
        return 3 * len(passage & self._runs) >= 2 * len(passage)

    def left_of(self, text: str, passage: Stretch) -> list[Stretch]:
        """The parts of a passage of `text` that are not dismissed."""
        if not self._runs:
            return [passage]
        words = text[passage.start : passage.end]
        hidden = [
            part for part in known_parts(words, self._runs) if self.cover(print_of(words[slice(*part)]))
        ]
        if not hidden:
            return [passage]
        edges = [passage.start, *(passage.start + edge for part in hidden for edge in part), passage.end]
        parts = (_trimmed(text, Stretch(*pair)) for pair in zip(edges[::2], edges[1::2], strict=True))
        return [part for part in parts if part.length > 0]

    def add(self, words: str) -> None:
        self._keep(print_of(words) | edges_of(words))

    def take_over(self, other: "Dismissals") -> None:
        self._keep(other._runs)

    def note_saved(self) -> None:
        """Saving changes the file's identity."""
        self._keep(frozenset())

    def clear(self) -> None:
        if self._path:
            self._path.unlink(missing_ok=True)
        self._runs = frozenset()

    def _keep(self, runs: Print) -> None:
        if not self._path:
            self._runs |= runs
            return
        stored = _Dismissed.load(self._path)  # Another editor may have changed them.
        self._runs = stored.runs | runs
        if self._runs and (now := _Dismissed(runs=self._runs, file=self._file())) != stored:
            now.save(self._path)

    def _file(self) -> str:
        path = to_fs_path(self._uri) if self._uri and self._uri.startswith("file:") else None
        identity = file_id(Path(path)) if path else ""
        return identity and _digest(identity)

    def _follow_rename(self) -> None:
        """Moves here all that is remembered of this file under an earlier name, whatever program renamed it."""
        if (
            not (self._uri and self._path and (file := self._file()))
            or _Dismissed.load(self._path).file == file
        ):
            return
        for earlier in self._path.parent.glob("*.json"):
            if _Dismissed.load(earlier).file == file:
                earlier.replace(self._path)
                drafts = _path("drafts", self._uri)
                drafts.with_name(earlier.name).replace(drafts)
                return


def _trimmed(text: str, part: Stretch) -> Stretch:
    words = text[part.start : part.end]
    return Stretch(part.end - len(words.lstrip()), part.start + len(words.rstrip()))


def _path(folder: str, uri: str) -> Path:
    return data_dir() / "editor" / folder / f"{_digest(unquote(uri))[:32]}.json"
