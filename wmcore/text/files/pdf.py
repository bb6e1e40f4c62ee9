"""PDF, by PDFium: the text of each page, what was typed onto it, and what could not be read."""

import re
import threading
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import Any

from wmcore.errors import WmlensError
from wmcore.text import limits
from wmcore.text.files.failures import damaged, encrypted
from wmcore.text.files.gibberish import gibberish_lines
from wmcore.text.files.kinds import DOCUMENT_SUFFIXES, suffix_of
from wmcore.text.files.pdf_annotations import take_annotations
from wmcore.text.files.pdf_layout import Line, prose_of_pages
from wmcore.text.files.pdf_lines import Letters
from wmcore.text.lengths import centimetres
from wmcore.text.omissions import FEWEST_CHARACTERS, FIGURE_AREA, RECOGNISE_IT, with_pictures, with_unread
from wmcore.text.places import Place
from wmcore.text.prose import Prose

_PDFIUM = threading.Lock()
"""PDFium may be called from one thread at a time."""
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]+")
_RIGHT_TO_LEFT_SHARE = 0.2

# A page counts as scanned when it has no more text than a scanner's stamp or a running head, and pictures
# or letters drawn as shapes fill it.
_STAMP_CHARACTERS = 150
_PICTURE_SHARE = 0.5
_DRAWN_SHAPES = 500
_PAGES_NAMED = 10
_SQUARE_POINT = centimetres("1pt") ** 2
_NO_LETTERS = "comes out as gibberish, because a font does not say which letters its shapes are"


@dataclass
class _Content:
    pages: list[list[Line]] = field(default_factory=list)
    typed: list[tuple[Place, str]] = field(default_factory=list)
    comments: list[tuple[Place, str]] = field(default_factory=list)
    pictures: list[float] = field(default_factory=list)
    scanned: list[int] = field(default_factory=list)
    garbled: list[int] = field(default_factory=list)
    characters: int = 0

    def read_page(self, document: Any, index: int) -> None:
        from pypdfium2 import raw

        with closing(document[index]) as page:
            found = take_annotations(page, document.formenv and document.formenv.raw)
            self.typed += ((Place(0, index + 1), text) for text in found.typed)
            self.comments += ((Place(0, index + 1, part="comment"), text) for text in found.comments)
            self.characters += sum(map(len, found.typed + found.comments))
            if not found.drawn:
                self._read_text(page, index)
                return
            raw.FPDFPage_Flatten(page.raw, raw.FLAT_NORMALDISPLAY)
        with closing(document[index]) as flattened:
            self._read_text(flattened, index)

    def _read_text(self, page: Any, index: int) -> None:
        with closing(page.get_textpage()) as letters:
            self.characters += letters.count_chars()
            limits.refuse_if_too_many_characters(self.characters)
            lines = Letters(letters, index).lines()
            pictures, shapes = _drawings(page, letters)
        width, height = page.get_size()
        is_filled = shapes > _DRAWN_SHAPES or sum(pictures) > _PICTURE_SHARE * width * height * _SQUARE_POINT
        if is_filled and sum(len(line.text) for line in lines) <= _STAMP_CHARACTERS:
            self.scanned.append(index + 1)
            return
        self.pictures += pictures or [FIGURE_AREA] * (shapes > _DRAWN_SHAPES)
        if garbled := gibberish_lines(lines):
            self.garbled.append(index + 1)
        # A few lines that only look odd, such as a list of genes, are still checked.
        if 2 * len(garbled) <= len(lines):
            self.pages.append(lines)
        else:
            self.pages.append([line for line in lines if line not in garbled])


def read_pdf(data: bytes) -> Prose:
    content = _Content()
    with _PDFIUM, closing(_open(data)) as document:
        if len(document) > limits.MAX_PDF_PAGES:
            raise WmlensError(
                f"The PDF has more than the limit of {limits.MAX_PDF_PAGES:,} pages", limits.SPLIT_IT
            )
        beyond_pages = _beyond_pages(document)
        for index in range(len(document)):
            content.read_page(document, index)
    enough_comments = sum(len(text) for _, text in content.comments) >= FEWEST_CHARACTERS
    prose = prose_of_pages(content.pages, content.typed + content.comments * enough_comments)
    if len(prose.text) <= _STAMP_CHARACTERS:
        if content.garbled:
            raise WmlensError(f"The PDF's text {_NO_LETTERS}", RECOGNISE_IT)
        if content.scanned:
            raise WmlensError(
                "The PDF is scanned or made of pictures: it has no text that can be read", RECOGNISE_IT
            )
    return _with_omissions(replace(prose, unread=beyond_pages), content)


def _open(data: bytes) -> Any:
    import pypdfium2
    from pypdfium2 import raw

    try:
        return pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        raise (encrypted if locked else damaged)("PDF") from error


def _beyond_pages(document: Any) -> tuple[str, ...]:
    """Prepares the document's form for reading, and says what it holds that no page shows."""
    from pypdfium2 import raw

    unread = []
    if document.get_formtype() == raw.FORMTYPE_XFA_FULL:
        cure = "Open it in Adobe Reader, print it to a new PDF and check that."
        unread.append(WmlensError("The PDF is a dynamic form (XFA), whose fields cannot be read", cure))
    elif document.get_formtype() == raw.FORMTYPE_ACRO_FORM:
        document.init_forms()
    names = (document.get_attachment(index).get_name() for index in range(document.count_attachments()))
    if attached := next((name for name in names if suffix_of(name) in DOCUMENT_SUFFIXES), None):
        unread.append(
            WmlensError(f"The file {attached} is attached to the PDF", "Save it from there and check it too.")
        )
    return tuple(map(str, unread))


def _with_omissions(prose: Prose, content: _Content) -> Prose:
    if content.scanned:
        verb = "is" if len(content.scanned) == 1 else "are"
        cause = f"{_named(content.scanned).capitalize()} of the PDF {verb} scanned or made of pictures"
        prose = with_unread(prose, f"{cause}, so only the rest was checked", RECOGNISE_IT)
    if content.garbled:
        prose = with_unread(
            prose, f"Text on {_named(content.garbled)} of the PDF {_NO_LETTERS}", RECOGNISE_IT
        )
    # A PDF stores right-to-left words as they are drawn, and PDFium turns only some of them round again.
    if len(_RIGHT_TO_LEFT.sub("", prose.text)) < (1 - _RIGHT_TO_LEFT_SHARE) * len(prose.text):
        cause = "Right-to-left text often comes out of a PDF in the wrong order, which hides a mark"
        prose = with_unread(prose, cause, "Ask for the DOCX or the plain text and check that.")
    return with_pictures(prose, content.pictures)


def _named(pages: list[int]) -> str:
    more = f" and {len(pages) - _PAGES_NAMED} more" if len(pages) > _PAGES_NAMED else ""
    return f"{'page' if len(pages) == 1 else 'pages'} {', '.join(map(str, pages[:_PAGES_NAMED]))}{more}"


def _drawings(page: Any, letters: Any) -> tuple[list[float], int]:
    """The areas of the page's pictures, and the number of its drawn shapes.

    A picture with text over it is left out: it is a background, or a scan whose text was recognised.
    """
    from pypdfium2 import raw

    areas, shapes = [], 0
    for item in page.get_objects():
        shapes += item.type == raw.FPDF_PAGEOBJ_PATH
        if item.type == raw.FPDF_PAGEOBJ_IMAGE:
            left, bottom, right, top = bounds = _bounds(item)
            area = (right - left) * (top - bottom) * _SQUARE_POINT
            if area < FIGURE_AREA / 10 or len(letters.get_text_bounded(*bounds)) <= 2 * _STAMP_CHARACTERS:
                areas.append(area)
    return areas, shapes


def _bounds(picture: Any) -> tuple[float, float, float, float]:
    """A picture is a unit square under its own matrix and those of the forms around it."""
    bounds, item = (0.0, 0.0, 1.0, 1.0), picture
    while item is not None:
        bounds, item = item.get_matrix().on_rect(*bounds), item.container
    return bounds
