"""Word documents: the body, then the notes and margins, with tracked changes as accepted."""

import posixpath
import re
from dataclasses import dataclass, field
from typing import BinaryIO
from zipfile import ZipFile

from wmcore.errors import WmlensError
from wmcore.text.files.docx_styles import OFF, NamedStyles, Numbering, Properties, property_of
from wmcore.text.files.paragraphs import Block, Collector
from wmcore.text.files.xml_parts import PartReader
from wmcore.text.files.zips import open_zip, refuse_if_it_swells
from wmcore.text.lengths import area_in_style, office_area
from wmcore.text.omissions import with_unread
from wmcore.text.prose import Prose
from wmcore.text.styles import Look

_CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_REMOVED = {"del", "moveFrom"}
_BODY_TEXT = 9
"""The outline level of a paragraph that is no heading."""
_NOTES = re.compile(r"word/(?:footnotes|endnotes|diagrams/data\d*|charts/chart\d*)\.xml")
_MARGINS = {
    "page heads and feet": re.compile(r"word/(?:header|footer)\d*\.xml"),
    "comments": re.compile(r"word/comments\.xml"),
}


class _Relationships(PartReader):
    def __init__(self) -> None:
        super().__init__()
        self.main_part = "word/document.xml"

    def start(self, name: str, attributes: dict[str, str]) -> None:
        if attributes.get("Type", "").endswith("/officeDocument"):
            self.main_part = posixpath.normpath(attributes["Target"]).lstrip("/")


@dataclass(slots=True)
class _Open:
    """A paragraph that is being read."""

    properties: Properties = field(default_factory=dict)
    mark_removed: bool = False


class _Story(PartReader):
    # `Fallback` repeats a text box for old readers; `rt` is the reading aid above a character.
    skipped = frozenset({*_REMOVED, "Fallback", "rPrChange", "pPrChange", "rt"})

    def __init__(self, styles: NamedStyles, numbering: Numbering) -> None:
        super().__init__()
        self.collector = Collector()
        self.embeds_document = False
        self._styles, self._numbering = styles, numbering
        self._open = [_Open()]
        self._run: Properties = {}
        self._columns = [-1]
        self._area = 0.0

    def start(self, name: str, attributes: dict[str, str]) -> None:
        if name == "r":
            self._run = {}
        elif name == "p":
            self.collector.begin()
            self._open.append(_Open())
        elif self.path[-2:] == ["r", "rPr"]:
            self._run_property(name, attributes)
        elif self.path[-1:] in (["pPr"], ["numPr"]):
            named = self._styles[attributes.get("val", "")] if name == "pStyle" else {}
            self._open[-1].properties |= named or property_of(name, attributes)
        elif name in _CHARACTERS and self.path[-1:] == ["r"]:
            self._write(_CHARACTERS[name])
        elif name in _REMOVED and self.path[-3:] == ["p", "pPr", "rPr"]:
            self._open[-1].mark_removed = True
        elif name == "tr":
            self._columns.append(-1)
        elif name == "tc":
            self._columns[-1] += 1
        else:
            self._object(name, attributes)

    def _run_property(self, name: str, attributes: dict[str, str]) -> None:
        if name == "vanish":
            self._run["hidden"] = attributes.get("val") not in OFF
        elif name == "rStyle":
            self._run = self._styles[attributes.get("val", "")] | self._run
        else:
            self._run |= property_of(name, attributes)

    def _object(self, name: str, attributes: dict[str, str]) -> None:
        if name == "extent":
            self._area = office_area(attributes)
        elif name in ("shape", "rect"):
            self._area = area_in_style(attributes.get("style", ""))
        elif name in ("blip", "imagedata"):
            self.collector.pictures.append(self._area)
            self._area = 0.0
        elif name == "textpath":  # WordArt
            self.collector.write(attributes.get("string", ""))
        elif name == "OLEObject":
            self.embeds_document |= attributes.get("ProgID", "").startswith(("Word.", "Acro", "Package"))
        elif name == "altChunk":
            raise WmlensError(
                "The document holds imported content that only a word processor can unfold",
                "Open it and save it again.",
            )

    def end(self, name: str) -> None:
        if name == "p":
            paragraph = self._open.pop()
            if not paragraph.mark_removed:
                self._mark(paragraph.properties)
            self.collector.end(runs_on=paragraph.mark_removed)
        elif name == "tr":
            self._columns.pop()

    def _mark(self, properties: Properties) -> None:
        collector = self.collector
        collector.mark(properties.get("block"))
        if "block" not in properties and properties.get("outline", _BODY_TEXT) < _BODY_TEXT:
            collector.mark(Block("heading", properties["outline"] + 1))
        if self.path[-1:] == ["tc"]:
            collector.mark(Block("cell", self._columns[-1]))
        if (list_id := properties.get("list", "0")) != "0":
            depth = properties.get("depth", 0)
            form, first = self._numbering.level(list_id, depth)
            number = collector.number(list_id, depth, first)
            if form != "none":
                collector.mark(Block("item", depth, "" if form == "bullet" else number))

    def text(self, text: str) -> None:
        if self.path[-1] == "t":
            self._write(text)

    def _write(self, text: str) -> None:
        if self._run.get("hidden"):
            self.collector.concealed += len(text)
            return
        set_as = self._open[-1].properties | self._run
        self.collector.write(text, Look(*(set_as.get(name, 0) for name in Look._fields)))

    def passed_over(self, text: str) -> None:
        self.collector.concealed += len(text.strip()) * (self.skipping == "del")


def read_docx(stream: BinaryIO) -> Prose:
    relationships, styles, numbering = _Relationships(), NamedStyles(), Numbering()

    def story_of(package: ZipFile, parts: list[str]) -> _Story:
        story = _Story(styles, numbering)
        for part in parts:
            story.read(package, part)
            story.collector.finish()
        return story

    with open_zip(stream, "file") as package:
        refuse_if_it_swells(package)
        relationships.read_if_present(package, "_rels/.rels")
        styles.read_if_present(package, "word/styles.xml")
        numbering.read_if_present(package, "word/numbering.xml")
        names = list(package.NameToInfo)
        body = story_of(package, [relationships.main_part, *filter(_NOTES.fullmatch, names)])
        for part, pattern in _MARGINS.items():
            body.collector.add_margin(
                part, story_of(package, list(filter(pattern.fullmatch, names))).collector
            )
    prose = body.collector.prose()
    if body.embeds_document:
        return with_unread(
            prose, "Another file is embedded in the document", "Open it from there, save it and check it."
        )
    return prose
