import base64
from concurrent.futures import ThreadPoolExecutor

import pytest

from testkit import copies
from tests.text.samples import ESSAY, FILES, cleaned, error_in, prose_in, source_of
from wmcore import Checker, wording
from wmcore.text import limits
from wmcore.text.documents import read_bytes
from wmcore.text.files.pdf_layout import Line, prose_of_pages

LONG_ESSAY = "\n\n".join(
    ESSAY.replace("the", word) for word in ("the", "one", "our", "any", "her", "its") * 3
)
PIXEL = base64.b64encode(b"GIF89a\1\0\1\0\x80\0\0\x80\x80\x80\0\0\0,\0\0\0\0\1\0\1\0\0\2\2D\1\0;").decode()
SCAN = f'<img src="data:image/gif;base64,{PIXEL}" style="display: block; width: 18cm; height: 24cm">'


@pytest.fixture(scope="module")
def printed():
    """With the browser's header and footer on each page."""
    hebrew = "הים נסוג מן הנמל פעמיים ביום והסירות נשארות על הבוץ. " * 9
    texts = {"short": ESSAY, "long": LONG_ESSAY, "hebrew": hebrew}
    return dict(zip(texts, copies.printed_by_chromium(list(texts.values())), strict=True))


def test_lines_become_paragraphs_again(printed):
    prose = prose_in("a.pdf", printed["short"])
    assert cleaned(prose) == ESSAY
    first = ESSAY.partition("\n")[0]
    assert "\n" in source_of(prose, first)
    assert source_of(prose, first).replace("-\n", "-").split() == first.split()


def test_page_heads_and_numbers_do_not_cut_sentences(printed):
    assert cleaned(prose_in("a.pdf", printed["long"])).split() == LONG_ESSAY.split()


def test_columns_are_read_in_turn():
    (pdf,) = copies.printed_by_chromium(
        [ESSAY], "main { columns: 2; line-height: 2 } p { break-inside: avoid }"
    )
    assert cleaned(prose_in("a.pdf", pdf)).split() == ESSAY.split()


def test_short_lines_stay_apart():
    lines = ["The clerk lists these:", "Ebb,", "Flood,", "Slack,", "Neap,", "Spring."]
    (pdf,) = copies.printed_by_chromium(["\n".join(lines)], "p { margin: 0; font: 12pt 'DejaVu Serif' }")
    assert copies.paragraphs(prose_in("a.pdf", pdf).text) == lines


def test_a_line_that_pdfium_cuts_is_whole_again():
    pieces = [("It is con", 0, 40), ("figured", 40.2, 70), ("so.", 73, 85)]
    page = [Line(text, 0, start, end, first_word=9, depth=100, size=12) for text, start, end in pieces]
    assert prose_of_pages([page]).text == "It is configured so."


def test_a_book_page_with_hyphens_indents_and_no_gaps():
    """`files/book.pdf` is the essay, from `copies.saved_by_libreoffice`."""
    prose = prose_in("a.pdf", (FILES / "book.pdf").read_bytes())
    assert prose.source.count("-\n") >= 2
    assert cleaned(prose) == ESSAY


def test_a_scan_is_refused_despite_its_stamp():
    assert "scanned" in error_in("a.pdf", copies.print_page(f"{SCAN}Scanned with a phone"))


def test_scanned_pages_among_typed_ones_are_named():
    pdf = copies.print_page(f'<p style="break-after: page">{ESSAY}</p>{SCAN}{SCAN}')
    prose = prose_in("a.pdf", pdf)
    assert prose.text.split() == ESSAY.split()
    assert prose.unread[0].startswith("Pages 2, 3 of the PDF are scanned")


def test_right_to_left_text_is_not_passed_as_checked(printed):
    assert "wrong order" in prose_in("a.pdf", printed["hebrew"]).unread[0]


def test_encrypted_and_damaged_files_say_so(printed):
    assert "encrypted" in error_in("a.pdf", (FILES / "locked.pdf").read_bytes())
    assert "damaged" in error_in("a.pdf", printed["short"][:2000])


def test_too_many_pages_are_refused(printed, monkeypatch):
    monkeypatch.setattr(limits, "MAX_PDF_PAGES", 2)
    assert "limit of 2 pages" in error_in("a.pdf", printed["long"])


def test_threads_can_read_at_once(printed):
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(lambda pdf: cleaned(prose_in("a.pdf", pdf)), [printed["short"]] * 16)) == {ESSAY}


def test_a_partly_scanned_pdf_has_one_incomplete_result():
    typed = "The library opened in spring, and the whole street came to see it. " * 6
    pdf = copies.print_page(f'<p style="break-after: page">{typed}</p>{SCAN}')
    ((_, report),) = Checker(["examples/key.json"], helper=False).check_all(read_bytes("a.pdf", pdf))
    assert (report.verdict, [note.kind for note in report.gaps]) == ("incomplete", ["content"])
    assert "Page 2 of the PDF is scanned" in wording.describe(report).headline
