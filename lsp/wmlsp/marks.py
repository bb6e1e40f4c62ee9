"""The marked passages of a text that is being edited."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from wmcore.report import Report, Span
from wmlsp.edits import Edit, Stretch, merged

_LONG = 1_500
"""Characters. A passage this long keeps its highlight through a few keystrokes, which cannot undo its evidence."""
_KEYSTROKES = 60
_THIN_WEAR = 0.02
EDGE = 40
"""Two checks can place a passage's edges this many characters apart."""


@dataclass(frozen=True)
class Mark:
    at: Stretch
    span: Span
    """As it was reported: `at` says where it is now."""
    report: Report
    requested: bool = False
    """Found by an explicit check, which can see more than later checks as you type do."""
    wear: int = 0
    """Characters changed inside it since it was checked."""

    def after(self, edit: Edit) -> "Mark | None":
        """None if the edit puts it in doubt."""
        wear = self.wear + (edit.size if edit.touches(self.at) else 0)
        bearable = _THIN_WEAR * self.at.length if self.span.thin else _KEYSTROKES
        if wear > (bearable if self.at.length >= _LONG else 0):
            return None
        return replace(self, at=edit.moved(self.at), wear=wear)

    def explains(self, other: "Mark") -> bool:
        """Related keys find the same passage. Another key's thin mark says nothing of a passage, though."""
        if self.span.thin and self.span.key != other.span.key:
            return False
        return self.at.overlap(other.at) >= other.at.length - EDGE


@dataclass
class Marks:
    standing: list[Mark] = field(default_factory=list)
    doubtful: list[Stretch] = field(default_factory=list)
    """What has to be checked again: the new text, and the passages that it touched."""

    def follow(self, edit: Edit) -> None:
        moved = [mark.after(edit) for mark in self.standing]
        lost = [mark.at for mark, kept in zip(self.standing, moved, strict=True) if kept is None]
        self.standing = [mark for mark in moved if mark]
        self.doubtful = merged([edit.new, *map(edit.moved, self.doubtful + lost)])

    def add(self, marks: Iterable[Mark]) -> None:
        """A mark that overlaps standing ones of its key extends them."""
        earlier, added = self.standing, []
        for mark in marks:
            near = [other for other in earlier if other.at.overlap(mark.at) > 0]
            if any(other.explains(mark) for other in near):
                continue
            for other in (other for other in near if other.span.key == mark.span.key):
                earlier = [kept for kept in earlier if kept is not other]
                mark = _joined(mark, other)
            added.append(mark)
        self.standing = sorted(earlier + added, key=lambda mark: mark.at)


def _joined(one: Mark, other: Mark) -> Mark:
    speaker = min(one, other, key=lambda mark: (not mark.span.thin, mark.span.log10_p))
    return replace(speaker, at=one.at.joined(other.at))
