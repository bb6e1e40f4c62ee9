"""The named styles and the numbering of a Word document."""

from typing import Any

from wmcore.text.files.paragraphs import block_named
from wmcore.text.files.xml_parts import PartReader, whole_number
from wmcore.text.styles import is_fixed_width

Properties = dict[str, Any]
"""Fields of `Look`, and a paragraph's `block`, `outline`, `list` and `depth`: those that are set."""

OFF = ("0", "false", "off")
_DEEPEST = 8
_LONGEST_DESCENT = 20


def property_of(name: str, attributes: dict[str, str]) -> Properties:
    """What one element of a run's or a paragraph's properties sets."""
    value = attributes.get("val")
    match name:
        case "b" | "i":
            return {"bold" if name == "b" else "italic": value not in OFF}
        case "rFonts" if "ascii" in attributes:
            return {"code": is_fixed_width(attributes["ascii"])}
        case "sz":
            return {"size": whole_number(value) / 2}
        case "outlineLvl":
            return {"outline": whole_number(value)}
        case "numId":
            return {"list": value}
        case "ilvl":
            return {"depth": min(whole_number(value), _DEEPEST)}
    return {}


class NamedStyles(PartReader):
    skipped = frozenset({"latentStyles", "tblStylePr", "rPrChange", "pPrChange"})

    def __init__(self) -> None:
        super().__init__()
        self._styles: dict[str, Properties] = {}
        self._current: Properties = {}
        self._resolved: dict[str, Properties] = {}

    def start(self, name: str, attributes: dict[str, str]) -> None:
        if name == "style":
            self._current = self._styles[attributes.get("styleId", "")] = {}
        elif name == "basedOn":
            self._current["parent"] = attributes.get("val")
        elif name == "name" and (block := block_named(attributes.get("val", ""))):
            self._current["block"] = block
        else:
            self._current |= property_of(name, attributes)

    def __getitem__(self, style_id: str) -> Properties:
        """With what it inherits. A file may use a built-in style without defining it."""
        if style_id not in self._resolved:
            block = block_named(style_id)
            style = self._styles.get(style_id, {"block": block} if block else {})
            properties: Properties = {}
            for _ in range(_LONGEST_DESCENT):
                properties = style | properties
                style = self._styles.get(style.get("parent", ""), {})
            self._resolved[style_id] = properties
        return self._resolved[style_id]


class Numbering(PartReader):
    def __init__(self) -> None:
        super().__init__()
        self._definition_of: dict[str, str] = {}
        self._formats: dict[tuple[str, int], str] = {}
        self._starts: dict[tuple[str, int], int] = {}
        self._owner, self._depth = "", 0

    def start(self, name: str, attributes: dict[str, str]) -> None:
        value = attributes.get("val", "")
        if name == "abstractNum":
            self._owner = "abstract " + attributes.get("abstractNumId", "")
        elif name == "num":
            self._owner = attributes.get("numId", "")
        elif name == "abstractNumId":
            self._definition_of[self._owner] = f"abstract {value}"
        elif name in ("lvl", "lvlOverride"):
            self._depth = whole_number(attributes.get("ilvl"))
        elif name == "numFmt":
            self._formats[self._owner, self._depth] = value
        elif name in ("start", "startOverride"):
            self._starts[self._owner, self._depth] = whole_number(value, 1)

    def level(self, list_id: str, depth: int) -> tuple[str, int]:
        """Its format, such as `bullet`, `decimal` or `none`, and its first number."""
        own, shared = (list_id, depth), (self._definition_of.get(list_id, ""), depth)
        return (
            self._formats.get(own, self._formats.get(shared, "bullet")),
            self._starts.get(own, self._starts.get(shared, 1)),
        )
