"""Finds the line ends that a margin made, as against those that the writer typed.

A wrapped line is full: the next line's first word would not have fitted on it. Line ends in mid-sentence
show where the margin is. Verse, lists and code have such line ends too, but not at one margin.
"""

import re
from collections.abc import Iterator
from itertools import groupby, islice, pairwise
from statistics import median
from typing import NamedTuple

from wmcore.text.cleaning.joins import LIST_MARKER, UNSPACED, breaks_a_sentence, joined
from wmcore.text.prose import Prose
from wmcore.text.scripts import DOUBLE_WIDTH

_DOUBLE_WIDTH = re.compile(f"[{DOUBLE_WIDTH}]")
_HINT = re.compile(r"\n(?<=[\w,，、\u2010 -]\n)[ \t]*+\w")
_LINE = re.compile(r"^([ \t]*+)(\S(?:[^\n]*\S)?)", re.MULTILINE)
_RAW_LINE = re.compile(".+")
_FEWEST_CUTS = 6
_PADDING = re.compile(r"(?<![ \t])[ \t]++(?=\n|\Z)")
_MARKDOWN_BREAK = re.compile(r"\S  \n(?=[ \t]*+\S)")
_FEWEST_PADDED, _PADDED_SHARE = 3, 0.9
_FENCES = ("```", "~~~")
_CODE = re.compile(
    r"^(?:#(?!#* [A-Z])|//|/\*|\||\"\"\"|(?:def|class|import|return) )|[{}]$|\);$| = |\w\(\)|\w_\w+[(.]"
)

_NARROWEST, _WIDEST = 30, 200
_WIDER_THAN_VERSE = 55
_LONGEST_WORD = 25
_SECTION_LINES = 2_000
_SLACK = 0.2
"""In proportional type, the lines of one margin differ by up to this share in their number of characters."""
_FEWEST_CLUES = 2
_CLUES_AT_MARGIN = 0.8
_CLUES_AMONG_FULL = 0.25
_UNPUNCTUATED = 0.5
"""Wrapped prose ends its lines on a bare word more often than this; verse mostly on punctuation."""
_CODE_SHARE = 0.15


class _Line(NamedTuple):
    start: int
    end: int
    text: str
    indent: int
    width: int
    is_code: bool


class _Break(NamedTuple):
    line: _Line
    following: _Line
    reach: int
    """The line's width, had the next word stayed on it."""
    is_clue: bool


class _Margin(NamedTuple):
    usual_reach: float
    least_reach: int

    def is_near(self, at: _Break) -> bool:
        return at.reach >= self.usual_reach * (1 - _SLACK) and at.line.width <= self.usual_reach * (
            1 + _SLACK
        )


def uncut(prose: Prose) -> Prose:
    """Joins lines that were cut at a fixed column, in mid-word if need be, as a terminal cuts them."""
    text = prose.text
    longest = max((line.end() - line.start() for line in _RAW_LINE.finditer(text)), default=0)
    if not _NARROWEST <= longest <= _WIDEST:
        return prose
    cuts = [line.end() - 1 for line in re.finditer(f"^.{{{longest}}}\n(?=.)", text, re.MULTILINE)]
    at_space = sum(" " in text[cut - 1 : cut + 2] for cut in cuts)
    most_lines = 2 * len(cuts) > text.count("\n") - text.count("\n\n")
    if not (most_lines and len(cuts) >= _FEWEST_CUTS and 0 < at_space < _CLUES_AT_MARGIN * len(cuts)):
        return prose
    return prose.edited((cut, cut + 1, "") for cut in cuts)


def unpadded(prose: Prose) -> Prose:
    """Trims lines if nearly all end in blanks, as from a terminal. Markdown's two-space line breaks stay."""
    text = prose.text
    padded = text.count(" \n") + text.count("\t\n")
    if padded < max(_FEWEST_PADDED, _PADDED_SHARE * (text.count("\n") - text.count("\n\n"))):
        return prose
    if len(_MARKDOWN_BREAK.findall(text)) == padded:
        return prose
    return prose.edited((*padding.span(), "") for padding in _PADDING.finditer(text))


def unwrapped(prose: Prose) -> Prose:
    if not _HINT.search(prose.text):
        return prose
    lines, wraps = _lines(prose.text), []
    section = list(islice(lines, _SECTION_LINES))
    while len(section) > 1:
        wraps += list(_wraps(prose.text, section))
        section = [section[-1], *islice(lines, _SECTION_LINES)]
    return joined(prose, wraps)


def _wraps(text: str, lines: list[_Line]) -> Iterator[tuple[int, int]]:
    if sum(line.is_code for line in lines) > _CODE_SHARE * len(lines):
        return
    blocks = list(_blocks(text, lines))
    shared = _margin([at for block in blocks for at in block], _FEWEST_CLUES)
    for block in blocks:
        fits = shared and all(shared.is_near(at) for at in block if at.is_clue)
        # A passage that was pasted from elsewhere has a margin of its own.
        if margin := shared if fits else _margin(block, _FEWEST_CLUES + 1) or shared:
            yield from ((at.line.end, at.following.start) for at in block if _is_wrap(at, margin))


def _lines(text: str) -> Iterator[_Line]:
    """The lines that are neither blank nor in a fenced block of code."""
    fenced = False
    for match in _LINE.finditer(text):
        indent, line = len(match[1]), match[2]
        fence = line.startswith(_FENCES)
        fenced ^= fence
        if not (fence or fenced):
            width = indent + _columns(line)
            yield _Line(*match.span(2), line, indent, width, width <= _WIDEST and bool(_CODE.search(line)))


def _columns(text: str) -> int:
    return len(text) if text.isascii() else len(text) + len(_DOUBLE_WIDTH.findall(text))


def _blocks(text: str, lines: list[_Line]) -> Iterator[list[_Break]]:
    """The line ends of each run of lines that no blank line, code or overlong line interrupts."""

    def is_inside(pair: tuple[_Line, _Line]) -> bool:
        line, following = pair
        plain = not (line.is_code or following.is_code) and max(line.width, following.width) <= _WIDEST
        return plain and text.count("\n", line.end, following.start) == 1

    for inside, pairs in groupby(pairwise(lines), is_inside):
        if inside:
            yield [_break(*pair) for pair in pairs]


def _break(line: _Line, following: _Line) -> _Break:
    word = 1 if UNSPACED.match(following.text) else len(following.text.split(maxsplit=1)[0])
    stands_alone = word > _LONGEST_WORD or LIST_MARKER.match(following.text)
    is_clue = breaks_a_sentence(line.text, following.text) and not stands_alone
    return _Break(line, following, line.width + 1 + word, is_clue)


def _margin(breaks: list[_Break], fewest_clues: int) -> _Margin | None:
    clues = [at for at in breaks if at.is_clue]
    if not clues or (usual := median(at.reach for at in clues)) < _NARROWEST:
        return None
    full = list(filter(_Margin(usual, 0).is_near, breaks))
    full_clues = [at for at in full if at.is_clue]
    unpunctuated = sum(at.line.text[-1].isalnum() or at.line.text[-1] == "-" for at in full)
    if (
        len(full_clues) < max(fewest_clues - (usual > _WIDER_THAN_VERSE), _CLUES_AT_MARGIN * len(clues))
        or len(full_clues) < _CLUES_AMONG_FULL * len(full)
        or unpunctuated < _UNPUNCTUATED * len(full)
    ):
        return None
    widest = max(at.line.width for at in full_clues)
    return _Margin(usual, min(widest + 1, *(at.reach for at in full_clues)))


def _is_wrap(at: _Break, margin: _Margin) -> bool:
    if not margin.is_near(at):
        return False
    if at.is_clue:
        return True
    if at.reach < margin.least_reach or at.line.text.startswith("#"):
        return False
    if at.line.text[-1].isalpha() and not LIST_MARKER.match(at.line.text):
        return True
    indented = at.following.indent > at.line.indent and not LIST_MARKER.match(at.line.text)
    return not (indented or LIST_MARKER.match(at.following.text))
