"""The lines of a text, each with the styles that apply to it."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from wmcore.text.styles import EMPHASES, Style

_LINE = re.compile(r"\S(?:[^\n]*\S)?")
_LONGEST = {"heading": 200, "cell": 500}
"""Characters. Anything longer is a paragraph that borrowed the style, or a table that lays out a page."""
_LONGEST_EMPHASIS = 300


@dataclass(slots=True)
class Line:
    """A line that is not blank, or a cell of a table, without white space at either end."""

    start: int
    end: int
    blocks: dict[str, Style] = field(default_factory=dict)
    emphases: list[Style] = field(default_factory=list)

    def opens(self, kind: str) -> bool:
        return kind in self.blocks and self.blocks[kind].start >= self.start

    @property
    def is_title(self) -> bool:
        """Whether it is a heading, or all bold."""
        bold = (each for each in self.emphases if each.kind == "bold")
        return "heading" in self.blocks or any(
            each.start == self.start and each.end >= self.end - 1 for each in bold
        )


def lines_of(text: str, styles: Iterable[Style]) -> list[Line]:
    by_kind: defaultdict[str, list[Style]] = defaultdict(list)
    for style in sorted(styles):
        longest = _LONGEST.get(style.kind)
        if not longest or (style.end - style.start <= longest and "\n" not in text[style.start : style.end]):
            by_kind[style.kind].append(style)
    lines = list(_cut(text, [cell.start for cell in by_kind["cell"]]))
    ends = [line.end for line in lines]
    for kind, alike in by_kind.items():
        for style in _merged(text, alike) if kind in EMPHASES else _innermost(alike):
            at = bisect_right(ends, style.start)
            while at < len(lines) and lines[at].start < style.end:
                _apply(style, lines[at])
                at += 1
    return lines


def _apply(style: Style, line: Line) -> None:
    if style.kind not in EMPHASES:
        line.blocks[style.kind] = style
        return
    start, end = max(style.start, line.start), min(style.end, line.end)
    if end - start <= _LONGEST_EMPHASIS:
        line.emphases.append(style._replace(start=start, end=end))


def _cut(text: str, cell_starts: list[int]) -> Iterator[Line]:
    for start, end in pairwise([0, *cell_starts, len(text)]):
        yield from (Line(*line.span()) for line in _LINE.finditer(text, start, end))


def _merged(text: str, styles: list[Style]) -> list[Style]:
    """A word processor cuts one bold phrase into many runs."""
    merged = styles[:1]
    for style in styles[1:]:
        last = merged[-1]
        if style.start <= last.end or (style.start == last.end + 1 and text[last.end] == " "):
            merged[-1] = last._replace(end=max(last.end, style.end))
        else:
            merged.append(style)
    return merged


def _innermost(styles: list[Style]) -> Iterator[Style]:
    """Ends each block where the next of its kind starts, as an item ends at the list inside it."""
    for style, following in pairwise(styles):
        yield style._replace(end=min(style.end, following.start))
    yield from styles[-1:]
