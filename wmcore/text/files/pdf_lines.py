"""The lines of a PDF's page, with their places and their emphasis."""

import re
from collections.abc import Iterator
from ctypes import c_double, create_string_buffer
from functools import lru_cache
from itertools import pairwise
from math import hypot
from statistics import median_low
from typing import Any

from wmcore.text.files.pdf_layout import Line
from wmcore.text.files.pdf_numbers import NUMBER, Number, numbered_margins
from wmcore.text.styles import Look, Style, is_fixed_width

# PDFium writes U+0002 for a hyphen that ends a line, and no line end after it.
_LINE = re.compile(r"[^\s\x02](?:[^\r\n\x02]*[^\s\x02])?(?: *\x02)?")
_WORD = re.compile(r"\S+")
_FIRST_WORD = re.compile(r"[^\s\-—/]*.")
_ONE_FONT = re.compile(r"\w+|\S")
_SURROGATES = re.compile("[\ud800-\udbff][\udc00-\udfff]|[\ud800-\udfff]")
_SECOND_HALF = "\udc00"
_BOLD = re.compile(r"bold|black|heavy|demi|-medi(?!um)|^(?:cm|sf)bx", re.IGNORECASE)
_ITALIC = re.compile(r"ital|oblique|-it$|^(?:cm|sf)ti", re.IGNORECASE)
_SPACED_OUT = 0.24
"""The share of spaces in a line above which some may stand inside words. Prose has about 0.17."""
_WORD_GAP = 0.12
"""In font sizes, beyond the gap between the letters of a word."""


class Letters:
    """PDFium's text of one page. Its indices are those of `self.text`."""

    def __init__(self, text_page: Any, page: int) -> None:
        from pypdfium2 import raw

        self._raw, self._letters, self._handle, self._page = raw, text_page, text_page.raw, page
        self._font_name = create_string_buffer(128)
        # Letter by letter, because PDFium's running text does not keep the indices that its geometry takes.
        handle, code_at = self._handle, raw.FPDFText_GetUnicode
        text = "".join([chr(min(code_at(handle, at), 0x10FFFF)) for at in range(text_page.count_chars())])
        self.text = _SURROGATES.sub(_whole_character, text)

    def lines(self) -> list[Line]:
        """Without the numbers that count the lines in a margin."""
        numbers = [self._number(found) for found in NUMBER.finditer(self.text)]
        for margin in numbered_margins(numbers):
            characters = list(self.text)
            for number in margin:
                characters[number.start : number.end] = "\n" * (number.end - number.start)
            lines = list(self._lines(text := "".join(characters)))
            left, right = min(each.left for each in margin), max(each.right for each in margin)
            if sum(line.start < right and left < line.end for line in lines) <= 1 + len(lines) // 10:
                self.text = text
        return list(self._lines(self.text))

    def _number(self, found: re.Match[str]) -> Number:
        left, right = self._box(found.start())[0], self._box(found.end() - 1)[2]
        return Number(int(found[0]), *found.span(), left, right, depth=-self._origin(found.start())[1])

    def _lines(self, text: str) -> Iterator[Line]:
        for line in _LINE.finditer(text):
            if self._is_level(line):
                yield self._placed(line)
            else:
                yield from map(self._placed, _WORD.finditer(text, *line.span()))

    def _is_level(self, line: re.Match[str]) -> bool:
        """PDFium can run short lines together with a space. The ends of one real line share a row or a column."""
        (x, y), (last_x, last_y) = self._origin(line.start()), self._origin(line.end() - 1)
        upright = abs(self._matrix(line.start()).b) < 1e-3
        return abs(y - last_y if upright else x - last_x) < 1

    def _origin(self, index: int) -> tuple[float, float]:
        x, y = c_double(), c_double()
        self._raw.FPDFText_GetCharOrigin(self._handle, index, x, y)
        return x.value, y.value

    def _matrix(self, index: int) -> Any:
        matrix = self._raw.FS_MATRIX()
        self._raw.FPDFText_GetMatrix(self._handle, index, matrix)
        return matrix

    def _box(self, index: int) -> tuple[float, float, float, float]:
        left, bottom, right, top = self._letters.get_charbox(index, loose=True)
        return left, bottom, right, top

    def _placed(self, line: re.Match[str]) -> Line:
        """Measures along and across the line's own direction, which also suits turned and right-to-left text."""
        first, last = line.start(), line.end() - 1
        middle = first + len(line[0][: len(line[0]) // 2 + 1].rstrip()) - 1
        matrix = self._matrix(middle)
        scale = hypot(matrix.a, matrix.b) or 1.0
        cos, sin = matrix.a / scale, matrix.b / scale
        size = abs(self._raw.FPDFText_GetFontSize(self._handle, middle)) * scale or 1.0

        def reach(index: int) -> tuple[float, float]:
            left, bottom, right, top = self._box(index)
            one, other = left * cos + bottom * sin, right * cos + top * sin
            return min(one, other), max(one, other)

        kept = [at for at in range(first, last + 1) if line.string[at] != _SECOND_HALF] or [first]
        if line[0].count(" ") > _SPACED_OUT * len(kept):
            inside_words = self._spaces_in_words({at: reach(at) for at in kept if self.text[at] != " "}, size)
            kept = [at for at in kept if at not in inside_words]
        text = "".join([line.string[at] for at in kept]).replace("\x02", "-")
        word = _FIRST_WORD.match(text)
        edges = [reach(index) for index in (first, kept[len(word[0].rstrip()) - 1] if word else first, last)]
        if edges[2] < edges[0]:
            edges = [(-high, -low) for low, high in edges]
        x, y = self._origin(middle)
        return Line(
            text=text,
            page=self._page,
            start=edges[0][0],
            end=edges[2][1],
            first_word=edges[1][1] - edges[0][0],
            depth=x * sin - y * cos,
            size=size,
            emphases=tuple(self._emphases(text, kept)),
        )

    def _spaces_in_words(self, reaches: dict[int, tuple[float, float]], size: float) -> set[int]:
        """PDFium makes up a space at every wide gap, and so between all letters of widely spaced type."""
        gaps = {(one, other): reaches[other][0] - reaches[one][1] for one, other in pairwise(reaches)}
        between_letters = [gap for pair, gap in gaps.items() if all(self.text[at].isalpha() for at in pair)]
        if len(between_letters) < max(2, len(gaps) / 2):
            return set()
        widest = median_low(between_letters) + _WORD_GAP * size
        spaces = (
            at for (one, other), gap in gaps.items() if 0 < gap < widest for at in range(one + 1, other)
        )
        return {at for at in spaces if self._raw.FPDFText_IsGenerated(self._handle, at) == 1}

    def _emphases(self, text: str, indices: list[int]) -> Iterator[Style]:
        name, font_at = self._font_name, self._raw.FPDFText_GetFontInfo
        for word in _ONE_FONT.finditer(text):
            length = font_at(self._handle, indices[word.start()], name, len(name), None)
            if 0 < length <= len(name) and (look := _look(name.value)):
                yield from look.styles(*word.span())


def _whole_character(found: re.Match[str]) -> str:
    character = found[0].encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return character + _SECOND_HALF * (len(found[0]) - 1)


@lru_cache(maxsize=256)
def _look(font_name: bytes) -> Look | None:
    name = font_name.decode("latin-1").rpartition("+")[2]
    look = Look(bool(_BOLD.search(name)), bool(_ITALIC.search(name)), is_fixed_width(name))
    return look if any(look) else None
