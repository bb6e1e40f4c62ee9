"""The text that a browser would show of a page, mapped to the markup."""

import re
from collections import Counter
from html import unescape
from html.parser import HTMLParser
from typing import NamedTuple

from wmcore.text.lengths import area_in_style
from wmcore.text.limits import refuse_if_too_many_tags
from wmcore.text.markup.frames import ENTITY, FRAME, with_frames_unfolded
from wmcore.text.markup.html_styles import PageStyles
from wmcore.text.markup.running_text import LINE, PARAGRAPH, SPACE, RunningText
from wmcore.text.omissions import FIGURE_AREA, SMALL_FIGURE_AREA, with_concealed, with_note, with_pictures
from wmcore.text.prose import Prose


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


_VOID = _names("area base br col embed hr img input link meta param source track wbr")
_UNSEEN = _names(
    "script style title template noscript iframe desc metadata select datalist rt rp del annotation xml"
)
_PREFORMATTED = _names("pre textarea listing xmp plaintext")
_BLOCKS = _names(
    "address article aside blockquote body caption center details dl fieldset figcaption figure footer form "
    "h1 h2 h3 h4 h5 h6 header hr main nav ol p pre section summary table textarea ul"
)
_GAPS = {
    **dict.fromkeys(_BLOCKS | {FRAME}, PARAGRAPH),
    "text": SPACE,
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
_DISPLAY = re.compile(r"(?<![\w-])display\s*:\s*([a-z]+)", re.IGNORECASE)
_VISIBILITY = re.compile(r"(?<![\w-])visibility\s*:\s*(visible|initial|hidden|collapse)", re.IGNORECASE)
_PRE_STYLE = re.compile(r"white-space\s*:\s*(?:pre|break-spaces)", re.IGNORECASE)
_EMPTY_DIV = re.compile(r"<br ?/?></div>")
_TYPED_VALUE = re.compile(r"""\svalue\s*=\s*(?:"([^"]*)"|'([^']*)')""", re.IGNORECASE)
_EMBEDDED_PICTURE = 20_000
"""Characters of a `data:` address that make it more than an icon."""


class _Element(NamedTuple):
    name: str
    absent: bool = False
    """It is not laid out at all, and nothing inside it can be."""
    invisible: bool = False
    """An element inside it may be visible again."""
    preformatted: bool = False
    concealed: bool = False
    """Its text is prose that was hidden or deleted, as against a script."""


class _Page(HTMLParser):
    def __init__(self, flow: RunningText) -> None:
        super().__init__()
        self.styles = PageStyles()
        self.pictures: list[float] = []
        self.concealed = 0
        self.has_outside_frame = False
        self._flow = flow
        # Mail programs and editable pages make each line a `div`, and a blank line an empty one.
        self._gaps = {**_GAPS, "div": LINE if _EMPTY_DIV.search(flow.source) else PARAGRAPH}
        self._open = [_Element("")]
        self._open_names: Counter[str] = Counter()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        while tag in _CLOSED_BY.get(self._open[-1].name, ()):
            self._close()
        attributes = {name: value or "" for name, value in attrs}
        element = _element(tag, attributes, self._open[-1])
        if tag not in _VOID:
            self._open.append(element)
            self._open_names[tag] += 1
            self.styles.open(tag, attributes, self.getpos()[1])
        if tag == "iframe" and attributes.get("src") and not self._open[-2].absent:
            self.has_outside_frame = True
        if not element.absent:
            self._flow.gap(self._gaps.get(tag, ""))
            self._replaced(tag, attributes)

    def _replaced(self, tag: str, attributes: dict[str, str]) -> None:
        """Shows the elements that have no text between their tags."""
        if tag == "br":
            self._flow.line_break()
        elif tag == "hr":
            self.styles.rule()
        elif tag == "img":
            self.pictures.append(_area(attributes))
        elif tag == "input" and attributes.get("type", "text").lower() == "text":
            at = self.getpos()[1]
            if value := _TYPED_VALUE.search(self._flow.source, at, at + len(self.get_starttag_text() or "")):
                self._flow.gap(SPACE)
                self._flow.words(*value.span(value.lastindex or 1))
                self._flow.gap(SPACE)

    def handle_endtag(self, tag: str) -> None:
        if self._open_names[tag]:
            while self._close() != tag:
                pass

    def _close(self) -> str:
        element = self._open.pop()
        self._open_names[element.name] -= 1
        self.styles.close(self.getpos()[1])
        if not element.absent:
            self._flow.gap(self._gaps.get(element.name, ""))
        return element.name

    def finish(self) -> None:
        for _ in self._open[1:]:
            self.styles.close(len(self._flow.source))

    def handle_data(self, data: str) -> None:
        element, start = self._open[-1], self.getpos()[1]
        if not (element.absent or element.invisible):
            show = self._flow.verbatim if element.preformatted else self._flow.words
            show(start, start + len(data))
            if not data.isspace():
                self.styles.text(start, start + len(data))
        elif element.name == "style":
            self.styles.take_sheet(data)
        elif element.concealed:
            self.concealed += len(data.strip())


def _element(tag: str, attributes: dict[str, str], parent: _Element) -> _Element:
    style = attributes.get("style", "")
    is_shadow_root = tag == "template" and ("shadowrootmode" in attributes or "shadowroot" in attributes)
    unseen = tag in _UNSEEN and not is_shadow_root
    # A style outweighs `hidden`, and the browser's search opens what is hidden `until-found`.
    display = _DISPLAY.findall(style)
    hidden = (
        display[-1].lower() == "none" if display else attributes.get("hidden", "until-found") != "until-found"
    )
    visibility = _VISIBILITY.findall(style)
    invisible = visibility[-1].lower() in ("hidden", "collapse") if visibility else parent.invisible
    return _Element(
        tag,
        absent=parent.absent or unseen or hidden,
        invisible=invisible,
        preformatted=parent.preformatted or tag in _PREFORMATTED or bool(_PRE_STYLE.search(style)),
        concealed=tag in ("del", "noscript") or (not unseen and (parent.concealed or hidden or invisible)),
    )


def _area(picture: dict[str, str]) -> float:
    """A page scales its pictures to the window, so none counts as more than a figure."""
    if len(picture.get("src", "")) > _EMBEDDED_PICTURE:
        return FIGURE_AREA
    sides = f"width:{picture.get('width')}px;height:{picture.get('height')}px;{picture.get('style', '')}"
    return min(area_in_style(sides) or SMALL_FIGURE_AREA, FIGURE_AREA)


def html_prose(source: str) -> Prose:
    return with_pictures(*html_with_pictures(source))


def html_with_pictures(source: str) -> tuple[Prose, list[float]]:
    """For a page that is only a part of its document: the prose, and the areas of the pictures."""
    markup = with_frames_unfolded(Prose.of(source, breaks_guessed=True))
    refuse_if_too_many_tags(markup.text.count("<"))
    flow = RunningText(markup.text)
    # The parser sees a copy of equal length: one line, so that its column is the offset; no entities, so
    # that data keeps its length; no marked sections, on which it raises. It is never closed, because a
    # browser too drops an unfinished tag or comment, and closing on many of them takes quadratic time.
    page = _Page(flow)
    page.feed(markup.text.replace("\n", " ").replace("&", "_").replace("<![", "<!_"))
    page.finish()
    flow.keep_pasted_line_ends()
    prose = markup.with_styles(page.styles.found).edited(flow.edits())
    prose = prose.edited((*entity.span(), unescape(entity[0])) for entity in ENTITY.finditer(prose.text))
    if page.has_outside_frame:
        prose = with_note(
            prose, "The page shows another page in a frame, which was not read. Check that page too."
        )
    return with_concealed(prose, page.concealed), page.pictures
