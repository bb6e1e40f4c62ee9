"""PDF: the lines of each page with their places, by PDFium."""

import re
import threading
from collections.abc import Iterator
from contextlib import closing
from ctypes import c_double
from dataclasses import replace
from math import hypot
from typing import Any

from wmcore.errors import WmlensError
from wmcore.text import limits
from wmcore.text.files.failures import damaged, encrypted
from wmcore.text.files.kinds import RECOGNISE_IT
from wmcore.text.files.pdf_layout import Line, prose_of_pages
from wmcore.text.prose import Prose

_PDFIUM = threading.Lock()
"""PDFium may be called from one thread at a time."""
# PDFium writes U+0002 for a hyphen that ends a line, and no line end after it.
_LINE = re.compile(r"[^\s\x02](?:[^\r\n\x02]*[^\s\x02])?(?: *\x02)?")
_WORD = re.compile(r"\S+")
_FIRST_WORD = re.compile(r"[^\s\-—/]*.")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]+")
_NO_CHARACTER = re.compile("[\x00\x01\x03-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")

# A page counts as scanned when it has no more text than a scanner's stamp or a running head, and pictures
# or letters drawn as shapes fill it.
_STAMP_CHARACTERS = 150
_PICTURE_SHARE = 0.5
_DRAWN_SHAPES = 500
_GARBLED_SHARE = 0.2
_PAGES_NAMED = 10


def read_pdf(data: bytes) -> Prose:
    pages, unread, characters = [], [], 0
    with _PDFIUM, closing(_open(data)) as document:
        if len(document) > limits.MAX_PDF_PAGES:
            raise WmlensError(
                f"The PDF has more than the limit of {limits.MAX_PDF_PAGES:,} pages", limits.SPLIT_IT
            )
        for number in range(len(document)):
            with closing(document[number]) as page, closing(page.get_textpage()) as letters:
                characters += letters.count_chars()
                limits.refuse_if_too_many_characters(characters)
                lines = list(_lines(letters, number))
                if _is_unreadable(page, "".join(line.text for line in lines)):
                    unread.append(number + 1)
                else:
                    pages.append(lines)
    prose = prose_of_pages(pages)
    if unread and len(prose.text) <= _STAMP_CHARACTERS:
        raise WmlensError(
            "The PDF is scanned or made of pictures: it has no text that can be read", RECOGNISE_IT
        )
    causes = [_partly_scanned(unread) if unread else None, _out_of_order(prose.text)]
    return replace(prose, unread=tuple(str(cause) for cause in causes if cause))


def _open(data: bytes) -> Any:
    import pypdfium2
    from pypdfium2 import raw

    try:
        return pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        raise (encrypted if locked else damaged)("PDF") from error


def _partly_scanned(pages: list[int]) -> WmlensError:
    named = ", ".join(map(str, pages[:_PAGES_NAMED]))
    more = f" and {len(pages) - _PAGES_NAMED} more" if len(pages) > _PAGES_NAMED else ""
    which = f"Page {named} of the PDF is" if len(pages) == 1 else f"Pages {named}{more} of the PDF are"
    return WmlensError(f"{which} scanned or made of pictures, so only the rest was checked", RECOGNISE_IT)


def _out_of_order(text: str) -> WmlensError | None:
    """A PDF stores right-to-left words as they are drawn, and PDFium turns only some of them round again."""
    if len(_RIGHT_TO_LEFT.sub("", text)) >= (1 - _GARBLED_SHARE) * len(text):
        return None
    return WmlensError(
        "Right-to-left text often comes out of a PDF in the wrong order, which hides a mark",
        "Ask for the DOCX or the plain text and check that.",
    )


def _is_unreadable(page: Any, text: str) -> bool:
    from pypdfium2 import raw

    if len(text) > _STAMP_CHARACTERS:
        return len(_NO_CHARACTER.findall(text)) > _GARBLED_SHARE * len(text)
    shapes, covered = 0, 0.0
    for item in page.get_objects():
        shapes += item.type == raw.FPDF_PAGEOBJ_PATH
        if item.type == raw.FPDF_PAGEOBJ_IMAGE:
            covered += _area(item)
    width, height = page.get_size()
    return bool(shapes > _DRAWN_SHAPES or covered > _PICTURE_SHARE * width * height)


def _area(picture: Any) -> float:
    """A picture is a unit square under its own matrix and those of the forms around it."""
    area, item = 1.0, picture
    while item is not None:
        matrix = item.get_matrix()
        area *= abs(matrix.a * matrix.d - matrix.b * matrix.c)
        item = item.container
    return area


def _lines(letters: Any, page: int) -> Iterator[Line]:
    from pypdfium2 import raw

    # Letter by letter, because PDFium's running text does not keep the indices that its geometry takes.
    handle, code_at = letters.raw, raw.FPDFText_GetUnicode
    text = "".join([chr(min(code_at(handle, index), 0x10FFFF)) for index in range(letters.count_chars())])
    for line in _LINE.finditer(text):
        if _is_level(letters, line):
            yield _placed(letters, line, page)
        else:
            yield from (_placed(letters, word, page) for word in _WORD.finditer(text, *line.span()))


def _is_level(letters: Any, line: re.Match[str]) -> bool:
    """PDFium can run short lines together with a space. The ends of one real line share a row or a column."""
    (x, y), (last_x, last_y) = _origin(letters, line.start()), _origin(letters, line.end() - 1)
    upright = abs(_matrix(letters, line.start()).b) < 1e-3
    return abs(y - last_y if upright else x - last_x) < 1


def _origin(letters: Any, index: int) -> tuple[float, float]:
    from pypdfium2 import raw

    x, y = c_double(), c_double()
    raw.FPDFText_GetCharOrigin(letters.raw, index, x, y)
    return x.value, y.value


def _matrix(letters: Any, index: int) -> Any:
    from pypdfium2 import raw

    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(letters.raw, index, matrix)
    return matrix


def _placed(letters: Any, line: re.Match[str], page: int) -> Line:
    """Measures along and across the line's own direction, which also suits turned and right-to-left text."""
    from pypdfium2 import raw

    first, last = line.start(), line.end() - 1
    middle = first + len(line[0][: len(line[0]) // 2 + 1].rstrip()) - 1
    matrix = _matrix(letters, middle)
    scale = hypot(matrix.a, matrix.b) or 1.0
    cos, sin = matrix.a / scale, matrix.b / scale

    def reach(index: int) -> tuple[float, float]:
        left, bottom, right, top = letters.get_charbox(index, loose=True)
        one, other = left * cos + bottom * sin, right * cos + top * sin
        return min(one, other), max(one, other)

    word = _FIRST_WORD.match(line.string, first, line.end())
    word_end = first + len(word[0].rstrip()) - 1 if word else first
    edges = [reach(index) for index in (first, word_end, last)]
    if edges[2] < edges[0]:
        edges = [(-high, -low) for low, high in edges]
    x, y = _origin(letters, middle)
    return Line(
        text=line[0].replace("\x02", "-").encode("utf-16", "surrogatepass").decode("utf-16", "replace"),
        page=page,
        start=edges[0][0],
        end=edges[2][1],
        first_word=edges[1][1] - edges[0][0],
        depth=x * sin - y * cos,
        size=abs(raw.FPDFText_GetFontSize(letters.raw, middle)) * scale or 1.0,
    )
