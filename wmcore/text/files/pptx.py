"""PowerPoint presentations: each slide with its diagrams and the speaker's notes."""

from typing import Any, BinaryIO

from wmcore.text.files.failures import damaged
from wmcore.text.files.paragraphs import Block, Collector
from wmcore.text.files.xml_parts import PartReader, whole_number
from wmcore.text.files.zips import open_zip, refuse_if_it_swells
from wmcore.text.lengths import office_area
from wmcore.text.limits import refuse_if_too_large
from wmcore.text.omissions import SLIDE_SCALE
from wmcore.text.prose import Prose
from wmcore.text.styles import Look

_ON_THE_SLIDE = ("/diagramData", "/chart")
_RUNNING = ("sldNum", "dt", "ftr", "hdr")
_PARAGRAPHS = ("p", "text")
"""The second is a whole comment, as older versions store it."""
_DEEPEST = 8


class _Shapes(PartReader):
    """python-pptx's own shapes pass over diagrams, and text boxes that hold a formula."""

    skipped = frozenset({"Fallback"})

    def __init__(self, collector: Collector) -> None:
        super().__init__()
        self._collector = collector
        self._role: str | None = None
        self._look = Look()
        self._shapes = self._depth = self._column = 0
        self._bullet: dict[str, str] | None = None

    def start(self, name: str, attributes: dict[str, str]) -> None:
        if name in ("sp", "graphicFrame"):
            self._role, self._shapes = None, self._shapes + 1
        elif name == "ph":
            self._role = attributes.get("type", "content")
        elif name in _PARAGRAPHS:
            self._collector.begin()
            self._depth, self._bullet = 0, {} if self._role == "content" else None
        elif name == "pPr":
            self._depth = min(whole_number(attributes.get("lvl")), _DEEPEST)
        elif name in ("buChar", "buAutoNum", "buNone") and self.path[-1:] == ["pPr"]:
            self._bullet = None if name == "buNone" else attributes
        elif name in ("r", "rPr"):
            self._look = Look(*(attributes.get(flag) in ("1", "true") for flag in "bi"))
        elif name == "br":
            self._collector.write("\n")
        elif name in ("tr", "tc"):
            self._column = -1 if name == "tr" else self._column + 1
        elif name == "ext" and "pic" in self.path:
            self._collector.pictures.append(office_area(attributes) * SLIDE_SCALE)

    def end(self, name: str) -> None:
        if name not in _PARAGRAPHS:
            return
        collector = self._collector
        if self._role in ("title", "ctrTitle"):
            collector.mark(Block("heading", 3))
        elif "tc" in self.path:
            collector.mark(Block("cell", self._column))
        elif self._bullet is not None:
            first = whole_number(self._bullet.get("startAt"), 1)
            number = collector.number((collector.part, self._shapes), self._depth, first)
            collector.mark(Block("item", self._depth, number if "type" in self._bullet else ""))
        collector.end()

    def text(self, text: str) -> None:
        if self.path[-1] in ("t", "text") and self._role not in _RUNNING:
            self._collector.write(text, self._look)


def read_pptx(stream: BinaryIO) -> Prose:
    collector, comments = Collector(), Collector()
    for number, slide in enumerate(_slides(stream), 1):
        collector.part = f"slide {number}"
        _Shapes(collector).parse(slide.part.blob)
        for link in slide.part.rels.values():
            if link.reltype.endswith((*_ON_THE_SLIDE, "/comments")):
                _Shapes(collector if link.reltype.endswith(_ON_THE_SLIDE) else comments).parse(
                    link.target_part.blob
                )
        if slide.has_notes_slide:
            collector.part = f"notes to slide {number}"
            _Shapes(collector).parse(slide.notes_slide.part.blob)
    collector.add_margin("comments", comments)
    return collector.prose()


def _slides(stream: BinaryIO) -> list[Any]:
    from pptx.package import Package

    with open_zip(stream, "file") as package:
        refuse_if_it_swells(package)
        # python-pptx parses every part at once.
        markup = sum(
            entry.file_size for entry in package.infolist() if entry.filename.endswith((".xml", ".rels"))
        )
        refuse_if_too_large(markup, "The presentation's unpacked text")
    try:
        # Unlike `Presentation`, this also opens slide shows and templates.
        return list(Package.open(stream).presentation_part.presentation.slides)
    except Exception as error:
        raise damaged("presentation") from error
