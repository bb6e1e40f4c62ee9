"""What is read from a page, and what is painted in it."""

from html import escape
from unicodedata import normalize

import pytest
from markdown_it import MarkdownIt

from testkit.copies import print_page, wrapped
from testkit.daemon import wait_for
from testkit.sites import BODY, OWN, PARAGRAPHS, PASSAGE, TITLE, Reply, document, html_of
from wmcore.text.markup import prose_of
from wmcore.text.readings import readings

AMBER_ON_WHITE = (251, 228, 174)
_HTML = """
  const [tab] = await chrome.tabs.query({active: true, currentWindow: true});
  const asked = {id: document.querySelector("main").dataset.check, part: args[0], longest: 1e6};
  const {read} = await import(chrome.runtime.getURL("common/pages.js"));
  return (await read(tab.id, 0, asked)).markup.html;
"""


def text_of(check):
    assert not check.get("trouble"), check["trouble"]
    return check["result"]["text"]


def as_the_daemon_reads(user, part):
    """Each reading of the HTML that the page's script hands over."""
    return [reading.text for reading in readings(prose_of(user.in_panel(_HTML, part), "html"))]


def squeezed(parts):
    return "".join("".join(parts).split())


def assert_paints_its_span(user, check):
    """For a text in which the statistics may put the passage's edges a few words off."""
    (span,) = check["result"]["report"]["spans"]
    words = squeezed(text_of(check)[span["start"] : span["end"]])
    assert squeezed(user.painted()) == words
    assert squeezed(PASSAGE[40:-40]) in words and len(words) < len(squeezed(PASSAGE)) + 40


def shows_amber(user):
    """In the page's part of the window. Registered ranges alone would not show that the style applies."""
    shot = user.screenshot()
    left = shot.width // 3 if user.name == "firefox" else 0
    colours = shot.crop((left, 0, left + 2 * shot.width // 3, shot.height)).getcolors(1 << 24)
    near = (
        n for n, colour in colours if max(abs(a - b) for a, b in zip(colour, AMBER_ON_WHITE, strict=True)) < 4
    )
    return sum(near) > 5000


def test_the_main_article_is_checked_and_painted_without_touching_the_dom(user, visit):
    page = f"""
        <header><a href=/>The Gazette</a> News from the town and the villages round it</header>
        <nav id=wmlens>Home Sport Letters</nav>
        <div><article><h1>{TITLE}</h1>{html_of()}<aside>Read next: the depot</aside></article>
        <section><h2>Letters</h2><p>{OWN[0]}</p></section></div><footer>All rights reserved</footer>
    """
    visit(document(page, ("Content-Security-Policy", "default-src 'none'")))
    user.in_page("""
        window.changes = [];
        new MutationObserver((some) => window.changes.push(...some))
          .observe(document, {subtree: true, childList: true, attributes: true, characterData: true});
    """)
    assert text_of(user.check()) == f"{TITLE}\n\n{BODY}"
    assert user.painted() == [PASSAGE]
    assert user.in_page("return window.changes.length") == 0
    wait_for(lambda: shows_amber(user), 10)


def test_ranges_are_exact_after_emoji_and_across_elements(user, visit):
    emoji = "👩‍👩‍👧 🇬🇧 & 𝒳 < 😀"
    head, tail = PASSAGE.split("digital age")
    marked = f"{head}<a href=/>digital</a> <span>a<span>ge</span></span>{tail}".replace(
        " the ", "\n     the "
    )
    visit(f"<p>{emoji * 9} {OWN[0]}</p><p>{OWN[1]} {emoji}</p><p>{marked}</p><p>{emoji} {OWN[2]}</p>")
    assert f"{emoji}\n\n{PASSAGE}\n\n{emoji}" in text_of(user.check())
    assert len(user.painted()) > 3
    assert squeezed(user.painted()) == squeezed(PASSAGE)


def test_a_selection_is_cut_exactly_and_keeps_its_paragraphs(user, visit):
    visit(html_of())
    user.in_page("""
        const texts = [...document.querySelectorAll("p")].map((p) => p.firstChild);
        getSelection().setBaseAndExtent(texts[3], 13, texts[1], 6);
    """)
    check = user.check_by_menu("#marked")
    assert text_of(check) == f"{PARAGRAPHS[1][6:]}\n\n{PASSAGE}\n\nThe strongest"
    assert check["reading"]["part"] == "selection"
    assert_paints_its_span(user, check)


def test_the_shortcut_checks_the_page(user, visit):
    visit(html_of())
    user.click("p")
    user.press_shortcut()
    assert text_of(user.outcome()) == BODY
    assert user.painted() == [PASSAGE]


MARKDOWN = """## Three *good* reasons

1. **Warmth**: it costs `nothing`.
2. **Quiet**
   - upstairs
   - in the garden
3. Company

> Keep it open.

| Day | Visitors |
|---|---|
| Monday | 120 |
| Saturday | **340** |

```python
def count():
    return 1
```

**Monday:** closed.
**Friday:** open late."""


@pytest.mark.parametrize("space", ["normal", "pre-wrap"])
def test_rendered_markdown_is_read_as_it_was_written(user, visit, space):
    html = MarkdownIt().enable("table").render(MARKDOWN).replace("Warmth", "Warm</strong><strong>th")
    visit(f"<div style='white-space: {space}'>{html}</div>")
    assert "**" not in text_of(user.check())
    assert as_the_daemon_reads(user, "article")[0] == MARKDOWN


def test_a_selection_from_a_list_into_a_table(user, visit):
    visit(
        f"<ol start=4><li>{OWN[0]}<li id=from>{OWN[1]}</ol><table><tr><td>A<td id=to>{PASSAGE}<tr><td>B<td>{OWN[2]}"
    )
    user.in_page("""
        const [from, to] = ["from", "to"].map((id) => document.getElementById(id));
        getSelection().setBaseAndExtent(from, 0, to, 1);
    """)
    check = user.check()
    assert text_of(check) == f"{OWN[1]}\n\nA {PASSAGE}"
    assert_paints_its_span(user, check)
    assert any(text.startswith("5. ") for text in as_the_daemon_reads(user, "selection"))


def test_cells_selected_one_by_one(firefox_user, sites):
    firefox_user.open(
        sites.add(f"<table><tr><td class=x>{OWN[0]}<td>left out<tr><td class=x>{PASSAGE}<td>left out")
    )
    firefox_user.in_page("""
        for (const cell of document.querySelectorAll(".x")) {
          const range = document.createRange();
          range.selectNode(cell);
          getSelection().addRange(range);
        }
    """)
    assert text_of(firefox_user.check()) == f"{OWN[0]}\n{PASSAGE}"


HIDDEN = (
    "display: none",
    "visibility: hidden",
    "opacity: 0",
    "font-size: 0",
    "font-size: 1px",
    "color: transparent",
    "color: white",
    "position: absolute; left: -9999px",
    "position: absolute; width: 1px; height: 1px; overflow: hidden",
    "position: absolute; clip: rect(0, 0, 0, 0)",
    "display: inline-block; height: 0; overflow: hidden",
    "display: inline-block; transform: scale(0)",
)


@pytest.mark.parametrize("selected", [False, True])
def test_hidden_text_is_left_out(user, visit, selected):
    words = PASSAGE.split(" ")
    for place, style in enumerate(HIDDEN):
        words[8 * place + 3] += f'<span style="{style}"> unseen {place}</span>'
    visit(f"""
        <p>{OWN[0]}</p><p>{" ".join(words)}</p><p>{OWN[2]}</p>
        <p class=white>unseen</p><style>.white {{ color: white }}</style>
        <p hidden>unseen</p><script>"unseen"</script>
        <details><summary>Notes</summary>unseen<p>unseen</p></details><noscript>unseen</noscript>
        <input type=password value=unseen><p style="visibility: hidden">unseen <i style="visibility: visible">Seen</i>
        <div style="background: black; color: white"><p>{OWN[1]}</p></div>
    """)
    if selected:
        user.select("body")
    assert text_of(user.check()) == f"{OWN[0]}\n\n{PASSAGE}\n\n{OWN[2]}\n\nNotes\n\nSeen\n\n{OWN[1]}"
    assert squeezed(user.painted()) == squeezed(PASSAGE)


def test_open_shadow_roots_and_slots(user, visit):
    visit(f"""
        <p>{OWN[0]}</p>
        <div id=host><template shadowrootmode=open><p>{OWN[1]}</p>
          <div><template shadowrootmode=open><p>{PASSAGE}</p></template></div><slot name=last></slot>
        </template><p slot=last>{OWN[2]}</p><p>given to no slot</p></div>
    """)
    assert text_of(user.check()) == "\n\n".join(PARAGRAPHS[:4])
    assert user.painted() == [PASSAGE]
    wait_for(lambda: shows_amber(user), 10)

    user.in_page("""
        const inner = document.getElementById("host").shadowRoot.querySelector("div").shadowRoot;
        getSelection().setBaseAndExtent(document.querySelector("p").firstChild, 5, inner.firstChild.firstChild, 16);
    """)
    assert text_of(user.check()) == f"{OWN[0][5:]}\n\n{OWN[1]}\n\nPublic libraries"


def test_a_text_area(user, visit):
    text = f"😀 {BODY}"
    visit(f"<p>{OWN[0]}</p><textarea rows=12 cols=60>{text}</textarea>")
    check = user.check_by_menu("textarea")
    assert text_of(check) == text
    if user.name == "chromium":
        assert user.painted() == [PASSAGE]
    else:
        assert PASSAGE in user.panel_text("mark")

    user.press("Go to passage")
    selected = "const {value, selectionStart, selectionEnd} = document.querySelector('textarea');"
    wait_for(
        lambda: user.in_page(f"{selected} return value.slice(selectionStart, selectionEnd)") == PASSAGE, 10
    )
    assert text_of(user.check()) == PASSAGE


def test_a_rich_editor_loses_the_paint_that_is_typed_over(user, visit):
    lines = "<div><br></div>".join(f"<div>{paragraph}</div>" for paragraph in PARAGRAPHS)
    visit(f"<p>{OWN[0]}</p><div id=editor contenteditable>{lines}</div>")
    user.click("#editor")
    assert text_of(user.check()) == BODY
    assert user.painted() == [PASSAGE]

    user.in_page("""
        getSelection().collapse(document.getElementById("editor").children[4].firstChild, 17);
        document.execCommand("insertText", false, "never ");
    """)
    wait_for(lambda: user.painted() == [], 10)


def test_a_viewer_that_lays_clear_text_over_a_picture(user, visit):
    lines = wrapped(BODY, 90, "\n").split("\n")
    style = "position: absolute; color: transparent; white-space: pre; font: 14px/16px serif"
    layer = "".join(
        f'<span style="{style}; top: {18 * n}px">{escape(line)}</span>'
        for n, line in enumerate(lines)
        if line
    )
    visit(f"<div style='position: relative'><canvas height=700></canvas><div>{layer}</div></div>")
    check = user.check()
    assert text_of(check) == "\n".join(lines)
    assert_paints_its_span(user, check)


@pytest.fixture(scope="package")
def pdf():
    """Set solid, since a right-click beside the words would drop the selection."""
    style = (
        "<style>p { margin: 0; font: 20px/0.95 serif; text-align: justify; text-align-last: justify }</style>"
    )
    return Reply(print_page(style + html_of()), (("Content-Type", "application/pdf"),))


def test_the_pdf_viewer_is_checked_through_its_selection(user, sites, pdf):
    user.open(sites.add(pdf, path="/essay.pdf"))
    assert user.check()["trouble"]["kind"] == "pdf"
    user.select_all_in_pdf_and_check()
    check = user.outcome()
    assert "Last spring" in text_of(check) and "another site" not in user.panel_text()
    assert ("only the pages of a PDF" in user.panel_text()) == (user.name == "firefox")
    assert squeezed(PASSAGE[7:]) in squeezed(normalize("NFKC", user.panel_text("mark")))


@pytest.mark.parametrize("account", ["", "/u/1"])
def test_google_docs_is_read_through_its_export(user, sites, account):
    user.open(sites.google_doc(sites.exported(BODY), account))
    assert text_of(user.check()) == BODY
    assert PASSAGE in user.panel_text("mark")


def test_google_docs_sign_in_page_or_refusal_is_never_checked_as_the_essay(user, sites):
    refusals = [
        (document("<h1>Sign in</h1>" + html_of()), "docs-sign-in"),
        (Reply(headers=(("Location", sites.add(html_of(), "accounts.test")),), status=302), "docs-sign-in"),
        (Reply(status=403), "docs-forbidden"),
    ]
    for export, kind in refusals:
        user.open(sites.google_doc(export))
        check = user.check()
        assert (check["trouble"]["kind"], check.get("result")) == (kind, None)
