"""Where a C2PA manifest sits in a text: the three carriers of the specification's annex A (7, 8 and 9)."""

import binascii
import re
from collections.abc import Iterator
from dataclasses import dataclass

from wmcore.provenance.payloads import SELECTORS, as_selectors, from_selectors

_MAGIC = b"C2PATXT\0"
_VERSION = b"\x01"
_HEADER_BYTES = len(_MAGIC) + 1 + 4
_MAGIC_SELECTORS = as_selectors(_MAGIC)
WRAPPER = re.compile(f"\ufeff?{_MAGIC_SELECTORS}[{SELECTORS}]*")
"""Copying can drop the leading U+FEFF, and so does decoding a file that starts with it."""

_BEGIN = "-----BEGIN C2PA MANIFEST-----"
# Only a comment's punctuation may share the block's lines, so that no words hide in what goes unsigned.
_ARMOUR = re.compile(
    rf"^[^\w\r\n]{{0,8}}{_BEGIN}\s+(?:data:application/c2pa;base64,([\w+/=]+)|https?://\S+)"
    r"\s+-----END C2PA MANIFEST-----[^\w\r\n]{0,8}(?=\r?$)",
    re.MULTILINE,
)
_SCRIPT = re.compile(
    r"""<script\s[^<>]{0,200}?type=["']?application/c2pa\b[^<>]{0,200}>([\w+/=\s]{16,}+)</script>"""
)
_LINK = re.compile(r"""<link\s(?=[^<>]{0,2000}href=)[^<>]{0,2000}?rel=["']?c2pa-manifest""")


@dataclass(frozen=True)
class Carrier:
    start: int
    end: int
    """The stretch that the signature leaves out."""
    manifest: bytes | None
    """`None` if it is kept elsewhere, and empty if it is damaged."""


def wrapper_of(manifest: bytes) -> str:
    return "\ufeff" + as_selectors(_MAGIC + _VERSION + len(manifest).to_bytes(4) + manifest)


def carriers(text: str) -> Iterator[Carrier]:
    if _MAGIC_SELECTORS in text:
        yield from (Carrier(*found.span(), _unwrapped(found[0])) for found in WRAPPER.finditer(text))
    if _BEGIN in text:
        for block in _ARMOUR.finditer(text):
            yield Carrier(*_with_line_end(text, *block.span()), _decoded(block[1]) if block[1] else None)
    if "c2pa" in text:
        yield from (Carrier(*script.span(), _decoded(script[1])) for script in _SCRIPT.finditer(text))
        yield from (Carrier(0, 0, None) for _ in _LINK.finditer(text))


def _unwrapped(wrapper: str) -> bytes:
    data = from_selectors(wrapper.removeprefix("\ufeff"))
    length = int.from_bytes(data[_HEADER_BYTES - 4 : _HEADER_BYTES])
    whole = data.startswith(_MAGIC + _VERSION) and len(data) >= _HEADER_BYTES + length
    return data[_HEADER_BYTES : _HEADER_BYTES + length] if whole else b""


def _decoded(base64: str) -> bytes:
    try:
        return binascii.a2b_base64("".join(base64.split()), strict_mode=True)
    except ValueError:
        return b""


def _with_line_end(text: str, start: int, end: int) -> tuple[int, int]:
    """A block at the end of a file takes the line end before it, and any other the one after it."""
    if start and not text[end : end + 64].strip():
        return start - (2 if text.endswith("\r\n", 0, start) else 1), end
    return start, min(len(text), end + (2 if text.startswith("\r\n", end) else 1))
