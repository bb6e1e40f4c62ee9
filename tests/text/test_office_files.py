"""`files/essay.*` are `essay.fodt` as LibreOffice 7.4 saves it."""

import pytest

from testkit import copies
from testkit.copies import docx, run
from tests.text.samples import ESSAY, FILES, error_in, prose_in
from wmcore.text import limits
from wmcore.text.readings import readings

SAVED = ["essay.docx", "essay.odt", "essay.rtf"]


def text_of(body):
    return prose_in("a.docx", docx(body)).text


def paragraphs(*texts):
    return "".join(f"<w:p>{run(text)}</w:p>" for text in texts)


@pytest.mark.parametrize("name", SAVED)
def test_a_word_processors_file_is_read_whole_with_changes_accepted(name):
    text = prose_in(name, (FILES / name).read_bytes()).text
    assert "The harbour empties twice a day, says the almanac.\n\n" in text
    assert "The café’s “naïve” sign reads 潮 🌊.\nA second line." in text
    for once in ("Tides", "Words in a box.", "A footnote about the moon.", "Left cell\n\nRight cell", "ebb"):
        assert text.count(once) == 1
    for absent in ("never", "margin", "Running head", "example.org", "Student"):
        assert absent not in text


@pytest.mark.parametrize("name", SAVED)
@pytest.mark.parametrize("wrong_name", ["ESSAY.DOC", "essay.txt", "essay.pdf", "essay.zip", "-"])
def test_the_content_decides_the_type(name, wrong_name):
    data = (FILES / name).read_bytes()
    assert prose_in(wrong_name, data) == prose_in(name, data)


@pytest.mark.parametrize("name", SAVED)
def test_a_file_cut_short_is_called_damaged(name):
    assert "damaged" in error_in(name, (FILES / name).read_bytes()[:-300])


def test_runs_that_break_inside_words_are_joined():
    assert prose_in("a.docx", copies.docx_in_short_runs(ESSAY)).source == ESSAY


def test_empty_paragraphs_are_the_blank_lines_of_pasted_text():
    assert text_of(paragraphs("a", "b", "", "c")) == "a\nb\n\nc"


def test_short_paragraphs_are_also_read_without_blank_lines():
    read = readings(prose_in("a.docx", docx(paragraphs("One.", "Two."))))
    assert [prose.text for prose in read] == ["One.\n\nTwo.", "One.\nTwo."]


def test_moves_and_removed_paragraph_marks_are_accepted():
    first = (
        f"<w:p><w:pPr><w:rPr><w:del/></w:rPr></w:pPr>{run('one ')}<w:moveFrom>{run('x')}</w:moveFrom></w:p>"
    )
    assert text_of(f"{first}<w:p><w:moveTo>{run('two')}</w:moveTo></w:p>") == "one two"


def test_content_controls_show_and_field_codes_and_hidden_runs_do_not():
    hidden = "<w:r><w:rPr><w:vanish/></w:rPr><w:t>x</w:t></w:r><w:r><w:instrText>PAGE</w:instrText></w:r>"
    stops = '<w:pPr><w:tabs><w:tab w:pos="9"/></w:tabs></w:pPr>'
    assert text_of(f"<w:sdt><w:sdtContent><w:p>{stops}{hidden}{run('a')}</w:p></w:sdtContent></w:sdt>") == "a"


def test_the_main_part_is_found_by_its_relationship():
    link = (
        '<Relationships><Relationship Type="x/officeDocument" Target="/word/document2.xml"/></Relationships>'
    )
    part = f"<w:document {copies.WORD_NAMESPACE}>{paragraphs('a')}</w:document>"
    data = copies.zipped({"[Content_Types].xml": "", "_rels/.rels": link, "word/document2.xml": part})
    assert prose_in("a.docx", data).text == "a"


def test_rtf_that_switches_hiding_off_without_a_group():
    assert prose_in("a.rtf", rb"{\rtf1 a\v x\v0 b C:\\v \deleted y\plain c}").text == "ab C:\\v c"


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.doc", (FILES / "essay.doc").read_bytes(), "old Word file"),
        ("a.docx", (FILES / "essay.doc").read_bytes(), "old Word file"),
        ("a.docx", (FILES / "essay.doc").read_bytes() + "EncryptedPackage".encode("utf-16-le"), "encrypted"),
        ("a.odt", copies.zipped({"META-INF/manifest.xml": "<manifest:encryption-data/>"}), "encrypted"),
        ("a.docx", b"just words", "damaged"),
        ("a.docx", b"", "empty"),
        ("a.docx", copies.zipped({"other.txt": "a"}), "damaged"),
        ("a.docx", docx("<w:p>"), "damaged"),
        ("a.docx", docx("<w:p><w:r><w:drawing/></w:r></w:p>"), "no text"),
        ("a.docx", docx(paragraphs("a") + "<w:altChunk/>"), "imported content"),
        ("a.docx", docx("<w:p>" * 2000 + "</w:p>" * 2000), "damaged"),
        (
            "a.docx",
            copies.zipped({"word/document.xml": '<!DOCTYPE a [<!ENTITY b "c">]><p><t>&b;</t></p>'}),
            "damaged",
        ),
        ("a.odt", copies.zipped({"content.xml": '<p><s c="9999999999"/></p>'}), "10,000,000 characters"),
        ("a.pptx", copies.zipped({"[Content_Types].xml": "", "ppt/a.xml": ""}), "presentation"),
        ("a.pages", copies.zipped({"Index/Document.iwa": ""}), "Apple Pages"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_says_why(name, data, cause):
    assert cause in error_in(name, data)


@pytest.mark.parametrize("name", SAVED)
def test_too_much_markup_is_refused(name, monkeypatch):
    monkeypatch.setattr(limits, "MAX_TAGS", 20)
    assert "limit of 20 tags" in error_in(name, (FILES / name).read_bytes())


def test_a_part_that_unpacks_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", limits.MEGABYTE)
    assert "limit of 1 MB" in error_in("a.docx", docx("<w:p/>" * 200_000))


def test_rtf_in_its_code_page_or_in_raw_utf8():
    assert prose_in("a.rtf", rb"{\rtf1\ansicpg1251 \'cc\'ee\'f0\'e5 " + "café}".encode()).text == "Море café"
