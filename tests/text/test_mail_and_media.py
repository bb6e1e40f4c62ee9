"""E-mail, slides, e-books and subtitles."""

from email.message import EmailMessage
from io import BytesIO

import pptx
import pytest
from PIL import Image

from testkit import copies
from tests.text.samples import ESSAY, cleaned, error_in, outcomes, prose_in
from wmcore.text.documents import read_bytes

FIRST, SECOND, THIRD = ESSAY.split("\n\n")


def place_of(prose, phrase):
    return str(prose.place_at(prose.source.index(phrase)))


def message(body, sender="clerk@example.org", **how):
    mail = EmailMessage()
    mail["From"], mail["Subject"], mail["Date"] = sender, "Tides", "Mon, 02 Mar 2026 10:15:00 +0100"
    mail.set_content(body, **how)
    return mail


@pytest.mark.parametrize("encoding", ["base64", "quoted-printable", "8bit"])
@pytest.mark.parametrize("charset", ["utf-8", "iso-8859-1"])
def test_a_message_is_decoded(encoding, charset):
    prose = prose_in("a.eml", message(ESSAY, cte=encoding, charset=charset).as_bytes())
    assert prose.text == f"Tides\n\n{ESSAY}\n"
    assert place_of(prose, "naïve") == "clerk@example.org, 2026-03-02 10:15 +0100"


def test_the_richest_alternative_is_read_once():
    mail = message("View this in a browser.")
    mail.add_alternative("<p>The <b>tide</b> is out.", subtype="html")
    assert cleaned(prose_in("a.eml", mail.as_bytes())) == "Tides\n\nThe **tide** is out."


def test_quoted_and_flowed_lines_are_running_text_that_is_not_the_senders():
    prose = prose_in(
        "a.eml", message("> The tide \n> is out.\n\nSo it \nis.", params={"format": "flowed"}).as_bytes()
    )
    assert prose.text == "Tides\n\nThe tide is out.\n\nSo it is.\n"
    assert ["quoted" in place_of(prose, phrase) for phrase in ("is out", "So it")] == [True, False]


def test_each_message_and_attachment_is_a_document():
    first, second = message(FIRST), message("", "baker@example.org")
    second.add_attachment(
        copies.docx_in_short_runs(SECOND), "application", "octet-stream", filename="../e.docx"
    )
    second.add_attachment(b"\xff\xd8\xff", "image", "jpeg", filename="scan.jpg")
    second.add_attachment(message(THIRD))
    box = b"".join(b"From x Mon Mar  2 10:15:00 2026\n" + each.as_bytes() + b"\n" for each in (first, second))
    read = [
        (source, text.removeprefix("Tides\n\n")[:17]) for source, text in outcomes(read_bytes("Inbox", box))
    ]
    assert read == [
        ("Inbox:1", FIRST[:17]),
        ("Inbox:2/e.docx", SECOND[:17]),
        ("Inbox:2/scan.jpg", "This is a picture"),
        ("Inbox:2/attachment-3.eml", THIRD[:17]),
    ]


def deck(*, pictures):
    slides = pptx.Presentation()
    for text in (FIRST, SECOND):
        slide = slides.slides.add_slide(slides.slide_layouts[1])
        slide.shapes.title.text = "Tides"
        if pictures:
            Image.new("RGB", (4, 3)).save(picture := BytesIO(), "PNG")
            slide.shapes.add_picture(picture, 0, 0, slides.slide_width)
        else:
            slide.placeholders[1].text = text
            slide.shapes.add_group_shape().shapes.add_textbox(0, 0, 9, 9).text = "In a group."
            slide.notes_slide.notes_text_frame.text = f"Say: {text[:9]}"
    slides.save(saved := BytesIO())
    return saved.getvalue()


def test_slides_with_their_groups_and_notes():
    prose = prose_in("a.pptx", deck(pictures=False))
    assert cleaned(prose).startswith(f"### Tides\n\n- {FIRST}\n\nIn a group.\n\nSay: The harbo\n\n### Tides")
    assert (place_of(prose, "reading of"), place_of(prose, "Say: A")) == ("slide 2", "notes to slide 2")
    assert not prose.unread


def test_slides_of_pictures_are_not_passed_as_read():
    assert "largely pictures" in prose_in("a.pptx", deck(pictures=True)).unread[0]


def book(**changes):
    items = '<item id="a" href="t/one%20a.xhtml"/><item id="b" href="two.xhtml"/>'
    files = {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": '<container><rootfile full-path="b/c.opf"/></container>',
        "b/c.opf": f'<package>{items}<itemref idref="b"/><itemref idref="a"/></package>',
        "b/t/one a.xhtml": f"<html><head><title/><script src='x'/></head><body><p>{SECOND}</p></body></html>",
        "b/two.xhtml": copies.indented_html(FIRST),
    } | changes
    return copies.zipped({name: content for name, content in files.items() if content})


def test_an_ebook_is_read_in_its_own_order():
    prose = prose_in("a.epub", book())
    assert (prose.text, place_of(prose, "naïve")) == (f"{FIRST}\n\n{SECOND}", "one a.xhtml")


def test_an_ebook_that_is_locked_or_lacks_a_chapter():
    assert "copy-protected" in error_in(
        "a.epub", book(**{"META-INF/encryption.xml": '<CipherReference URI="b/two.xhtml"/>'})
    )
    assert "two.xhtml" in prose_in("a.epub", book(**{"b/two.xhtml": ""})).unread[0]


SRT = "1\n00:00:01,000 --> 00:00:04,000\n<i>The tide</i> is\nout,\n\n"
SRT += "2\n01:02:03,500 --> 01:02:07,000\n{\\an8}and 2 < 3.\n"
VTT = (
    "WEBVTT\n\nNOTE not spoken\n\nfirst\n00:01.000 --> 00:04.000 align:left\n<v Clerk>The tide is\nout,\n\n"
    "01:02:03.500 --> 01:02:07.000\nand 2 &lt; 3.\n"
)


@pytest.mark.parametrize(
    ("name", "text", "place"), [("a.srt", SRT, "01:02:03"), ("a.vtt", VTT, "Clerk, 01:02:03")]
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_subtitles_are_running_text_with_times(name, text, place, line_end):
    prose = prose_in(name, text.replace("\n", line_end).encode("utf-8-sig"))
    assert (prose.text, place_of(prose, "and 2")) == ("The tide is out, and 2 < 3.", place)


def test_rolling_captions_are_read_once():
    cues = ["The<00:01.500><c> tide</c>", "The tide", "The tide\nis<00:03.500><c> out</c>"]
    vtt = "WEBVTT\n" + "".join(f"\n00:0{at}.000 --> 00:0{at + 1}.000\n{cue}\n" for at, cue in enumerate(cues))
    assert prose_in("a.vtt", vtt.encode()).text == "The tide is out"


@pytest.mark.parametrize("extra", ["\nsoon --> later\nLost words.\n", "\nLost words after a blank line.\n"])
def test_a_malformed_cue_is_owned_up_to(extra):
    assert "malformed" in prose_in("a.vtt", (VTT + extra).encode()).unread[0]
