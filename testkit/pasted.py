"""A chat answer, rendered from its Markdown and pasted into an essay, as word processors store it."""

import re
from collections.abc import Iterator
from html import escape
from typing import Literal, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

from testkit.copies import WORD_NAMESPACE, docx, paragraphs, run

App = Literal["word", "google"]

_RENDERER = MarkdownIt("commonmark", {"html": False}).enable("table")
_HALF_POINTS = {1: 48, 2: 36, 3: 27}
_STYLES = "".join(
    f'<w:style w:type="paragraph" w:styleId="Heading{level}"><w:name w:val="heading {level}"/></w:style>'
    for level in range(1, 7)
)


class _List(NamedTuple):
    id: int
    first: int | None


def html_essay(answer: str, before: str = "", after: str = "") -> str:
    """`before` and `after` are the student's own plain paragraphs."""
    own = ["".join(f"<p>{escape(each)}</p>\n" for each in paragraphs(text)) for text in (before, after)]
    return f'<!doctype html><meta charset="utf-8"><body>{own[0]}{_RENDERER.render(answer)}{own[1]}'


def docx_essay(answer: str, before: str = "", after: str = "", app: App = "word") -> bytes:
    """Word pastes a heading as bold type with an outline level, and Google Docs as a named style.

    Neither keeps the blank lines between items, or a line end inside a paragraph.
    """
    lists: list[_List] = []
    own = ["".join(f"<w:p>{run(each)}</w:p>" for each in paragraphs(text)) for text in (before, after)]
    body = own[0] + "".join(_blocks(_RENDERER.parse(answer), lists, app)) + own[1]
    strong = '<w:style w:type="character" w:styleId="Strong"><w:name w:val="Strong"/><w:rPr><w:b/></w:rPr></w:style>'
    parts = {
        "word/styles.xml": f"<w:styles {WORD_NAMESPACE}>{_STYLES}{strong}</w:styles>",
        "word/numbering.xml": f"<w:numbering {WORD_NAMESPACE}>{''.join(map(_numbering, lists))}</w:numbering>",
    }
    return docx(body, parts)


def as_plain_text(answer: str, *, markers: bool) -> str:
    """What is left when it is pasted without formatting. A browser's own copy has no list markers either."""
    lines, marker = [], ""
    for token in _RENDERER.parse(answer):
        if token.type == "list_item_open" and markers:
            marker = f"{token.info}.\t" if token.info else "•\t"
        elif token.type in ("inline", "fence"):
            words = "".join(
                " " if each.type == "softbreak" else each.content for each in token.children or [token]
            )
            lines.append(marker + words)
            marker = ""
    return "\n\n".join(lines)


def _numbering(each: _List) -> str:
    form = "bullet" if each.first is None else "decimal"
    levels = "".join(
        f'<w:lvl w:ilvl="{depth}"><w:start w:val="{each.first or 1}"/><w:numFmt w:val="{form}"/></w:lvl>'
        for depth in range(4)
    )
    return (
        f'<w:abstractNum w:abstractNumId="{each.id}">{levels}</w:abstractNum>'
        f'<w:num w:numId="{each.id}"><w:abstractNumId w:val="{each.id}"/></w:num>'
    )


def _blocks(tokens: list[Token], lists: list[_List], app: App) -> Iterator[str]:
    within: list[_List] = []
    properties = look = ""
    for token in tokens:
        if token.type.endswith("list_open"):
            first = int(token.attrs.get("start", 1)) if token.tag == "ol" else None
            lists.append(_List(len(lists) + 1, first))
            within.append(lists[-1])
        elif token.type.endswith("list_close"):
            within.pop()
        elif token.type == "list_item_open":
            properties = (
                f'<w:numPr><w:ilvl w:val="{len(within) - 1}"/><w:numId w:val="{within[-1].id}"/></w:numPr>'
            )
        elif token.type == "heading_open":
            level = int(token.tag[1])
            named, direct = f'<w:pStyle w:val="Heading{level}"/>', f'<w:outlineLvl w:val="{level - 1}"/>'
            properties += direct if app == "word" else named
            look = f'<w:b/><w:sz w:val="{_HALF_POINTS.get(level, 24)}"/>'
        elif token.type == "inline":
            yield f"<w:p><w:pPr>{properties}</w:pPr>{''.join(_runs(token.children or [], look, app))}</w:p>"
            properties = look = ""
        elif token.type in ("fence", "code_block"):
            for line in token.content.splitlines():
                yield "<w:p>" + _run(line, '<w:rFonts w:ascii="Courier New"/>') + "</w:p>"
        elif part := {"table": "tbl", "tr": "tr", "td": "tc", "th": "tc"}.get(token.tag):
            yield f"<w:{part}>" if token.nesting > 0 else f"</w:{part}>"


def _runs(tokens: list[Token], look: str, app: App) -> Iterator[str]:
    bold = '<w:rStyle w:val="Strong"/>' if app == "word" else '<w:b w:val="1"/>'
    for token in tokens:
        if mark := {"strong": bold, "em": "<w:i/>"}.get(token.tag):
            look = look + mark if token.nesting > 0 else look.replace(mark, "", 1)
        elif token.type == "hardbreak":
            yield "<w:r><w:br/></w:r>"
        elif token.type == "code_inline":
            yield _run(token.content, look + '<w:rFonts w:ascii="Roboto Mono"/>')
        else:
            yield _run(" " if token.type == "softbreak" else token.content, look)


def _run(text: str, look: str) -> str:
    return re.sub("^<w:r>", f"<w:r><w:rPr>{look}</w:rPr>", run(text)) if text else ""
