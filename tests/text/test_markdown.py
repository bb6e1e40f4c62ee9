import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from testkit import copies, pasted
from tests.text.samples import ESSAY, FILES, cleaned, prose_in
from wmcore.text.markup import prose_of
from wmcore.text.prose import Prose
from wmcore.text.readings import readings, visible
from wmcore.text.styles import Style

ANSWER = """\
### Reading a tide table

A table gives the *height* and the **time** of each tide, which `tides` prints as well. There are three steps:

1. **Find the date**: The rows run down the page, one for each day of the month.

2. **Read the times:** They are in the port's own zone, so add an hour in summer.

3. **Mind the height**: It is measured from the lowest tide that the year brings.

**What to bring:**
- Boots
- A watch
  - One that is waterproof

| Tide | Time |
|---|---|
| High | Noon |

```
if tide.is_low():
    walk()
```

That is all that the harbour office will tell you, however politely you ask and however long you wait."""
WITHOUT_TABLE_OR_CODE = ANSWER[: ANSWER.index("| Tide")] + ANSWER[ANSWER.index("That is all") :]


@pytest.mark.parametrize("app", ["word", "google"])
def test_an_answer_in_a_docx_essay_gets_its_markdown_back(app):
    prose = prose_in("a.docx", pasted.docx_essay(ANSWER, ESSAY, "The end.", app))
    assert cleaned(prose) == f"{ESSAY}\n\n{ANSWER}\n\nThe end."
    assert not set("*#`|") & set(prose.text + visible(prose).text)


def test_a_page_gets_its_markdown_back():
    assert cleaned(prose_of(pasted.html_essay(ANSWER), "html")) == ANSWER


@pytest.mark.parametrize("suffix", ["docx", "odt", "rtf"])
def test_libreoffices_own_styles(suffix):
    """`files/answer.*` are `html_essay(WITHOUT_TABLE_OR_CODE)` as LibreOffice 7.4 saves it."""
    assert (
        cleaned(prose_in(f"a.{suffix}", (FILES / f"answer.{suffix}").read_bytes())) == WITHOUT_TABLE_OR_CODE
    )


@pytest.mark.parametrize(
    ("page", "markdown"),
    [
        ('<style>.c1{font-weight:700}</style><p>a <span class="c0 c1">b </span>c', "a **b** c"),
        ('<b style="font-weight:normal"><p>a <span style="font-style:italic">b</span></p></b>', "a *b*"),
        ("<ol start=4><li><b>a</b>: x<li value=9><b>b</b>: y</ol>", "4. **a**: x\n9. **b**: y"),
        ("<p><b>A:</b> shut.\n<b>B:</b> open.", "**A:** shut.\n**B:** open."),
        ("<h2><b>a</b></h2><hr><blockquote>b</blockquote>", "## a\n\n---\n\n> b"),
        ('<pre><code class="language-c">a  <b>b</b></code></pre>', "```c\na  b\n```"),
        ("<p>a <b><i>b</i></b> <b><code>c</code></b>", "a ***b* `c`**"),
    ],
)
def test_html(page, markdown):
    assert cleaned(prose_of(page, "html")) == markdown


def test_restored_symbols_point_at_no_character():
    prose = prose_in("a.docx", pasted.docx_essay(ANSWER))
    reading = readings(prose)[0]
    start = reading.text.index("1. **Find the date**")
    assert prose.source[slice(*reading.to_source(start, start + 20))] == "Find the date"


def test_seams_list_the_other_spellings_and_a_further_reading_has_them():
    first, second = readings(
        prose_in("a.docx", pasted.docx_essay("1. **A**: x\n2. **B**: y\n3. **C**: z\n4. **D**: w"))
    )
    assert [(first.text[seam.start : seam.end], seam.others) for seam in first.seams] == [
        ("\n\n", ("\n",))
    ] * 3
    assert second.text == "1. **A**: x\n2. **B**: y\n3. **C**: z\n4. **D**: w"


@pytest.mark.parametrize("markers", [True, False])
def test_an_answer_pasted_as_plain_text_has_readings_with_either_colon(markers):
    answer = (
        ANSWER[: ANSWER.index("\n\n**What")].replace("*height* and the **time**", "height").replace("`", "")
    )
    answer = answer.replace(":**", "**:").replace(
        "There are", "As the clerk at the harbour office says, there are"
    )
    plain = pasted.as_plain_text(answer, markers=markers)
    as_it_stands, likelier, other = (each.text for each in readings(Prose.of(plain)))
    assert (as_it_stands, likelier) == (plain, answer)
    assert "1. **Find the date:** The" in other


def test_a_typeface_is_no_emphasis():
    run = '<w:p><w:r><w:rPr><w:b/><w:rFonts w:ascii="Courier New"/></w:rPr><w:t>{}</w:t></w:r></w:p>'
    assert cleaned(prose_in("a.docx", copies.docx(run.format("One.") + run.format("Two.")))) == "One.\n\nTwo."


def test_a_students_own_emphasis_leaves_a_plain_reading():
    prose = prose_in("a.docx", pasted.docx_essay(ESSAY.replace("harbour", "**harbour**")))
    assert ESSAY in [each.text for each in readings(prose)]


def test_the_readings_survive_as_text_and_styles():
    prose = prose_of(pasted.html_essay(ANSWER, ESSAY), "html")
    sent = Prose.of(prose.text, breaks_guessed=True).with_styles(
        pickle.loads(pickle.dumps(prose.text_styles()))
    )
    assert [each.text for each in readings(sent)] == [each.text for each in readings(prose)]


KINDS = ["bold", "italic", "code", "heading", "item", "quote", "listing", "cell", "ruled"]
NUMBERS = st.integers(-2, 40)


@given(
    st.lists(st.sampled_from(["A", "b", ": ", "：", "\n", " ", "1. ", "•\t", "*", "#"]), max_size=25).map(
        "".join
    ),
    st.lists(
        st.builds(
            Style,
            NUMBERS,
            NUMBERS,
            st.sampled_from(KINDS),
            NUMBERS,
            label=st.just("1"),
            guessed=st.booleans(),
        ),
        max_size=8,
    ),
)
def test_any_styles_leave_every_letter_in_its_place(text, styles):
    for reading in readings(Prose.of(text).with_styles(styles)):
        letters = [at for at, letter in enumerate(reading.text) if letter.isalpha()]
        assert [reading.to_source(at, at + 1)[0] for at in letters] == [
            at for at, letter in enumerate(text) if letter.isalpha()
        ]
