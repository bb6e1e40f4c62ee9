"""What a reader sees is read, and what cannot be read is said."""

from html import escape

import pytest

from testkit import copies
from testkit.copies import WORD_NAMESPACE, docx, run
from tests.text.samples import ESSAY, outcomes, prose_in, source_of
from wmcore.text.documents import read_bytes, read_path, unpack
from wmcore.text.markup import prose_of

FIRST, SECOND, THIRD = ESSAY.split("\n\n")


def framed(page):
    return f'<iframe width=9 srcdoc="{escape(page)}">No frames.</iframe>'


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("a" + framed("<p>b &amp; c" + framed("d") + "<script>e</script>") + "f", "a\n\nb & c\n\nd\n\nf"),
        ("a<iframe hidden srcdoc='b'></iframe>", "a"),
        ('<div><template shadowrootmode="open">a</template><template>b</template></div>', "a"),
        ("<svg><title>t</title><text>a <tspan>b</tspan></text><text>c</text></svg>", "a b c"),
        ('<p style="visibility: hidden">a <b style="visibility:visible">b</b>', "b"),
        (
            '<p style="display: none">a <b style="display:block">b</b></p><p hidden style="display:block">c',
            "c",
        ),
        ('<p hidden="until-found">a <input value="b c"><input type=hidden value="d">', "a b c"),
    ],
)
def test_html(source, text):
    assert prose_of(source, "html").text == text


def test_offsets_into_a_frame_index_the_page():
    assert source_of(prose_of(framed("<p>a <b>b</b> c"), "html"), "b c") == "b&lt;/b&gt; c"


@pytest.mark.parametrize(
    ("source", "text"),
    [
        (r"a \mintinline[x=1]{c}{n % {2}} b", "a n % {2} b"),
        (r"a \mintinline{c}|%| \lstinline!%! \lstinline[x]{%} \Verb+%+ \verb{%{ b", "a % % % % % b"),
        (r"\vspace{1em}{\bf a} \color{red}{b}", "a b"),
        (rf"\newcommand{{\x}}{{{THIRD}}}\begin{{document}}\x", THIRD),
        (rf"\begin{{tikzpicture}}\node at (0,0) {{{THIRD}}};\end{{tikzpicture}}", THIRD),
    ],
)
def test_latex(source, text):
    assert prose_of(source, "latex").text == text


PROJECT = {
    "p/main.tex": "\\begin{document}Main. \\input{parts/one} % \\input{old}\n\\end{document}",
    "p/parts/one.tex": "One. \\include{parts/two.tex}",
    "p/parts/two.tex": "Two. \\input parts/one",
}


def test_latex_takes_in_the_files_of_its_folder_or_zip(tmp_path):
    for name, content in PROJECT.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(content)
    packed = copies.zipped(PROJECT)
    ways = [read_path(tmp_path), read_path(tmp_path / "p/main.tex"), read_bytes("a.zip", packed)]
    for main in map(next, [*ways, read_bytes(*next(unpack("a.zip", packed)))]):
        assert (main.prose.text, main.prose.unread) == ("Main.\n\nOne.\n\nTwo.", ())
        assert str(main.prose.place_at(main.prose.source.index("Two."))) == "parts/two.tex"


def test_latex_takes_in_nothing_from_outside(tmp_path):
    (given := tmp_path / "given").mkdir()
    (tmp_path / "other.tex").write_text("Private.")
    (given / "link.tex").symlink_to(tmp_path / "other.tex")
    (given / "a.tex").write_text(f"A. \\input{{../other}} \\input{{{tmp_path}/other}} \\input{{link}}")
    (document,) = read_path(given / "a.tex")
    assert "Private" not in document.prose.source
    assert "not there: ../other" in document.prose.unread[0]


def test_rtf_shapes_are_read_once():
    art = rb"{\shp{\*\shpinst{\sp{\sn wzName}{\sv Shape1}}{\sp{\sn gtextUNICODE}{\sv Word art}}}}"
    box = rb"{\shp{\*\shpinst{\shptxt Box\par}}{\shprslt{\*\do{\dptxbxtext Box\par}}}}"
    old = rb"{\*\do\dptxbx{\dptxbxtext Old box\par}}"
    assert prose_in("a.rtf", rb"{\rtf1 A" + art + box + old + b"}").text.split("\n") == [
        *("A", "Word art", "Box", ""),
        "Old box",
    ]


def picture(width, height):
    size = f'cx="{width * 360_000}" cy="{height * 360_000}"'
    return f"<w:p><w:r><w:drawing><wp:extent {size}/><a:blip/></w:drawing></w:r></w:p>"


@pytest.mark.parametrize(
    ("text", "size", "unread", "notes"),
    [(FIRST, (16, 12), 1, 0), (ESSAY, (15, 10), 0, 1), (ESSAY * 9, (16, 22), 1, 0), (FIRST, (1, 1), 0, 0)],
    ids=["largely pictures", "a figure", "a scanned page", "an icon"],
)
def test_pictures(text, size, unread, notes):
    prose = prose_in("a.docx", docx(f"<w:p>{run(text)}</w:p>{picture(*size)}"))
    assert (len(prose.unread), len(prose.notes)) == (unread, notes)


@pytest.mark.parametrize(("part", "place"), [("header1", "page heads and feet"), ("comments", "comments")])
def test_a_margin_that_is_long_enough_to_be_marked_is_read(part, place):
    margin = {f"word/{part}.xml": f"<w:x {WORD_NAMESPACE}><w:p>{run(SECOND)}</w:p></w:x>"}
    prose = prose_in("a.docx", docx(f"<w:p>{run(FIRST)}</w:p>", margin))
    assert (prose.text, str(prose.place_at(len(FIRST) + 9))) == (f"{FIRST}\n\n{SECOND}", place)


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.docx", docx(f"<w:p>{run('a')}<w:del>{run(FIRST)}</w:del></w:p>")),
        ("a.html", f"a<p hidden>{FIRST}".encode()),
        ("a.rtf", rb"{\rtf1 a{\v " + THIRD.encode() + b"}}"),
        ("a.tex", f"a % {FIRST}".encode()),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_hidden_passage_gets_a_note(name, data):
    prose = prose_in(name, data)
    assert (prose.text, prose.unread, "were not read" in prose.notes[0]) == ("a", (), True)


@pytest.mark.parametrize("lost", ["\ufffd", "\ue012", "(cid:31)"])
def test_text_full_of_lost_letters_is_not_passed_as_read(lost):
    assert "replacement character" in prose_in("a.txt", ESSAY.replace("fi", lost).encode()).unread[0]
    assert not prose_in("a.txt", ESSAY.replace("fi", lost, 1).encode()).unread


def test_a_stray_byte_does_not_garble_utf8():
    assert outcomes(read_bytes("a.txt", ESSAY.encode() + b" It\x92s so.")) == [("a.txt", f"{ESSAY} It’s so.")]
