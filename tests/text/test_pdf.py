import base64
import string
import textwrap
from concurrent.futures import ThreadPoolExecutor

import pytest

from testkit import copies, pasted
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


LINES = textwrap.wrap(ESSAY, 60, break_on_hyphens=False)


def drawn(texts, x=80):
    return [f"BT /F 9 Tf {x} {740 - 14 * row} Td ({text}) Tj ET\n" for row, text in enumerate(texts)]


def words_in(*objects):
    return cleaned(prose_in("a.pdf", copies.pdf_of(*objects))).split()


@pytest.mark.parametrize("x", [50, 560])
@pytest.mark.parametrize("every", [1, 5])
@pytest.mark.parametrize("order", ["before each line", "after each line", "all at the end"])
def test_line_numbers_are_left_out(x, every, order):
    numbers = drawn(["" if number % every else number for number in range(95, 95 + len(LINES))], x)
    pairs = (
        zip(numbers, drawn(LINES), strict=True)
        if "before" in order
        else zip(drawn(LINES), numbers, strict=True)
    )
    pieces = drawn(LINES) + numbers if "end" in order else [piece for pair in pairs for piece in pair]
    assert words_in("".join(pieces)) == " ".join(LINES).split()


def test_numbers_that_open_lines_of_the_text_stay():
    lines = [*LINES, "1 boat", "2 oars", "3 nets"]
    assert words_in("".join(drawn(lines))) == " ".join(lines).split()


@pytest.mark.parametrize("spacing", [1, 2, 4])
def test_widely_spaced_letters_make_words(spacing):
    kerned = (" ".join(f"({letter}) {-100 * spacing}" for letter in line) for line in LINES)
    lines = (f"BT /F 9 Tf 20 {740 - 14 * row} Td [{line}] TJ ET\n" for row, line in enumerate(kerned))
    assert words_in("".join(lines)) == " ".join(LINES).split()


def test_form_fields_and_typed_annotations_are_read():
    first, second, third = ESSAY.split("\n\n")
    box = "/Type/Annot/Rect[9 9 500 300]"
    stamp = "".join(drawn(["Stamped."]))
    objects = [
        f"<</FT/Tx/T(a)/V({first})/Kids[6 0 R]>>",
        f"<<{box}/Subtype/Widget/Parent 5 0 R>>",
        f"<<{box}/Subtype/FreeText/Contents({second})>>",
        f"<<{box}/Subtype/FreeText/F 2/Contents(Hidden.)>>",
        f"<<{box}/Subtype/Text/Contents({third})>>",
        f"<<{box}/Subtype/Stamp/AP<</N 11 0 R>>>>",
        f"<</Subtype/Form/BBox[0 0 612 792]/Length {len(stamp)}>>stream\n{stamp}\nendstream",
    ]
    annotations = "/Annots[6 0 R 7 0 R 8 0 R 9 0 R 10 0 R]"
    assert words_in("", annotations, "/AcroForm<</Fields[5 0 R]>>", *objects) == ["Stamped.", *ESSAY.split()]


@pytest.mark.parametrize("cipher", ["qwertyuiopasdfghjklzxcvbnm", "!#$%&*+,-./0123456789:;<=>"])
def test_gibberish_is_an_error_or_leaves_the_check_incomplete(cipher):
    garbled = [line.translate(str.maketrans(string.ascii_lowercase, cipher)) for line in LINES]
    assert "gibberish" in error_in("a.pdf", copies.pdf_of("".join(drawn(garbled))))
    assert "gibberish" in prose_in("a.pdf", copies.pdf_of("".join(drawn(LINES * 2 + garbled[:9])))).unread[0]


def test_pictures_beside_text():
    figure = "q 400 0 0 300 80 50 cm BI /W 1 /H 1 /CS/G /BPC 8 ID a EI Q\n"
    noted = prose_in("a.pdf", copies.pdf_of("".join(drawn(LINES)) + figure))
    assert (noted.unread, len(noted.notes)) == ((), 1)
    assert "largely" in prose_in("a.pdf", copies.pdf_of("".join(drawn(LINES[:5])) + figure)).unread[0]


def test_pages_are_places(printed):
    prose = prose_in("a.pdf", printed["long"])
    assert [place.page for place in prose.places] == list(range(1, len(prose.places) + 1))
    assert str(prose.place_at(len(prose.source) - 1)) == f"page {len(prose.places)}" != "page 1"


def test_fonts_and_sizes_show_the_markdown():
    answer = f"### Tides\n\n{ESSAY}\n\n1. **Ebb**: The water *leaves*.\n\n2. **Flood:** It returns."
    answer += "\n\nSo:\n\n- **Slack**: Still."
    assert cleaned(prose_in("a.pdf", copies.print_page(pasted.html_essay(answer)))) == answer
