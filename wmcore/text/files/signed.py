"""Noticing that a file may carry a C2PA signature. An unsigned one is told by a search for markers."""

from dataclasses import dataclass, field
from typing import BinaryIO

from wmcore.text.files.sidecars import Sidecar

PACKAGES = ("docx", "odt")
PACKAGE_STORE = "META-INF/content_credential.c2pa"

MARKERS: dict[str, tuple[bytes, ...]] = {
    "pdf": (b"C2PA_Manifest", b"jumdc2pa", b"dcterms:provenance"),
    **dict.fromkeys(PACKAGES, (PACKAGE_STORE.encode(),)),
}
"""For each kind of file that c2pa-python can embed in: bytes of which a signed one holds at least one."""


@dataclass(frozen=True)
class SignedFile:
    kind: str
    data: bytes = field(repr=False)
    sidecar: Sidecar | None


def if_signed(kind: str, stream: BinaryIO, sidecar: Sidecar | None) -> SignedFile | None:
    if kind not in MARKERS and not sidecar:
        return None
    stream.seek(0)
    data = stream.read()
    return SignedFile(kind, data, sidecar) if sidecar or any(each in data for each in MARKERS[kind]) else None
