"""Text to score, with a map back to its source."""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from io import StringIO
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    from wmcore.report import Signature
    from wmcore.text.files.signed import SignedFile

Edit = tuple[int, int, str]
"""`(start, end, new)`: put `new` in the place of `text[start:end]`."""


def _offsets() -> "array[int]":
    return array("i")


@dataclass(frozen=True)
class _Shifts:
    """The edits of one pass that moved text, as parallel arrays in text order."""

    old_starts: "array[int]" = field(default_factory=_offsets)
    old_ends: "array[int]" = field(default_factory=_offsets)
    new_starts: "array[int]" = field(default_factory=_offsets)
    new_ends: "array[int]" = field(default_factory=_offsets)

    def add(self, old_start: int, old_end: int, new_start: int, new_end: int) -> None:
        self.old_starts.append(old_start)
        self.old_ends.append(old_end)
        self.new_starts.append(new_start)
        self.new_ends.append(new_end)

    def _origin(self, index: int) -> tuple[int, int]:
        """The stretch that the character at `index` came from."""
        edit = bisect_right(self.new_starts, index) - 1
        if edit >= 0:
            if index < self.new_ends[edit]:
                return self.old_starts[edit], self.old_ends[edit]
            index += self.old_ends[edit] - self.new_ends[edit]
        return index, index + 1

    def undo(self, start: int, end: int) -> tuple[int, int]:
        old_start = self._origin(start)[0]
        return old_start, self._origin(end - 1)[1] if end > start else old_start


@dataclass(frozen=True)
class Prose:
    source: str
    """The text as given; for a binary file, the extracted text. Reports index this."""
    text: str
    breaks_guessed: bool = False
    """The source marks paragraphs by layout, so the number of line ends between them is a guess."""
    unread: tuple[str, ...] = ()
    """For each part of the file that a reader would see and `text` lacks: the cause, and what to do."""
    signed_file: "SignedFile | None" = None
    """The file that this was read from, if it may have a signature that the text does not hold."""
    signature: "Signature | None" = None
    """That file's signature, once it has been validated."""
    _passes: tuple[_Shifts, ...] = field(default=(), repr=False, hash=False)

    @classmethod
    def of(cls, source: str, *, breaks_guessed: bool = False) -> Self:
        return cls(source, source, breaks_guessed)

    def edited(self, edits: Iterable[Edit]) -> Self:
        """Applies edits, which index `text`, come in order and do not overlap."""
        out, shifts = StringIO(newline=""), _Shifts()
        done = length = 0
        for start, end, new in edits:
            if not done <= start <= end <= len(self.text):
                raise ValueError(f"edit {start}:{end} is out of order or out of range")
            if end - start == len(new) and self.text.startswith(new, start):
                continue
            length += out.write(self.text[done:start])
            if not end - start == len(new) == 1:
                shifts.add(start, end, length, length + len(new))
            length += out.write(new)
            done = end
        if not (done or length):
            return self
        out.write(self.text[done:])
        passes = (*self._passes, shifts) if shifts.old_starts else self._passes
        return replace(self, text=out.getvalue(), _passes=passes)

    def to_source(self, start: int, end: int) -> tuple[int, int]:
        """The stretch of `source` that `text[start:end]` came from.

        What was cut out at either edge stays outside; a replacement that is touched counts whole.
        """
        for shifts in reversed(self._passes):
            start, end = shifts.undo(start, end)
        return start, end

    def from_source(self, start: int, end: int) -> tuple[int, int]:
        """The stretch of `text` that came from `source[start:end]`, whole or in part."""
        places = range(len(self.text))
        first = bisect_right(places, start, key=lambda at: self.to_source(at, at + 1)[1])
        return first, max(first, bisect_left(places, end, key=lambda at: self.to_source(at, at + 1)[0]))
