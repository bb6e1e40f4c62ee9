"""What a file shows of the Markdown that a chat model wrote. Every format's reader describes it this way."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Literal, NamedTuple, get_args

Emphasis = Literal["bold", "italic", "code"]
EMPHASES = frozenset(get_args(Emphasis))
BlockKind = Literal["heading", "item", "quote", "listing", "cell", "ruled"]
"""A `listing` is a block of code, and a `ruled` block has a horizontal line above it."""

_FIXED_WIDTH = re.compile(r"mono(?!type)|courier|consol|menlo|monaco|\bcode\b|^cmtt", re.IGNORECASE)


class Style(NamedTuple):
    start: int
    end: int
    kind: Emphasis | BlockKind
    level: int = 0
    """A heading's level from 1, an item's depth from 0, or a cell's column from 0."""
    label: str = ""
    """An item's number, if its list is numbered, or the language of a listing."""
    tight: bool = False
    """The file shows that no blank line stood between the items of this list."""
    guessed: bool = False
    """A lead-in that the file does not show as bold, so the colon after it may have been bold too."""

    def moved(self, by: int) -> "Style":
        return self._replace(start=self.start + by, end=self.end + by)


class Look(NamedTuple):
    """How a run of text is set."""

    bold: bool = False
    italic: bool = False
    code: bool = False
    size: float = 0
    """In points, or 0 if the file does not say."""

    def styles(self, start: int, end: int) -> list[Style]:
        kinds: tuple[Emphasis, ...] = ("bold", "italic", "code")
        return [Style(start, end, kind) for kind, is_on in zip(kinds, self, strict=False) if is_on]


def is_fixed_width(font_name: str) -> bool:
    return bool(_FIXED_WIDTH.search(font_name))


def without_pervasive(styles: Sequence[Style], characters: int) -> tuple[Style, ...]:
    """An emphasis that covers most of a document, as when it is typed in Courier, is only its typeface."""
    covered: Counter[str] = Counter()
    for style in styles:
        covered[style.kind] += (style.end - style.start) * (style.kind in EMPHASES)
    return tuple(style for style in styles if covered[style.kind] <= 0.7 * characters)


def is_bold(font_weight: str) -> bool:
    """From a weight as CSS and OpenDocument write it."""
    return font_weight in ("bold", "bolder", "600", "700", "800", "900")
