"""From a manifest and what it is attached to, to the state of the signature."""

import hashlib
import re
from collections.abc import Callable, Iterable
from typing import Literal

from wmcore.errors import WmlensError
from wmcore.provenance.resaving import earlier_forms, utf8
from wmcore.provenance.signatures import manifests, packages
from wmcore.provenance.signatures.carriers import Carrier
from wmcore.provenance.signatures.manifests import DataHash, Manifest
from wmcore.report import Signature
from wmcore.text.files.sidecars import Sidecar
from wmcore.text.files.signed import PACKAGES

Where = Literal["text", "file", "sidecar"]
Match = Literal["same", "resaved", "within", "differs"]

_HASHES = ("sha256", "sha384", "sha512")
_BINDING = re.compile(r"assertion\.(?:data|collection|boxes|bmff)Hash\.")
_CREDENTIAL = re.compile(r"signingCredential\.|claimSignature\.outsideValidity")
_BESIDE_THE_POINT = re.compile(r"cawg\.|timeStamp\.")
_CREDENTIAL_FAULTS = {
    "signingCredential.ocsp.revoked": "The signer's certificate has been revoked.",
    "signingCredential.expired": "The signer's certificate has expired, or is not valid yet.",
    "claimSignature.outsideValidity": "The signer's certificate has expired, or is not valid yet.",
    "signingCredential.invalid": "The signer's certificate is not fit for C2PA.",
}
_REMOTE = (
    "It is kept at a web address, and reading a file never makes a request. "
    "Save it beside the file, under the file's name plus .c2pa."
)
_SHARED = (
    "The .c2pa file beside it does not match, and may belong to another file of the same name. "
    "Name it after the whole name of the file that it signs, as in essay.txt.c2pa."
)
_NOTES: dict[Match, str] = {
    "resaved": "Line ends or the encoding were changed since; no word was.",
    "within": "The signed words stand whole just before the signature, but other text was added around them.",
}


def of_file(kind: str, data: bytes, sidecar: Sidecar | None) -> Signature:
    """For the kinds whose binding the library checks by itself."""
    embedded = _judged("file", lambda: _read_embedded(kind, data), _library_match)
    if not sidecar or embedded.state not in ("unsigned", "unchecked"):
        return embedded
    return _of_sidecar(sidecar, lambda: _read_store(sidecar.store, kind, data), _library_match)


def of_text_file(data: bytes, text: str | None, sidecar: Sidecar) -> Signature:
    def match(manifest: Manifest) -> Match:
        if _match(manifest.data_hash, [(data, b"", b"")]) == "same":
            return "same"
        forms = ((whole, b"", b"") for (whole,) in earlier_forms(text)) if text is not None else ()
        return "differs" if _match(manifest.data_hash, forms) == "differs" else "resaved"

    return _of_sidecar(sidecar, lambda: _read_store(sidecar.store), match)


def of_text(text: str, carrier: Carrier, sidecar: Sidecar | None) -> Signature:
    """The library cannot find a manifest's place in text and calls every one invalid, so we check the hash."""

    def match(manifest: Manifest) -> Match:
        parts = text[: carrier.start], text[carrier.start : carrier.end], text[carrier.end :]
        whole = _match(manifest.data_hash, earlier_forms(*parts))
        return "within" if whole == "differs" and _ends_with_signed(parts[0], manifest.data_hash) else whole

    if (store := carrier.manifest) is not None:
        return _judged("text", lambda: _read_store(store), match)
    if sidecar:
        return _of_sidecar(sidecar, lambda: _read_store(sidecar.store), match)
    return Signature(state="unchecked", carrier="text", detail=_REMOTE)


def _read_embedded(kind: str, data: bytes) -> Manifest | None:
    if kind not in PACKAGES:
        return manifests.read(kind, data)
    store = packages.store_in(data)
    return None if store is None else _read_store(store, kind, data)


def _read_store(store: bytes, format_name: str = manifests.TEXT, data: bytes = b" ") -> Manifest:
    if not (manifest := store and manifests.read(format_name, data, store)):
        raise manifests.Unreadable
    return manifest


def _library_match(manifest: Manifest) -> Match:
    passed, failed = (any(map(_BINDING.match, codes)) for codes in (manifest.successes, manifest.failures))
    return "same" if passed and not failed else "differs"


def _match(signed: DataHash | None, forms: Iterable[tuple[bytes, ...]]) -> Match:
    """Each form is what stands before the carrier, the carrier, and what follows it.

    The signer may leave out the carrier and nothing else, or visible words could go unsigned.
    """
    if signed is None or signed.algorithm not in _HASHES:
        raise WmlensError("it is bound to the text in a way that is not supported", "Ask for the original.")
    for tries, (before, carrier, after) in enumerate(forms):
        exclusions = [(len(before), len(carrier))] if carrier else []
        if (
            signed.exclusions == exclusions
            and hashlib.new(signed.algorithm, before + after).digest() == signed.digest
        ):
            return "resaved" if tries else "same"
    return "differs"


def _ends_with_signed(before: str, signed: DataHash | None) -> bool:
    """A wrapper follows its text, so the start of its exclusion is that text's length."""
    if not (signed and signed.exclusions and (length := signed.exclusions[0][0])):
        return False
    return hashlib.new(signed.algorithm, utf8(before)[-length:]).digest() == signed.digest


def _of_sidecar(
    sidecar: Sidecar, read: Callable[[], Manifest], match: Callable[[Manifest], Match]
) -> Signature:
    signature = _judged("sidecar", read, match)
    if sidecar.shared and signature.state == "differs":
        return Signature(state="unchecked", carrier="sidecar", detail=_SHARED)
    return signature


def _judged(
    carrier: Where, read: Callable[[], Manifest | None], match: Callable[[Manifest], Match]
) -> Signature:
    """Nothing that is wrong with a signature stops the check of its text."""
    try:
        if (manifest := read()) is None:
            return Signature()
        if not _is_sound(manifest):
            raise manifests.Unreadable
        return _signature(carrier, manifest, match(manifest))
    except manifests.Unreadable:
        return Signature(state="broken", carrier=carrier)
    except manifests.Remote:
        return Signature(state="unchecked", carrier=carrier, detail=_REMOTE)
    except (WmlensError, OSError) as error:
        detail = str(error)
        return Signature(state="unchecked", carrier=carrier, detail=detail[0].upper() + detail[1:])


def _is_sound(manifest: Manifest) -> bool:
    """Whether the manifest is as its signer wrote it, whoever that is and whatever it is attached to."""
    judged_apart = (_BINDING, _CREDENTIAL, _BESIDE_THE_POINT)
    return "claimSignature.validated" in manifest.successes and all(
        any(kind.match(code) for kind in judged_apart) for code in manifest.failures
    )


def _signature(carrier: Where, manifest: Manifest, match: Match) -> Signature:
    trusted = manifest.vouched_by is not None and not any(map(_CREDENTIAL.match, manifest.failures))
    faults = [fault for code, fault in _CREDENTIAL_FAULTS.items() if code in manifest.failures]
    return Signature(
        state="differs" if match in ("within", "differs") else "trusted" if trusted else "unknown",
        carrier=carrier,
        signer=manifest.name if trusted else None,
        vouched_by=manifest.vouched_by if trusted else None,
        claimed_signer=None if trusted else manifest.name,
        declares_model=manifest.declares_model,
        detail=" ".join([*faults[:1], _NOTES.get(match, "")]).strip(),
    )
