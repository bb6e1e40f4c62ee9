"""From a word processor's paragraphs to the text that was pasted into it, with its styles."""

import re
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import NamedTuple

from wmcore.text.cleaning.joins import LIST_MARKER
from wmcore.text.limits import refuse_if_too_many_characters
from wmcore.text.markdown.guessing import USUAL_HEADING
from wmcore.text.omissions import FEWEST_CHARACTERS, with_concealed, with_pictures
from wmcore.text.places import Place
from wmcore.text.prose import Prose
from wmcore.text.styles import BlockKind, Look, Style, without_pervasive

_TYPED_GAPS_SHARE = 0.2
_USUAL_SIZE = 12
_HEADING_NAME = re.compile(r"heading ?([1-9])|title")


class Block(NamedTuple):
    """A `Style` that covers its whole paragraph."""

    kind: BlockKind
    level: int = 0
    label: str = ""


def block_named(style_name: str) -> Block | None:
    """Word processors store their built-in styles under English names, whatever language they show."""
    name = style_name.lower()
    if heading := _HEADING_NAME.fullmatch(name):
        return Block("heading", int(heading[1] or 1))
    return Block("quote") if name in ("quote", "quotations", "block quotation", "block text") else None


@dataclass(slots=True)
class _Paragraph:
    parts: list[str] = field(default_factory=list)
    length: int = 0
    emphases: list[Style] = field(default_factory=list)
    blocks: dict[str, Block] = field(default_factory=dict)
    size: float = 0
    """Of the type of its first run."""
    part: str = ""
    inner: list["_Paragraph"] = field(default_factory=list)

    def is_all(self, kind: str) -> bool:
        return sum(each.end - each.start for each in self.emphases if each.kind == kind) == self.length


class Collector:
    """Gathers paragraphs. One inside another (a text box, a note) follows its host, which stays whole."""

    def __init__(self) -> None:
        self.pictures: list[float] = []
        """Their areas, in square centimetres."""
        self.concealed = 0
        """Characters that are hidden, or marked as deleted."""
        self.part = ""
        """What `Place.part` calls the paragraphs that begin from now on."""
        self._paragraphs: list[_Paragraph] = []
        self._open: list[_Paragraph] = []
        self._run_on = _Paragraph()
        self._characters = 0
        self._counts: dict[Hashable, list[int]] = {}

    def begin(self) -> None:
        self._run_on.part = self.part
        self._open.append(self._run_on)
        self._run_on = _Paragraph()

    def write(self, text: str, look: Look = Look()) -> None:  # noqa: B008 - a tuple
        if not (self._open and text):
            return
        self._count(len(text))
        paragraph = self._open[-1]
        start, paragraph.length = paragraph.length, paragraph.length + len(text)
        paragraph.parts.append(text)
        paragraph.size = paragraph.size or look.size
        paragraph.emphases += look.styles(start, paragraph.length)

    def mark(self, block: Block | None) -> None:
        if self._open and block:
            self._open[-1].blocks[block.kind] = block

    def number(self, which_list: Hashable, level: int, first: int = 1) -> str:
        """Counts an item. The lists inside it start afresh."""
        counts = self._counts.setdefault(which_list, [])
        counts[:] = [*counts, *[0] * (level + 1)][: level + 1]
        counts[level] += 1
        return str(first + counts[level] - 1)

    def end(self, *, runs_on: bool = False) -> None:
        """`runs_on`: the next paragraph continues this one."""
        current = self._open.pop()
        if runs_on:
            self._run_on = current
            return
        self._count(1)
        into = self._open[0].inner if self._open else self._paragraphs
        into += [current, *current.inner]

    def finish(self) -> None:
        if self._run_on.parts or self._run_on.inner:
            self.begin()
            self.end()

    def add_margin(self, part: str, margin: "Collector") -> None:
        """Appends page heads and feet, or comments, each wording once, if they are long enough to be marked."""
        distinct = {"".join(each.parts).strip(): each for each in margin._paragraphs}
        if (characters := sum(map(len, distinct))) >= FEWEST_CHARACTERS:
            self._count(characters)
            self._paragraphs += (replace(each, part=part) for text, each in distinct.items() if text)

    def _count(self, characters: int) -> None:
        self._characters += characters
        refuse_if_too_many_characters(self._characters)

    def prose(self) -> Prose:
        return with_concealed(with_pictures(_prose_of(self._paragraphs), self.pictures), self.concealed)


def _prose_of(paragraphs: list[_Paragraph]) -> Prose:
    """Pasted plain text keeps its blank lines as empty paragraphs; pasted rich text has none to keep."""
    written = [(at, each) for at, each in enumerate(paragraphs) if any(map(str.strip, each.parts))]
    _infer_blocks([each for _, each in written])
    gaps = [
        "\n\n" if at > before + 1 else "\n" if _go_together(above, each) else ""
        for (before, above), (at, each) in pairwise(written)
    ]
    typed = gaps.count("\n\n") >= _TYPED_GAPS_SHARE * len(gaps)
    pieces: list[str] = []
    styles: list[Style] = []
    places: list[Place] = []
    length = 0
    for gap, (_, each) in zip([None, *gaps], written, strict=False):
        gap = "" if gap is None else gap or ("\n" if typed else "\n\n")
        start, length = length + len(gap), length + len(gap) + each.length
        pieces += [gap, *each.parts]
        if "listing" in each.blocks and styles and styles[-1][1:3] == (start - len(gap), "listing"):
            start = styles.pop().start
        styles += _styles(each, start, length)
        if each.part != (places[-1].part if places else ""):
            places.append(Place(length - each.length, part=each.part))
    if places and places[0].start:
        places.insert(0, Place(0, part="body"))
    source = "".join(pieces)
    return Prose(source, source, not typed, styles=without_pervasive(styles, length), places=tuple(places))


def _infer_blocks(paragraphs: list[_Paragraph]) -> None:
    """Finds the headings and the code that show by their type alone, with no style to name them."""
    for each, following in pairwise(paragraphs):
        if each.size > (following.size or _USUAL_SIZE) and each.is_all("bold"):
            each.blocks.setdefault("heading", Block("heading", USUAL_HEADING))
    code = [each for each in paragraphs if each.is_all("code") and not each.blocks]
    if 2 * sum(each.length for each in code) < sum(each.length for each in paragraphs):
        for each in code:
            each.blocks["listing"] = Block("listing")


def _go_together(above: _Paragraph, below: _Paragraph) -> bool:
    if "listing" in above.blocks and "listing" in below.blocks:
        return True
    return all("item" in each.blocks or LIST_MARKER.match("".join(each.parts[:3])) for each in (above, below))


def _styles(paragraph: _Paragraph, start: int, end: int) -> Iterator[Style]:
    if "listing" not in paragraph.blocks:
        yield from (each.moved(start) for each in paragraph.emphases)
    yield from (Style(start, end, *block) for block in paragraph.blocks.values())
