"""The text that a browser would show of a page, mapped to the markup."""

import re
from collections import Counter
from html import unescape
from html.parser import HTMLParser
from typing import NamedTuple

from wmcore.text.limits import refuse_if_too_many_tags
from wmcore.text.markup.running_text import LINE, PARAGRAPH, SPACE, RunningText
from wmcore.text.prose import Prose


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


_VOID = _names("area base br col embed hr img input link meta param source track wbr")
_UNSEEN = _names("script style title template noscript iframe svg select datalist rt rp del annotation xml")
_PREFORMATTED = _names("pre textarea listing")
_BLOCKS = _names(
    "address article aside blockquote body caption center details dl fieldset figcaption figure footer form "
    "h1 h2 h3 h4 h5 h6 header hr main nav ol p pre section summary table textarea ul"
)
_GAPS = {
    **dict.fromkeys(_BLOCKS, PARAGRAPH),
    **dict.fromkeys(("li", "dt", "dd", "tr"), LINE),
    **dict.fromkeys(("td", "th"), SPACE),
}
# Elements whose end tag may be left out, with the start tags that then close them.
_CLOSED_BY = {
    "p": _BLOCKS | {"div", "li"},
    "li": {"li"},
    **{name: {"dt", "dd"} for name in ("dt", "dd")},
    **{name: {"td", "th", "tr"} for name in ("td", "th")},
    **{name: {"rt", "rp"} for name in ("rt", "rp")},
    "tr": {"tr"},
}
_HIDING_STYLE = re.compile(r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*hidden)", re.IGNORECASE)
_PRE_STYLE = re.compile(r"white-space\s*:\s*(?:pre|break-spaces)", re.IGNORECASE)
_EMPTY_DIV = re.compile(r"<br ?/?></div>")
_ENTITY = re.compile(r"&(?:#[0-9]{1,8}|#[xX][0-9a-fA-F]{1,8}|[a-zA-Z][a-zA-Z0-9]{1,31});?")


class _Element(NamedTuple):
    name: str
    hidden: bool
    preformatted: bool


class _Page(HTMLParser):
    def __init__(self, flow: RunningText) -> None:
        super().__init__()
        self._flow = flow
        # Mail programs and editable pages make each line a `div`, and a blank line an empty one.
        self._gaps = {**_GAPS, "div": LINE if _EMPTY_DIV.search(flow.source) else PARAGRAPH}
        self._open = [_Element("", hidden=False, preformatted=False)]
        self._open_names: Counter[str] = Counter()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        while tag in _CLOSED_BY.get(self._open[-1].name, ()):
            self._close()
        parent, attributes = self._open[-1], dict(attrs)
        style = attributes.get("style") or ""
        hidden = (
            parent.hidden or tag in _UNSEEN or "hidden" in attributes or bool(_HIDING_STYLE.search(style))
        )
        if tag not in _VOID:
            preformatted = parent.preformatted or tag in _PREFORMATTED or bool(_PRE_STYLE.search(style))
            self._open.append(_Element(tag, hidden, preformatted))
            self._open_names[tag] += 1
        if hidden:
            return
        if tag == "br":
            self._flow.line_break()
        self._flow.gap(self._gaps.get(tag, ""))

    def handle_endtag(self, tag: str) -> None:
        if self._open_names[tag]:
            while self._close() != tag:
                pass

    def _close(self) -> str:
        element = self._open.pop()
        self._open_names[element.name] -= 1
        if not element.hidden:
            self._flow.gap(self._gaps.get(element.name, ""))
        return element.name

    def handle_data(self, data: str) -> None:
        element, start = self._open[-1], self.getpos()[1]
        if not element.hidden:
            show = self._flow.verbatim if element.preformatted else self._flow.words
            show(start, start + len(data))


def html_prose(source: str) -> Prose:
    refuse_if_too_many_tags(source.count("<"))
    flow = RunningText(source)
    # The parser sees a copy of equal length: one line, so that its column is the offset; no entities, so
    # that data keeps its length; no marked sections, on which it raises. It is never closed, because a
    # browser too drops an unfinished tag or comment, and closing on many of them takes quadratic time.
    _Page(flow).feed(source.replace("\n", " ").replace("&", "_").replace("<![", "<!_"))
    flow.keep_pasted_line_ends()
    prose = Prose.of(source, breaks_guessed=True).edited(flow.edits())
    return prose.edited((*entity.span(), unescape(entity[0])) for entity in _ENTITY.finditer(prose.text))
