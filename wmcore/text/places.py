"""Where in a file a reader finds a stretch of its text."""

from typing import NamedTuple


class Place(NamedTuple):
    """It lasts from `start`, an offset into `Prose.source`, to the start of the next place."""

    start: int
    page: int | None = None
    """Counted from 1, as a PDF viewer counts."""
    time: str = ""
    """A subtitle's start, as `00:01:02`, or the date of a message."""
    sender: str = ""
    """Of a message, or the speaker that a subtitle names."""
    part: str = ""
    """Such as `slide 3`, `comments` or the name of a chapter's file."""

    def __str__(self) -> str:
        return ", ".join(
            filter(None, (f"page {self.page}" if self.page else "", self.part, self.sender, self.time))
        )
