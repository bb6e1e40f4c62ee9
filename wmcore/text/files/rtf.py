"""Rich Text Format, with tracked changes as accepted.

striprtf supplies the format's tables. Its own converter drops styles and shapes, and prints deleted text.
"""

import codecs
import re
from contextlib import suppress
from dataclasses import dataclass, replace

from wmcore.text.files.failures import damaged
from wmcore.text.files.paragraphs import Block, Collector, block_named
from wmcore.text.limits import refuse_if_too_many_tags
from wmcore.text.prose import Prose
from wmcore.text.styles import Look, is_fixed_width

_TOKEN = re.compile(
    rb"\\(?P<word>[a-zA-Z]{1,32})(?P<number>-?\d{1,10})? ?|(?P<hex>(?:\\'[0-9a-fA-F]{2}[\r\n]*+)++)"
    rb"|\\(?P<symbol>[\s\S])|(?P<brace>[{}])|(?P<text>[^\\{}\r\n]++)"
)
_NUMBER = re.compile(r"\d{1,4}")
_TWIPS_A_CENTIMETRE = 567
_DEEPEST, _MOST_OPEN = 8, 10_000

# What becomes of a group's text, by the control word that names the group. Any other is passed over.
_TEXT, _SKIPPED = "text", ""
_INNER = {"footnote", "shptxt", "dptxbxtext"}
_HEADS = {f"{edge}{page}" for edge in ("header", "footer") for page in ("", "l", "r", "f")}
_GATHERED = {"fonttbl", "stylesheet", "listtext", "pntext", "sn", "sv", "pict"}
_WRAPPERS = {"shp", "shpinst", "shpgrp", "shppict", "sp", "do", "field", "object", "upr"}
_UNWRAPPED = {"fldrslt", "result", "ud"}
_WORD_ART = "gtextUNICODE"


@dataclass(slots=True)
class _Group:
    into: Collector
    role: str = _TEXT
    look: Look = Look()  # noqa: RUF009 - a tuple
    hidden: bool = False
    deleted: bool = False
    font: int | None = None
    fallbacks: int = 1
    """How many characters follow each Unicode one, for readers that know no Unicode."""
    owns_paragraph: bool = False


class _Reader:
    def __init__(self) -> None:
        from striprtf.striprtf import charset_map, destinations, specialchars

        self._charsets, self._characters = charset_map, specialchars
        self._destinations = {*destinations, *_INNER, *_GATHERED, *_WRAPPERS, *_UNWRAPPED}
        self.body, self.comments, self.heads = Collector(), Collector(), Collector()
        self._groups = [_Group(self.body)]
        self._encoding = "cp1252"
        self._font_encodings: dict[int | None, str] = {}
        self._fixed_fonts: set[int | None] = set()
        self._named: dict[int, Block | None] = {}
        self._numbers: dict[str, int] = {}
        """The last value of each control word that sets a paragraph or a picture."""
        self._gathered = self._property = self._half = ""
        self._marker: str | None = None
        self._to_drop = self._column = 0
        self._optional = False

    def read(self, rtf: bytes) -> None:
        self.body.begin()
        at = rtf.index(b"{")
        while token := _TOKEN.search(rtf, at):
            at = token.end()
            if word := token["word"]:
                number = int(token["number"]) if token["number"] else None
                at += max(0, number or 0) * (word == b"bin")
                self._word(word.decode(), number)
            elif token["brace"] == b"{":
                self._enter()
            elif token["brace"]:
                self._leave()
                if len(self._groups) == 1:
                    self._end_paragraph(self._groups[0])
                    return
            elif token["symbol"]:
                self._symbol(token["symbol"].decode("latin-1"))
            elif self._groups[-1].role not in (_SKIPPED, "pict"):
                data = token["text"] or bytes.fromhex(token["hex"].replace(b"\\'", b"").decode())
                self._bytes(data, unescaped=bool(token["text"]))
        raise damaged("RTF file")

    def _enter(self) -> None:
        if len(self._groups) > _MOST_OPEN:
            raise damaged("RTF file")
        self._groups.append(replace(self._groups[-1], owns_paragraph=False))
        self._to_drop = 0

    def _leave(self) -> None:
        group = self._groups.pop()
        self._to_drop = 0
        if group.owns_paragraph:
            group.into.end()
        if group.role == self._groups[-1].role:
            return
        if group.role in ("listtext", "pntext"):
            self._marker = self._gathered
        elif group.role == "sn":
            self._property = self._gathered.strip()
        elif group.role == "sv" and self._property == _WORD_ART:
            group.into.begin()
            group.into.write(self._gathered)
            group.into.end()
        elif group.role == "pict":
            width, height = (self._picture_side(side, axis) for side, axis in ("wx", "hy"))
            group.into.pictures.append(width * height)

    def _picture_side(self, side: str, axis: str) -> float:
        twips, percent = self._numbers.pop(f"pic{side}goal", 0), self._numbers.pop(f"picscale{axis}", 100)
        return twips * percent / 100 / _TWIPS_A_CENTIMETRE

    def _symbol(self, symbol: str) -> None:
        if symbol == "*":
            self._optional = True
        elif symbol in "\r\n":
            self._word("par", None)
        else:
            self._write("-" if symbol == "_" else self._characters.get(symbol, ""))

    def _word(self, word: str, number: int | None) -> None:
        group, optional, self._optional = self._groups[-1], self._optional, False
        if group.role == _SKIPPED:
            return
        if optional or word in self._destinations:
            self._destination(group, word)
        elif word == "u" and number is not None:
            self._unicode(chr(number % 0x10000))
            self._to_drop = group.fallbacks
        elif word in ("par", "sect", "cell", "nestcell"):
            if group.role == _TEXT and not (group.hidden or group.deleted):
                self._end_paragraph(group)
                group.into.begin()
            self._column += word == "cell"
        elif word in ("row", "nestrow"):
            self._column = 0
        elif word in self._characters:
            self._write(self._characters[word])
        else:
            self._setting(group, word, number)

    def _destination(self, group: _Group, word: str) -> None:
        if word in _INNER or word in _HEADS or word == "annotation":
            if group.owns_paragraph:
                group.into.end()
            group.into = (
                self.heads if word in _HEADS else self.comments if word == "annotation" else group.into
            )
            group.role, group.owns_paragraph = _TEXT, True
            group.into.begin()
        elif word in _GATHERED:
            group.role, self._gathered = word, ""
        else:
            group.role = _TEXT if word in _UNWRAPPED else "wrapper" if word in _WRAPPERS else _SKIPPED

    def _setting(self, group: _Group, word: str, number: int | None) -> None:
        is_on = number != 0
        match word:
            case "b":
                group.look = group.look._replace(bold=is_on)
            case "i":
                group.look = group.look._replace(italic=is_on)
            case "fs":
                group.look = group.look._replace(size=(number or 0) / 2)
            case "f" | "deff":
                group.font, group.look = number, group.look._replace(code=number in self._fixed_fonts)
            case "v":
                group.hidden = is_on
            case "deleted":
                group.deleted = is_on
            case "plain":
                group.look, group.hidden, group.deleted = Look(), False, False
            case "uc":
                group.fallbacks = number or 0
            case "fcharset" if number and number in self._charsets:
                with suppress(LookupError):
                    self._font_encodings[group.font] = codecs.lookup(self._charsets[number]).name
            case "ansicpg":
                with suppress(LookupError):
                    self._encoding = codecs.lookup(f"cp{number}").name
            case "pard" if group.role == _TEXT:
                self._numbers.clear()
            case (
                "s" | "ilvl" | "outlinelevel" | "intbl" | "picwgoal" | "pichgoal" | "picscalex" | "picscaley"
            ):
                self._numbers[word] = max(0, number or 0)

    def _bytes(self, data: bytes, *, unescaped: bool) -> None:
        dropped = min(self._to_drop, len(data))
        self._to_drop -= dropped
        encoding = self._font_encodings.get(self._groups[-1].font, self._encoding)
        with suppress(UnicodeError):
            if unescaped and not data.isascii() and data.decode():  # Scripts write UTF-8, against the format.
                encoding = "utf-8"
        self._write(data[dropped:].decode(encoding, "replace"))

    def _unicode(self, unit: str) -> None:
        """RTF spells a character beyond the basic plane as two surrogates."""
        if "\ud800" <= unit < "\udc00":
            self._half = unit
        else:
            self._write((self._half + unit).encode("utf-16", "surrogatepass").decode("utf-16", "replace"))
            self._half = ""

    def _write(self, text: str) -> None:
        group = self._groups[-1]
        if group.role == _TEXT and (group.hidden or group.deleted):
            group.into.concealed += len(text)
        elif group.role == _TEXT:
            group.into.write(text, group.look)
        elif group.role == "fonttbl" and is_fixed_width(text):
            self._fixed_fonts.add(group.font)
        elif group.role == "stylesheet" and "s" in self._numbers:
            self._named[self._numbers.pop("s")] = block_named(text.strip("; "))
        elif group.role in _GATHERED:
            self._gathered += text

    def _end_paragraph(self, group: _Group) -> None:
        numbers, collector = self._numbers, group.into
        if numbers.get("outlinelevel", _DEEPEST + 1) <= _DEEPEST:
            collector.mark(Block("heading", numbers["outlinelevel"] + 1))
        collector.mark(self._named.get(numbers.get("s", 0)))
        if "intbl" in numbers:
            collector.mark(Block("cell", self._column))
        if self._marker and self._marker.strip():
            label = _NUMBER.search(self._marker)
            collector.mark(Block("item", min(numbers.get("ilvl", 0), _DEEPEST), label[0] if label else ""))
        self._marker = None
        collector.end()


def read_rtf(data: bytes) -> Prose:
    refuse_if_too_many_tags(data.count(b"\\") + data.count(b"{"))
    reader = _Reader()
    reader.read(data)
    reader.body.add_margin("page heads and feet", reader.heads)
    reader.body.add_margin("comments", reader.comments)
    return reader.body.prose()
