"""Streams the XML parts of an office file."""

from collections.abc import Set
from typing import ClassVar
from xml.parsers import expat
from zipfile import ZipFile

from wmcore.text.files.failures import damaged
from wmcore.text.files.zips import read_entry
from wmcore.text.limits import refuse_if_too_many_tags

_MAX_DEPTH = 1_000


class PartReader:
    """Sees elements and attributes by their local names, which all editions of a format share."""

    skipped: ClassVar[Set[str]] = frozenset()
    """Elements whose content is passed over. `start` still sees the element itself."""

    def __init__(self) -> None:
        self.path: list[str] = []
        """The open elements, outermost first. In `start` and `end` it ends with the parent."""
        self.skipping = ""
        self._skipping = 0

    def start(self, name: str, attributes: dict[str, str]) -> None: ...

    def end(self, name: str) -> None: ...

    def text(self, text: str) -> None: ...

    def passed_over(self, text: str) -> None:
        """Sees the text inside the skipped element that `self.skipping` names."""

    def read(self, package: ZipFile, part: str) -> None:
        self.parse(read_part(package, part))

    def read_if_present(self, package: ZipFile, part: str) -> None:
        if part in package.NameToInfo:
            self.read(package, part)

    def parse(self, xml: bytes) -> None:
        refuse_if_too_many_tags(xml.count(b"<"))
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = self._text
        parser.EntityDeclHandler = _refuse_entities
        try:
            parser.Parse(xml, True)
        except expat.ExpatError as error:
            raise damaged("file") from error

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        if len(self.path) + self._skipping > _MAX_DEPTH:
            raise damaged("file")
        if self._skipping:
            self._skipping += 1
            return
        name = _local(name)
        self.start(name, {_local(key): value for key, value in attributes.items()})
        if name in self.skipped:
            self._skipping, self.skipping = 1, name
        else:
            self.path.append(name)

    def _end(self, _name: str) -> None:
        if self._skipping:
            self._skipping -= 1
        else:
            self.end(self.path.pop())

    def _text(self, text: str) -> None:
        (self.passed_over if self._skipping else self.text)(text)


def read_part(package: ZipFile, part: str) -> bytes:
    if part not in package.NameToInfo:
        raise damaged("file")
    return read_entry(package, package.getinfo(part), "The document's unpacked text")


def whole_number(text: str | None, otherwise: int = 0) -> int:
    return int(text) if text and text.isdecimal() and len(text) < 19 else otherwise


def _local(name: str) -> str:
    return name.rpartition(":")[2]


def _refuse_entities(*_declaration: object) -> None:
    """No word processor declares entities; a file that is made to swell on reading does."""
    raise damaged("file")
