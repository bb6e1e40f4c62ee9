"""The note that a writer can insert for a marked passage."""

import pytest

from tests.lsp.texts import PASSAGE
from wmlsp.disclosure import can_disclose, disclosure
from wmlsp.edits import Stretch
from wmlsp.languages import Language

NOTE = (
    "Disclosure: a language model was used in writing the passage that begins: "
    "Public libraries offer a unique opportunity for individuals..."
)


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("plaintext", "{p}\nMine.", "{p}\n\n[{n}]\nMine."),
        ("plaintext", "Mine.\r\n\r\n{p}\r\n", "Mine.\r\n\r\n{p}\r\n\r\n[{n}]\r\n"),
        ("markdown", "{p} Mine.\nMine too.\n\nMore.", "{p} Mine.\nMine too.\n\n> {n}\n\nMore."),
        ("markdown", "```\n{p}\n\nx\n```\nMore.", "```\n{p}\n\nx\n```\n\n> {n}\n\nMore."),
        ("rst", "{p}\n", "{p}\n\n.. note:: {n}\n"),
        ("latex", "\\emph{{{p}}} % a comment\nMine.", "\\emph{{{p}\\footnote{{{n}}}}} % a comment\nMine."),
        ("html", "<li>{p}</li><li>Mine.", '<li>{p} <small role="note">[{n}]</small></li><li>Mine.'),
        ("typst", "{p} Mine.", "{p}#footnote[{n}] Mine."),
        ("python", 'def f():\n    """{p}"""', 'def f():\n    # {n}\n    """{p}"""'),
    ],
)
@pytest.mark.parametrize("short_by", [0, 12])
def test_the_note_is_in_the_documents_own_markup(language, text, expected, short_by):
    text = text.format(p=PASSAGE)
    start = text.index(PASSAGE)
    passage = Stretch(start, start + len(PASSAGE) - short_by)
    at, note = disclosure(text, passage, Language.of(language, "file:///a"))
    assert text[:at] + note + text[at:] == expected.format(p=PASSAGE, n=NOTE)


def test_the_passages_own_symbols_do_not_become_markup():
    text = "50\\% of {\\bf a_b} & more: it ends here."
    _, note = disclosure(text, Stretch(0, len(text)), Language.of("latex", "file:///a"))
    assert not set(note.removeprefix("\\footnote{").removesuffix("}")) & set("\\%_&{}")


def test_there_is_none_where_it_would_break_the_code():
    assert not can_disclose(Language.of("json", "file:///a"))
