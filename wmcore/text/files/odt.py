"""OpenDocument text and presentations, with tracked changes as accepted."""

import re
from dataclasses import dataclass
from typing import Any, BinaryIO

from wmcore.text.files.failures import encrypted
from wmcore.text.files.paragraphs import Block, Collector, block_named
from wmcore.text.files.xml_parts import PartReader, read_part, whole_number
from wmcore.text.files.zips import open_zip, refuse_if_it_swells
from wmcore.text.lengths import centimetres
from wmcore.text.limits import refuse_if_too_many_characters
from wmcore.text.omissions import SLIDE_SCALE
from wmcore.text.prose import Prose
from wmcore.text.styles import Look, is_bold, is_fixed_width

_MANIFEST = "META-INF/manifest.xml"
_CHARACTERS = {"tab": "\t", "line-break": "\n"}
_SPACING = re.compile(r"[ \t\r\n]+")
_EMBEDDED = re.compile(r"[^/]+/content\.xml")
_LONGEST_DESCENT = 20


class _Styles:
    def __init__(self) -> None:
        self._looks: dict[str, dict[str, Any]] = {}
        self._parents: dict[str, str] = {}
        self.numbered: dict[tuple[str, int], int] = {}
        """For each list style and depth that has numbers, the first of them."""
        self._current = ""

    def take(self, name: str, attributes: dict[str, str]) -> None:
        if name in ("style", "list-style", "default-style"):
            self._current = attributes.get("name", "")
            self._parents[self._current] = attributes.get("parent-style-name", "")
        elif name == "list-level-style-number" and attributes.get("num-format"):
            depth = whole_number(attributes.get("level"), 1) - 1
            self.numbered[self._current, depth] = whole_number(attributes.get("start-value"), 1)
        elif name == "text-properties" and self._current:
            look = self._looks[self._current] = {}
            if weight := attributes.get("font-weight"):
                look["bold"] = is_bold(weight)
            if slant := attributes.get("font-style"):
                look["italic"] = slant != "normal"
            if font := attributes.get("font-name") or attributes.get("font-family"):
                look["code"] = is_fixed_width(font)
            if size := centimetres(attributes.get("font-size", "")):
                look["size"] = size / centimetres("1pt")

    def lineage(self, name: str) -> list[str]:
        names: list[str] = []
        while name and len(names) < _LONGEST_DESCENT:
            names.append(name)
            name = self._parents.get(name, "")
        return names

    def applied(self, name: str, look: Look) -> Look:
        for each in reversed(self.lineage(name)):
            look = look._replace(**self._looks.get(each, {}))
        return look


@dataclass
class _List:
    style: str
    count: int = 0
    has_marker: bool = False
    """Only the first paragraph of an item has one."""


class _Content(PartReader):
    # Deleted text is kept apart, under `tracked-changes`; inserted text stands in place.
    skipped = frozenset({"tracked-changes", "note-citation", "binary-data", "desc", "ruby-text"})

    def __init__(self) -> None:
        super().__init__()
        self.body, self.comments, self.heads = Collector(), Collector(), Collector()
        self._styles = _Styles()
        self._into = [self.body]
        self._looks = [Look()]
        self._lists: list[_List] = []
        self._last_count = self._slides = 0
        self._columns = [-1]
        self._area = 0.0

    def start(self, name: str, attributes: dict[str, str]) -> None:
        style = attributes.get("style-name", "")
        if name in ("p", "h"):
            self._looks.append(self._styles.applied(style, Look()))
            self._begin(name, style, attributes)
        elif name == "span":
            self._looks.append(self._styles.applied(style, self._looks[-1]))
        elif name == "s":
            refuse_if_too_many_characters(spaces := int(attributes.get("c", 1)))
            self._write(" " * spaces)
        elif name in _CHARACTERS:
            self._write(_CHARACTERS[name])
        elif name in ("annotation", "master-styles"):
            self._into.append(self.comments if name == "annotation" else self.heads)
        else:
            self._structure(name, style, attributes)

    def _structure(self, name: str, style: str, attributes: dict[str, str]) -> None:
        if name == "list":
            goes_on = attributes.get("continue-numbering") == "true" or "continue-list" in attributes
            inherited = self._lists[-1].style if self._lists else ""
            self._lists.append(_List(style or inherited, self._last_count if goes_on else 0))
        elif name == "list-item" and self._lists:
            self._lists[-1].count = whole_number(attributes.get("start-value"), self._lists[-1].count + 1)
            self._lists[-1].has_marker = True
        elif name == "table-row":
            self._columns.append(-1)
        elif name == "table-cell":
            self._columns[-1] += 1
        elif name == "frame":
            self._area = centimetres(attributes.get("width", "")) * centimetres(attributes.get("height", ""))
        elif name == "image":
            self._into[-1].pictures.append(self._area * (SLIDE_SCALE if self._slides else 1))
            self._area = 0.0
        elif name == "page" and self.path[-1:] == ["presentation"]:
            self._slides += 1
            self.body.part = f"slide {self._slides}"
        else:
            self._styles.take(name, attributes)

    def _begin(self, name: str, style: str, attributes: dict[str, str]) -> None:
        collector = self._into[-1]
        collector.begin()
        for each in reversed(self._styles.lineage(style)):
            collector.mark(block_named(each.replace("_20_", " ")))
        if name == "h":
            collector.mark(Block("heading", whole_number(attributes.get("outline-level"), 1)))
        if self.path[-1:] == ["table-cell"]:
            collector.mark(Block("cell", self._columns[-1]))
        if self.path[-1:] == ["list-item"] and self._lists and (within := self._lists[-1]).has_marker:
            depth, within.has_marker = len(self._lists) - 1, False
            first = self._styles.numbered.get((within.style, depth))
            collector.mark(Block("item", depth, "" if first is None else str(first + within.count - 1)))

    def end(self, name: str) -> None:
        if name in ("p", "h", "span"):
            self._looks.pop()
        if name in ("p", "h"):
            self._into[-1].end()
        elif name == "list":
            self._last_count = self._lists.pop().count
        elif name == "table-row":
            self._columns.pop()
        elif name in ("annotation", "master-styles"):
            self._into.pop()

    def text(self, text: str) -> None:
        if self.path[-2:] != ["frame", "title"]:
            self._write(_SPACING.sub(" ", text))

    def _write(self, text: str) -> None:
        self._into[-1].write(text, self._looks[-1])

    def passed_over(self, text: str) -> None:
        self.body.concealed += len(text.strip()) * (self.skipping == "tracked-changes")


def read_odt(stream: BinaryIO) -> Prose:
    content = _Content()
    with open_zip(stream, "file") as package:
        refuse_if_it_swells(package)
        if _MANIFEST in package.NameToInfo and b"encryption-data" in read_part(package, _MANIFEST):
            raise encrypted("document")
        content.read_if_present(package, "styles.xml")
        for part in ["content.xml", *filter(_EMBEDDED.fullmatch, package.NameToInfo)]:
            content.read(package, part)
    if not content.body.part:  # A presentation's masters hold only placeholders.
        content.body.add_margin("page heads and feet", content.heads)
    content.body.add_margin("comments", content.comments)
    return content.body.prose()
