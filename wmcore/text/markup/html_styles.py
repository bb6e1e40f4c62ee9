"""The headings, lists and emphasis of a page."""

import re
from dataclasses import dataclass

from wmcore.text.styles import BlockKind, Look, Style, is_bold, is_fixed_width

_RULE = re.compile(r"\.([\w-]++)\s*+\{([^{}]*+)\}")
_FONT = re.compile(r"(?<![\w-])font-(weight|style|family)\s*:\s*([^;!]{0,200})", re.IGNORECASE)
_LANGUAGE = re.compile(r"\blanguage-([\w+#-]{1,20})")
_EMPHASES = {"b": "bold", "strong": "bold", "i": "italic", "em": "italic", "code": "code", "tt": "code"}
_HEADINGS = {f"h{level}": level for level in range(1, 7)}


@dataclass(slots=True)
class _Block:
    tag: str
    start: int
    kind: BlockKind | None = None
    level: int = 0
    label: str = ""
    tight: bool = False
    count: int = 0
    """Of a list's items or a row's cells so far."""


class PageStyles:
    """Is told of the elements and the text that show, in source order."""

    def __init__(self) -> None:
        self.found: list[Style] = []
        self._classes: dict[str, dict[str, str]] = {}
        self._open = [_Block("", 0)]
        self._looks = [Look()]
        self._lists = 0
        self._ruled = False

    def take_sheet(self, sheet: str) -> None:
        """Google Docs and other exporters give a class to each kind of emphasis."""
        self._classes |= {name: dict(_FONT.findall(rule.lower())) for name, rule in _RULE.findall(sheet)}

    def open(self, tag: str, attributes: dict[str, str], start: int) -> None:
        self._looks.append(self._look(tag, attributes))
        parent, block = self._open[-1], _Block(tag, start)
        self._open.append(block)
        if tag in _HEADINGS:
            block.kind, block.level = "heading", _HEADINGS[tag]
        elif tag in ("ul", "ol"):
            self._lists += 1
            block.count = _number(attributes.get("start", ""), 1) - 1
        elif tag == "li":
            parent.count = _number(attributes.get("value", ""), parent.count + 1)
            block.kind, block.level, block.tight = "item", max(0, self._lists - 1), True
            block.label = str(parent.count) if parent.tag == "ol" else ""
        elif tag in ("td", "th"):
            block.kind, block.level = "cell", parent.count
            parent.count += 1
        elif tag == "blockquote":
            block.kind = "quote"
        elif tag == "code" and (pre := next((each for each in self._open[-6:] if each.tag == "pre"), None)):
            language = _LANGUAGE.search(attributes.get("class", ""))
            pre.kind, pre.start, pre.label = "listing", start, language[1] if language else ""
        elif tag in ("p", "span") and parent.tag == "li":
            parent.tight = False  # Some chat pages, and editors, wrap the text of every item.

    def _look(self, tag: str, attributes: dict[str, str]) -> Look:
        changes = {_EMPHASES[tag]: True} if tag in _EMPHASES else {}
        if tag in ("span", "b", "strong", "i", "em", "p", "font"):
            font: dict[str, str] = {}
            for name in attributes.get("class", "").split():
                font |= self._classes.get(name, {})
            for name, value in (font | dict(_FONT.findall(attributes.get("style", "").lower()))).items():
                if name == "weight":
                    changes["bold"] = is_bold(value.strip())
                elif name == "style":
                    changes["italic"] = value.strip() != "normal"
                elif tag == "span":
                    changes["code"] = is_fixed_width(value)
        return self._looks[-1]._replace(**changes) if changes else self._looks[-1]

    def close(self, end: int) -> None:
        self._looks.pop()
        block = self._open.pop()
        self._lists -= block.tag in ("ul", "ol")
        if block.kind:
            self.found.append(Style(block.start, end, block.kind, block.level, block.label, block.tight))

    def rule(self) -> None:
        self._ruled = True

    def text(self, start: int, end: int) -> None:
        self.found += self._looks[-1].styles(start, end)
        if self._ruled:
            self.found.append(Style(start, end, "ruled"))
            self._ruled = False


def _number(text: str, otherwise: int) -> int:
    return int(text) if text.isdecimal() and len(text) < 10 else otherwise
