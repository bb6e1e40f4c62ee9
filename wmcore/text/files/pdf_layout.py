"""From the placed lines of a PDF back to paragraphs."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby, pairwise
from operator import itemgetter
from statistics import median
from typing import NamedTuple

from wmcore.text.cleaning.joins import LIST_MARKER, breaks_a_sentence, joined
from wmcore.text.markdown.guessing import USUAL_HEADING
from wmcore.text.markup.running_text import LINE, PARAGRAPH, SPACE
from wmcore.text.omissions import FEWEST_CHARACTERS
from wmcore.text.places import Place
from wmcore.text.prose import Prose
from wmcore.text.styles import Style, without_pervasive

_DIGITS = re.compile(r"\d+")
_PAGE_NUMBER = re.compile(r"\W*+(?:page\s*)?(?:\d{1,4}|[ivx]{1,5})(?:\s*(?:/|of)\s*\d+)?\W*", re.IGNORECASE)
# A browser prints the address and the page at the foot, and the time and the title at the head.
_BROWSER_STAMP = re.compile(r"(?:file|https?|about):\S+\s+\d+/\d+|\d+[./-]\d+[./-]\d+,\s\d\d?:\d\d\b.*")
_EDGE_LINES = 2
_SHORT_HEAD = 50
_ALWAYS_CLEAR = 3
"""In font sizes: more than double spacing."""
_SAME_ROW, _SPACE = 0.6, 0.1
"""In font sizes."""
_USUAL_PITCH = 1.25
"""From baseline to baseline, in font sizes."""
_GAP = 1.18
"""Lines this many pitches apart belong to different paragraphs."""
_SHORTEST_FULL_LINE = 16
"""In characters of about half the font size."""
_NEIGHBOURS = 5
_HEADING = 1.12
"""Times the size of the body's type."""


class Line(NamedTuple):
    """Lengths are in points. `start` and `end` grow in the direction of reading, `depth` down the page."""

    text: str
    page: int
    start: float
    end: float
    first_word: float
    depth: float
    size: float
    emphases: tuple[Style, ...] = ()
    """They index `text`."""


def prose_of_pages(pages: list[list[Line]], typed: Sequence[tuple[Place, str]] = ()) -> Prose:
    """The source keeps the PDF's lines; the text has those of a paragraph joined. What was `typed` follows."""
    lines, heads = _body_and_heads([list(map(_whole, _rows(page))) for page in pages])
    if sum(map(len, heads)) >= FEWEST_CHARACTERS:
        typed = [*typed, (Place(0, part="page heads and feet"), LINE.join(heads))]
    gaps = _Layout(lines).gaps()
    # Where hardly any paragraphs stand apart, a short line is all that marks one's end.
    spaced = gaps.count(PARAGRAPH) * 4 >= gaps.count(LINE)
    line_ends = [PARAGRAPH if gap == PARAGRAPH or (gap == LINE and not spaced) else LINE for gap in gaps]
    pieces = [line.text + end for line, end in zip(lines, [*line_ends, PARAGRAPH], strict=False)]
    pieces += (text + PARAGRAPH for _, text in typed)
    starts = [0, *accumulate(map(len, pieces))]
    wraps = [(end - 1, end) for end, gap in zip(starts[1:], gaps, strict=False) if gap == SPACE]
    source = "".join(pieces).removesuffix(PARAGRAPH)
    placed = zip(
        [*(Place(0, line.page + 1) for line in lines), *(place for place, _ in typed)], starts, strict=False
    )
    prose = Prose(
        source,
        source,
        breaks_guessed=not (spaced and LINE in gaps),
        styles=without_pervasive(list(_styles(lines, starts, gaps)), len(source)),
        places=tuple(place._replace(start=next(run)[1]) for place, run in groupby(placed, itemgetter(0))),
    )
    return joined(prose, wraps, typeset=True)


def _styles(lines: list[Line], starts: list[int], gaps: list[str]) -> Iterator[Style]:
    """Larger type is a heading. Bullets are often drawn, so an indented line with a bold lead-in is an item."""
    sizes, margins = Counter[int](), dict[int, float]()
    for line in lines:
        sizes[round(line.size * 2)] += len(line.text)
        margins[line.page] = min(line.start, margins.get(line.page, line.start))
    body_size = max(sizes, key=sizes.__getitem__, default=0) / 2
    for line, start, gap in zip(lines, starts, [LINE, *gaps], strict=False):
        yield from (each.moved(start) for each in line.emphases)
        leads_in = ":" in line.text and any(each.kind == "bold" and not each.start for each in line.emphases)
        if gap != SPACE and line.size > _HEADING * body_size:
            yield Style(start, start + len(line.text), "heading", USUAL_HEADING)
        elif gap != SPACE and leads_in and 1.5 < (line.start - margins[line.page]) / line.size < 8:
            yield Style(start, start + len(line.text), "item")


def _rows(pieces: list[Line]) -> list[list[Line]]:
    """PDFium cuts a line at a ligature, a raised letter or a kerned quote. This gathers its pieces."""
    rows: list[list[Line]] = []
    for piece in pieces:
        if rows and abs(piece.depth - rows[-1][-1].depth) < _SAME_ROW * max(piece.size, rows[-1][-1].size):
            rows[-1].append(piece)
        else:
            rows.append([piece])
    return rows


def _whole(row: list[Line]) -> Line:
    first, main = row[0], max(row, key=lambda piece: len(piece.text))
    texts = [
        first.text,
        *(_space_between(before, piece, main.size) + piece.text for before, piece in pairwise(row)),
    ]
    ends = accumulate(map(len, texts))
    emphases = (
        each.moved(end - len(piece.text))
        for piece, end in zip(row, ends, strict=True)
        for each in piece.emphases
    )
    return main._replace(
        text="".join(texts),
        start=first.start,
        end=row[-1].end,
        first_word=first.first_word,
        emphases=tuple(emphases),
    )


def _space_between(before: Line, piece: Line, size: float) -> str:
    return "" if -size < piece.start - before.end <= _SPACE * size else " "


def _body_and_heads(pages: list[list[Line]]) -> tuple[list[Line], list[str]]:
    """Sets running heads and feet apart, each once: they would cut a sentence at every page."""
    edges = [_edge_lines(page) for page in pages]
    seen = Counter(mark for edge in edges for mark in set(map(_running_mark, edge)))
    body: list[Line] = []
    heads: dict[str, str] = {}
    for page, edge in zip(pages, edges, strict=True):
        for line in page:
            if _BROWSER_STAMP.fullmatch(line.text) or (edge.get(line) and _PAGE_NUMBER.fullmatch(line.text)):
                continue
            if line in edge and seen[mark := _running_mark(line)] > 1:
                heads.setdefault(mark[0], line.text)
            else:
                body.append(line)
    return body, list(heads.values())


def _edge_lines(page: list[Line]) -> dict[Line, bool]:
    """The lines that could be a head or a foot, and whether each stands clear of the rest."""
    ordered = sorted(page, key=lambda line: line.depth)
    steps = [below.depth - above.depth for above, below in pairwise(ordered)]
    edge = {line: not steps for line in ordered[:1] + ordered[-1:] if len(line.text) <= _SHORT_HEAD}
    if steps:
        clear = min(_GAP * median(steps), _ALWAYS_CLEAR * median(line.size for line in page))
        for count in range(1, min(_EDGE_LINES, len(steps)) + 1):
            edge |= dict.fromkeys(ordered[:count] if steps[count - 1] > clear else [], True)
            edge |= dict.fromkeys(ordered[-count:] if steps[-count] > clear else [], True)
    return edge


def _running_mark(line: Line) -> tuple[str, int]:
    return _DIGITS.sub("0", line.text), round(line.depth / 3)


class _Layout:
    """Lines that break off in mid-sentence show the margin, and how far apart a paragraph's lines are."""

    def __init__(self, lines: list[Line]) -> None:
        self._lines = lines
        self._wrapped = [index for index, pair in enumerate(pairwise(lines)) if _is_plainly_wrapped(*pair)]
        steps = [_step(lines[index], lines[index + 1]) for index in self._wrapped]
        self._pitch = median([step for step in steps if step > 0] or [_USUAL_PITCH])

    def gaps(self) -> list[str]:
        """What stood between each line and the next before it was set."""
        return [self._gap(index, *pair) for index, pair in enumerate(pairwise(self._lines))]

    def _gap(self, index: int, line: Line, following: Line) -> str:
        step = _step(line, following)
        full = self._is_full(index, line, following)
        if _is_plainly_wrapped(line, following) and (full or step < _GAP * self._pitch):
            return SPACE
        if step > _GAP * self._pitch or abs(following.size - line.size) > 0.15 * line.size:
            return PARAGRAPH
        if LIST_MARKER.match(following.text) and not line.text[-1].isalpha():
            return LINE
        indented = step > 0 and following.start > line.start + line.size and not LIST_MARKER.match(line.text)
        if full and not (indented and not line.text[-1].isalnum()):
            return SPACE
        return LINE if step > 0 else PARAGRAPH

    def _is_full(self, index: int, line: Line, following: Line) -> bool:
        """Whether the next word would not have fitted on the line."""
        at = bisect_left(self._wrapped, index)
        near = (self._lines[other] for other in self._wrapped[max(0, at - _NEIGHBOURS) : at + _NEIGHBOURS])
        margins = [other.end for other in near if other.start < line.end and line.start < other.end]
        if not margins:
            return False
        justified = len(margins) > 2 and max(margins) - min(margins) < line.size / 3
        room = line.size / 2 if justified else line.size / 3 + following.first_word
        return line.end + room > max(margins)


def _is_plainly_wrapped(line: Line, following: Line) -> bool:
    return line.end - line.start > _SHORTEST_FULL_LINE * line.size / 2 and breaks_a_sentence(
        line.text, following.text
    )


def _step(line: Line, following: Line) -> float:
    """How far the next line lies below this one, in font sizes; 0 on a new page or column."""
    return max(0.0, following.depth - line.depth) / line.size if line.page == following.page else 0.0
