"""Sets the visible stretches of a marked-up source as running text, as a browser or TeX would."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from wmcore.text.cleaning.joins import breaks_a_sentence
from wmcore.text.limits import refuse_if_too_many_characters
from wmcore.text.prose import Edit

SPACE, LINE, PARAGRAPH = " ", "\n", "\n\n"
_STRENGTH = {"": 0, SPACE: 1, LINE: 2, PARAGRAPH: 3}
_PASTED_SHARE = 0.75
_BLANKS = " \t\r\n\f"
_LINE_END_AT_TAG = re.compile(
    r"(?:[.:!?](?:</\w+>)*+|.(?:</(?:strong|b)>)++)\r?\n(?:<(?:strong|b|em|i|code)>)*+"
)
"""A Markdown renderer keeps the line ends of a paragraph, also beside emphasis."""
_SPACING = re.compile(r"[ \t\r\n\f]{2,}|[\t\r\n\f]")


@dataclass
class RunningText:
    """Is told in source order what shows. Whatever it is not told of is left out."""

    source: str
    _edits: list[Edit] = field(default_factory=list)
    _line_ends: list[int] = field(default_factory=list)
    """Which edits took a line end out of running text."""
    _done: int = 0
    _shown: int = 0
    _gap: str = ""

    def gap(self, kind: str) -> None:
        """Asks for white space before the next text. The strongest request wins."""
        if _STRENGTH[kind] > _STRENGTH[self._gap]:
            self._gap = kind

    def drop_space(self) -> None:
        """Forgets the space that led up to something left out, such as a citation before a full stop."""
        if self._gap == SPACE:
            self._gap = ""

    def line_break(self) -> None:
        """Unlike gaps, two of these make a blank line."""
        self.gap(PARAGRAPH if self._gap == LINE else LINE)

    def words(self, start: int, end: int) -> None:
        """Shows a stretch with each run of white space as one space."""
        stretch = self.source[start:end]
        first, last = end - len(stretch.lstrip(_BLANKS)), start + len(stretch.rstrip(_BLANKS))
        if first > start:
            self.gap(SPACE)
        if first < last:
            self._show(first, last, len(stretch) - sum(map(stretch.count, _BLANKS)))
            for run in _SPACING.finditer(self.source, first, last):
                if "\n" in run[0]:
                    self._line_ends.append(len(self._edits))
                self._edits.append((*run.span(), SPACE))
            if last < end:
                self.gap(SPACE)

    def verbatim(self, start: int, end: int) -> None:
        self._show(start, end, end - start)

    def _show(self, start: int, end: int, fewest_characters: int) -> None:
        if (
            self._gap == SPACE
            and self._shown
            and _LINE_END_AT_TAG.fullmatch(self.source, self._done - 1, start)
        ):
            self._line_ends.append(len(self._edits))
        if start > self._done or self._gap:
            self._edits.append((self._done, start, self._gap if self._shown else ""))
        self._done, self._gap = end, ""
        self._shown += fewest_characters
        refuse_if_too_many_characters(self._shown)

    def keep_pasted_line_ends(self) -> None:
        """Line ends amid the text of a source that no one wrapped came with the text, and are kept."""
        runs = [(index, *self._edits[index][:2]) for index in self._line_ends]
        source = self.source
        pasted = [
            (index, start, end)
            for index, start, end in runs
            if not breaks_a_sentence(source[max(0, start - 10) : start], source[end])
        ]
        if len(pasted) >= _PASTED_SHARE * len(runs):
            for index, start, end in pasted:
                self._edits[index] = start, end, PARAGRAPH if source.count("\n", start, end) > 1 else LINE

    def symbol(self, start: int, end: int, shown: str) -> None:
        self._show(start, end, 1)
        self._edits.append((start, end, shown))

    def edits(self) -> Iterator[Edit]:
        yield from self._edits
        yield self._done, len(self.source), ""
