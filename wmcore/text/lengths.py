"""Lengths on the page."""

import re

_CENTIMETRES = {"cm": 1.0, "mm": 0.1, "in": 2.54, "pt": 2.54 / 72, "px": 2.54 / 96, "emu": 1 / 360_000}
_LENGTH = re.compile(rf"\s*(\d{{1,9}}(?:\.\d+)?)({'|'.join(_CENTIMETRES)})")


def centimetres(length: str) -> float:
    """From a length with its unit, as OpenDocument and CSS write it; 0 if it is none."""
    found = _LENGTH.match(length)
    return float(found[1]) * _CENTIMETRES[found[2]] if found else 0.0


def area_in_style(style: str) -> float:
    """In square centimetres, from the width and height of an inline style sheet."""
    sides = dict(re.findall(r"(?<![\w-])(width|height)\s*:([^;]*)", style))
    return centimetres(sides.get("width", "")) * centimetres(sides.get("height", ""))


def office_area(extent: dict[str, str]) -> float:
    """In square centimetres, from the attributes that give a picture's size in DOCX and PPTX."""
    width, height = (centimetres(f"{extent.get(side, '')}emu") for side in ("cx", "cy"))
    return width * height
