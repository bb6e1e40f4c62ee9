import pytest

from testkit import copies
from tests.text.samples import ESSAY, source_of
from wmcore.text.markup import prose_of


@pytest.mark.parametrize("kind", ["text", "markdown", "code"])
def test_what_a_model_writes_itself_stands(kind):
    source = "# Title\n\n**bold** <b>&amp;</b> \\emph{x} % y"
    assert prose_of(source, kind).text == source


@pytest.mark.parametrize(("kind", "write"), [("html", copies.indented_html), ("latex", copies.latex)])
def test_a_whole_document_gives_back_its_prose(kind, write):
    source = write(ESSAY)
    prose = prose_of(source, kind)
    assert (prose.source, prose.text) == (source, ESSAY)
    assert source_of(prose, "complete confidence").split() == ["complete", "confidence"]


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("<p>har<b>bour</b>\n   wall</p><p>two", "harbour wall\n\ntwo"),
        ("<p>\n  One.\n  Two.\n</p>", "One.\nTwo."),
        ("<p>One. It\n  is\n  so.\n  Two.</p>", "One. It is so. Two."),
        ("<div>a</div><div>b</div><div><br></div><div>c</div>", "a\nb\n\nc"),
        ("a<br>b<br><br>c", "a\nb\n\nc"),
        ("<ul>\n<li>one\n<li>two</ul>", "one\ntwo"),
        ("<table><tr><td>a<td>b<tr><td>c</table>", "a b\nc"),
        ("<pre>a\n  b</pre>", "a\n  b"),
        ('<div style="white-space: pre-wrap">a\n\nb</div>', "a\n\nb"),
        ("&lt;b&gt; &amp;amp; &#233; &#x1F30A; AT&T &copy", "<b> &amp; é 🌊 AT&T ©"),
        ("<title>t</title><style>p{}</style><script>'<p>x'</script>a<!-- b -->c", "ac"),
        ('a<span hidden>x<b>y</b></span><i style="DISPLAY: none">z</i>b', "ab"),
        ("<p hidden>x<p>shown", "shown"),
        ("<img hidden>a <del>old </del><ins>new</ins>", "a new"),
        ("<![if !supportLists]>a<![endif]><![odd b>c", "ac"),
        ("1 < 2 and </b> on <a href='", "1 < 2 and on"),
        ("<head><meta charset=utf-8><body>a <!-- unfinished", "a"),
    ],
)
def test_html(source, text):
    assert prose_of(source, "html").text == text


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("\\usepackage{x}\\begin{document}a\nb\n\n\nc\\end{document}d", "a b\n\nc"),
        ("\\section*[s]{Tides}\\label{t}The \\emph{har}bour", "Tides\n\nThe harbour"),
        ("a % note\n  b%\nc %\n\nd", "a bc\n\nd"),
        (r"50\% \& \$5 caf\'e na\"{\i}ve \c{c} \ss{} a\_b", "50% & $5 café naïve ç ß a_b"),
        ("``It's so''---yes", "“It’s so”—yes"),
        (r"as shown~\citep[p.~3]{a,b}. See \href{https://example.org}{this}.", "as shown. See this."),
        (r"if $x^2 > 1$ then \[ y \] holds", "if $x^2 > 1$ then holds"),
        (r"a\begin{equation}x\end{equation}b", "a\n\nb"),
        ("\\begin{itemize}\n\\item one\n\\item two\n\\end{itemize}", "one\ntwo"),
        ("\\begin{verbatim}a  %b\\end{verbatim} \\verb|\\x|", "a  %b\n\n\\x"),
        ("costs $5 and $6", "costs $5 and $6"),
        ("a \\cite{unfinished\n\nb \\[ x\n\nc \\begin{align} d }} \\", "a\n\nb\n\nc\n\nd"),
        ("{" * 5000 + "deep", "deep"),
    ],
)
def test_latex(source, text):
    assert prose_of(source, "latex").text == text


def test_offsets_index_the_markup():
    assert (
        source_of(prose_of("<p>🌊\r\n caf&eacute; <b>au</b> lait", "html"), "café au") == "caf&eacute; <b>au"
    )
    assert source_of(prose_of("🌊 caf\\'e \\emph{au} lait", "latex"), "café au") == "caf\\'e \\emph{au"
