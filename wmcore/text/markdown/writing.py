"""Writes styled lines as the Markdown that a chat model most likely wrote.

Rendering hides some choices, such as whether a blank line stood between two items. Each takes the spelling
that models use most, and is listed in `Prose.seams` with the others. A wrong one costs only the tokens whose
context it is in.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from wmcore.text.markdown.guessing import MARKER
from wmcore.text.markdown.lines import Line
from wmcore.text.markup.running_text import LINE, PARAGRAPH
from wmcore.text.prose import Prose, Seam
from wmcore.text.styles import Style

_MARKS = {"bold": "**", "italic": "*", "code": "`"}
_FENCE = "```"
_DEEPEST = 6


class _Change(NamedTuple):
    start: int
    end: int
    new: str
    others: tuple[str, ...] = ()


def with_markdown(prose: Prose, lines: list[Line]) -> Prose:
    changes = list(_Writer(prose.text).changes(lines))
    seams, growth = [], 0
    for start, end, new, others in changes:
        if others:
            seams.append(Seam(start + growth, start + growth + len(new), others))
        growth += len(new) - (end - start)
    written = prose.edited(change[:3] for change in changes)
    return prose if written is prose else replace(written, seams=tuple(seams))


class _Writer:
    def __init__(self, text: str) -> None:
        self._text = text
        self._indents: list[int] = []
        """For each open list, how far its items' text is indented."""
        self._under_title = False
        self._rows = 0

    def changes(self, lines: list[Line]) -> Iterator[_Change]:
        before = None
        for line in lines:
            yield from self._between(before, line)
            start = line.start
            if "listing" not in line.blocks:
                typed = MARKER.match(self._text, line.start, line.end) if line.opens("item") else None
                start = typed.end() if typed else start
                yield from self._opening(line, start)
                yield from self._emphases(line, start)
            before = line
        if before:
            yield _Change(before.end, before.end, _closing(before))

    def _between(self, before: Line | None, line: Line) -> Iterator[_Change]:
        """Everything from the end of one line to the start of the next."""
        start = before.end if before else 0
        if "listing" in line.blocks and not line.opens("listing"):
            return
        if before and "cell" in before.blocks and "cell" in line.blocks:
            yield _Change(start, line.start, self._between_cells(before.blocks["cell"], line.blocks["cell"]))
            return
        if not (line.blocks or (before and before.blocks)):
            return
        self._rows = 0
        gap, *others = self._gaps(before, line) if before else ("",)
        if before:
            yield _Change(start, start, _closing(before))
        yield _Change(start, line.start, gap, tuple(others))
        if line.opens("ruled"):
            yield _Change(line.start, line.start, "---" + PARAGRAPH)
        if "listing" in line.blocks:
            yield _Change(line.start, line.start, _FENCE + line.blocks["listing"].label + LINE)
        elif "cell" in line.blocks:
            yield _Change(line.start, line.start, "| ")

    def _between_cells(self, before: Style, cell: Style) -> str:
        if cell.level > before.level:
            return " | "
        self._rows += 1
        return " |\n" + ("|" + "---|" * min(before.level + 1, 20) + LINE if self._rows == 1 else "") + "| "

    def _gaps(self, before: Line, line: Line) -> tuple[str, ...]:
        """The likelier gap comes first."""
        loose, tight = (PARAGRAPH, LINE), (LINE, PARAGRAPH)
        item, above = line.blocks.get("item"), before.blocks.get("item")
        if not item:
            if "quote" in before.blocks and "quote" in line.blocks:
                return (LINE,)
            return loose if "heading" in before.blocks else (PARAGRAPH,)
        if not above:
            self._under_title = before.is_title and self._text[before.end - 1] == ":"
            return tight if self._under_title else loose
        if item.tight or item.level or not line.opens("item"):
            return (LINE,)
        is_long = above.level or not before.opens("item") or (before.emphases and item.label)
        return loose if is_long and not self._under_title else tight

    def _opening(self, line: Line, start: int) -> Iterator[_Change]:
        """`start` lies after any marker that was typed."""
        if "quote" in line.blocks and self._text[line.start] != ">":
            yield _Change(line.start, line.start, "> ")
        if not (item := line.blocks.get("item")):
            self._indents.clear()
        elif not line.opens("item"):
            yield _Change(start, start, " " * sum(self._indents))
        else:
            del self._indents[min(item.level, _DEEPEST) :]
            indent, marker = " " * sum(self._indents), f"{item.label}. " if item.label else "- "
            self._indents.append(min(len(marker), _DEEPEST))
            yield _Change(line.start, start, indent + marker, () if item.label else (indent + "* ",))
        if (heading := line.blocks.get("heading")) and self._text[start] != "#":
            yield _Change(start, start, "#" * min(max(heading.level, 1), _DEEPEST) + " ")

    def _emphases(self, line: Line, start: int) -> list[_Change]:
        marks = []
        for style in line.emphases:
            first, end, mark = max(style.start, start), style.end, _MARKS[style.kind]
            whole_heading = "heading" in line.blocks and (first, end) == (start, line.end)
            if first >= end or whole_heading or mark[0] in self._text[first] + self._text[end - 1]:
                continue
            # Marks at one place close before they open, and backticks lie innermost.
            inner = style.kind == "code"
            marks.append(((first, 1, inner), _Change(first, first, mark)))
            if style.guessed and end < line.end:
                colon = self._text[end]
                marks.append(((end, 0, False), _Change(end, end + 1, mark + colon, (colon + mark,))))
            else:
                marks.append(((end, 0, not inner), _Change(end, end, mark)))
        return [change for _, change in sorted(marks)]


def _closing(line: Line) -> str:
    return LINE + _FENCE if "listing" in line.blocks else " |" if "cell" in line.blocks else ""
