"""Signs exact wording with C2PA."""

import base64
import hashlib
import re
import unicodedata
from collections.abc import Callable
from io import BytesIO

from wmcore.errors import WmlensError
from wmcore.provenance import identity
from wmcore.provenance.identity import Identity
from wmcore.provenance.resaving import utf8
from wmcore.provenance.signatures import carriers, manifests, packages
from wmcore.provenance.signatures.manifests import DataHash
from wmcore.text.files.decoding import decode
from wmcore.text.files.kinds import kind_of, suffix_of
from wmcore.text.limits import refuse_if_too_large, refuse_if_too_long

_PROSE_SUFFIXES = ("", ".txt", ".text", ".md", ".markdown")
"""Invisible characters would break source code or LaTeX."""
_BY_LIBRARY = ("docx", "pdf")
"""The library signs ODT too, but LibreOffice then refuses to open the file."""
_HEAD_END = re.compile("</head>", re.IGNORECASE)
_TRIES = 1_000


def sign_text(text: str, *, signer: Identity | None = None, by_model: bool = False) -> str:
    """The text in NFC, followed by its manifest in invisible characters. An earlier manifest is dropped.

    Unicode 18 makes this use of the characters non-conformant, and they may show; `sidecar_for` avoids them.
    `signer` is by default the user's stored identity. `by_model` declares that a generative model wrote the text.
    """
    refuse_if_too_long(text)
    text = unicodedata.normalize("NFC", _without_carriers(text))
    if not text.strip():
        raise WmlensError("there is no text to sign", "Give some.")
    return _with_carrier(text, "", carriers.wrapper_of, signer or identity.required(), by_model)


def can_embed(name: str, data: bytes) -> bool:
    """Whether the file can carry its own signature. Any other takes a sidecar."""
    kind = _kind(name, data)
    if kind == "html":
        return bool(_HEAD_END.search(decode(data)))
    return kind in _BY_LIBRARY or (kind == "text" and suffix_of(name) in _PROSE_SUFFIXES)


def embeds_in_characters(name: str, data: bytes) -> bool:
    """Whether the file's own signature would be variation selectors, of which `wording.SELECTORS` warns."""
    return can_embed(name, data) and _kind(name, data) == "text"


def sign_file(name: str, data: bytes, *, signer: Identity | None = None, by_model: bool = False) -> bytes:
    """A copy of the file that carries its signature."""
    if not can_embed(name, data):
        raise WmlensError(f"{name} cannot carry a signature", "Sign it with a sidecar.")
    kind, signer = _kind(name, data), signer or identity.required()
    if kind in _BY_LIBRARY:
        data = packages.ready_to_sign(data) if kind == "docx" else data
        return manifests.sign(kind, data, signer, by_model=by_model, embed=True)
    text = decode(data)
    if kind == "text":
        return sign_text(text, signer=signer, by_model=by_model).encode()
    if data.decode("utf-8-sig", errors="replace") != text:
        raise WmlensError("the page is not in UTF-8", "Save it in UTF-8, or sign it with a sidecar.")
    page = _without_carriers(data.decode(errors="replace"))
    at = next(_HEAD_END.finditer(page)).start()
    return _with_carrier(page[:at], page[at:], _script, signer, by_model).encode()


def sidecar_for(name: str, data: bytes, *, signer: Identity | None = None, by_model: bool = False) -> bytes:
    """The manifest that signs the file as it stands."""
    _kind(name, data)
    return manifests.sign(manifests.TEXT, data, signer or identity.required(), by_model=by_model, embed=False)


def _kind(name: str, data: bytes) -> str:
    refuse_if_too_large(len(data))
    if not data:
        raise WmlensError("the file is empty", "Check the path.")
    if (kind := kind_of(name, BytesIO(data))) in ("zip", "jsonl"):
        raise WmlensError("this file holds many documents", "Sign each by itself.")
    return kind


def _without_carriers(text: str) -> str:
    for carrier in sorted(carriers.carriers(text), key=lambda carrier: -carrier.start):
        text = text[: carrier.start] + text[carrier.end :]
    return text


def _script(store: bytes) -> str:
    return f'<script type="application/c2pa">{base64.b64encode(store).decode()}</script>'


def _with_carrier(
    before: str, after: str, spell: Callable[[bytes], str], signer: Identity, by_model: bool
) -> str:
    """A carrier's length in UTF-8 is signed inside it, yet varies by a few bytes with the signature.

    Validators disagree on whether padding belongs to the carrier. So this signs until the two lengths agree,
    which about one try in ten does.
    """
    content = utf8(before + after)
    start, digest, length = len(utf8(before)), hashlib.sha256(content).digest(), 1
    for _ in range(_TRIES):
        data_hash = DataHash("sha256", digest, [(start, length)])
        carrier = spell(
            manifests.sign(
                manifests.TEXT, content, signer, by_model=by_model, embed=False, data_hash=data_hash
            )
        )
        if len(utf8(carrier)) == length:
            return before + carrier + after
        length = len(utf8(carrier))
    raise WmlensError("the signature could not be fitted into the text", "Sign it with a sidecar.")
