"""Text to score, with a map back to its source."""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from io import StringIO
from typing import TYPE_CHECKING, NamedTuple, Self

from wmcore.text.places import Place
from wmcore.text.styles import Style

if TYPE_CHECKING:
    from wmcore.report import Signature
    from wmcore.text.files.signed import SignedFile

Edit = tuple[int, int, str]
"""`(start, end, new)`: put `new` in the place of `text[start:end]`."""


class Seam(NamedTuple):
    """A stretch of restored Markdown that the model may have spelt in one of the `others` ways."""

    start: int
    end: int
    others: tuple[str, ...]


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

    def redo(self, start: int, end: int) -> tuple[int, int]:
        ended = bisect_right(self.old_ends, start)
        if ended < len(self.old_starts) and self.old_starts[ended] <= start:
            start = self.new_starts[ended]
        elif ended:
            start += self.new_ends[ended - 1] - self.old_ends[ended - 1]
        if (last := bisect_left(self.old_starts, end) - 1) >= 0:
            end = self.new_ends[last] + max(0, end - self.old_ends[last])
        return start, end


@dataclass(frozen=True)
class Prose:
    source: str
    """The text as given; for a binary file, the extracted text. Reports index this."""
    text: str
    breaks_guessed: bool = False
    """The source marks paragraphs by layout, so the number of line ends between them is a guess."""
    unread: tuple[str, ...] = ()
    """For each part of the file that a reader would see and `text` lacks: the cause, and what to do."""
    notes: tuple[str, ...] = ()
    """What else was left out, such as an ordinary figure. Unlike `unread`, it leaves the check complete."""
    styles: tuple[Style, ...] = field(default=(), repr=False)
    """The headings, lists and emphasis that the file shows. They index `source`."""
    places: tuple[Place, ...] = field(default=(), repr=False)
    """Where each page, slide, subtitle or message starts in `source`, in order."""
    seams: tuple[Seam, ...] = field(default=(), repr=False)
    """In a reading, where the restored Markdown is in doubt. They index `text`, in order."""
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
        if not shifts.old_starts:
            return replace(self, text=out.getvalue())
        return replace(self, text=out.getvalue(), seams=(), _passes=(*self._passes, shifts))

    def to_source(self, start: int, end: int) -> tuple[int, int]:
        """The stretch of `source` that `text[start:end]` came from.

        What was cut out at either edge stays outside; a replacement that is touched counts whole.
        """
        for shifts in reversed(self._passes):
            start, end = shifts.undo(start, end)
        return start, end

    def from_source(self, start: int, end: int) -> tuple[int, int]:
        """The stretch of `text` that came from `source[start:end]`, whole or in part."""
        for shifts in self._passes:
            start, end = shifts.redo(start, end)
        start = max(0, min(start, len(self.text)))
        return start, max(start, min(end, len(self.text)))

    def place_at(self, offset: int) -> Place | None:
        """Where a reader finds `source[offset]`, if the file has pages, time stamps or senders."""
        index = bisect_right(self.places, offset, key=lambda place: place.start)
        return self.places[max(0, index - 1)] if self.places else None

    def text_styles(self) -> list[Style]:
        """The styles as they index `text`, without white space at either end."""
        moved = []
        for style in self.styles:
            start, end = self.from_source(style.start, style.end)
            while start < end and self.text[start].isspace():
                start += 1
            while start < end and self.text[end - 1].isspace():
                end -= 1
            if start < end:
                moved.append(style._replace(start=start, end=end))
        return moved

    def with_styles(self, styles: Iterable[Style]) -> Self:
        """Adds styles that index `text`."""
        placed = ((style, self.to_source(style.start, style.end)) for style in styles)
        moved = (style._replace(start=start, end=end) for style, (start, end) in placed)
        return replace(self, styles=(*self.styles, *moved))
