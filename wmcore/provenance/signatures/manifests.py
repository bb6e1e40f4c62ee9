"""The only module that calls c2pa-python. No call from here can make a network request."""

import base64
import json
from dataclasses import dataclass
from importlib.metadata import version
from io import BytesIO
from types import ModuleType
from typing import Any

from wmcore.errors import WmlensError
from wmcore.provenance import trust
from wmcore.provenance.identity import Identity

TEXT = "text/plain"

# By default the library fetches any address that a file names. It also accepts a misspelt setting in
# silence, so only the test with a listening server shows that these work.
_OFFLINE = {
    "verify": {"remote_manifest_fetch": False, "ocsp_fetch": False},
    "core": {"allowed_network_hosts": [], "decode_identity_assertions": False},
    "builder": {
        "thumbnail": {"enabled": False},
        "created_assertion_labels": ["c2pa.actions", "c2pa.ingredient"],
    },
}
_BY_MODEL = "http://cv.iptc.org/newscodes/digitalsourcetype/trainedAlgorithmicMedia"
_DATA_HASH = "c2pa.hash.data"


class Remote(Exception):
    """The file names an address for its manifest."""


class Unreadable(Exception):
    """The library could not parse the manifest."""


@dataclass(frozen=True)
class DataHash:
    algorithm: str
    digest: bytes
    exclusions: list[tuple[int, int]]
    """The start and length, in bytes, of what is left unsigned."""


@dataclass(frozen=True)
class Manifest:
    """The active manifest of a store, as the library judged it."""

    successes: set[str]
    failures: set[str]
    """Status codes of the C2PA specification."""
    name: str
    vouched_by: str | None
    """`None` unless the certificate is trusted."""
    declares_model: bool
    data_hash: DataHash | None


def _library() -> ModuleType:
    try:
        import c2pa
    except ImportError:
        raise WmlensError(
            "C2PA support is not installed",
            "Install Watermark Lens again with the `c2pa` extra, as its README shows.",
        ) from None
    library: ModuleType = c2pa
    return library


def read(format_name: str, data: bytes, store: bytes | None = None) -> Manifest | None:
    """`store` is the manifest store, if it is not inside `data`."""
    c2pa = _library()
    anchors = trust.anchors()
    settings = _OFFLINE | {"trust": {"anchors": list(map(_trust_entry, anchors))}}
    try:
        with (
            c2pa.Context.from_dict(settings) as context,
            c2pa.Reader(format_name, BytesIO(data), store, context=context) as reader,
        ):
            details = json.loads(reader.detailed_json())
        return _manifest(details, {trust.fingerprint_of(each): trust.name_of(each) for each in anchors})
    except c2pa.C2paError.ManifestNotFound:
        return None
    except c2pa.C2paError as error:
        raise (Remote if str(error).startswith("Remote") else Unreadable) from error
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise Unreadable from error  # The assertions are the signer's own data, of any shape.


def _trust_entry(anchor: trust.Certificate) -> dict[str, str]:
    field = "trust_anchors" if trust.is_authority(anchor) else "allowed_list"
    entry = {"trust_kind": "manifest", "trust_uri": trust.fingerprint_of(anchor), "trust_anchors": ""}
    return entry | {field: trust.pem_of(anchor)}


def _manifest(details: dict[str, Any], anchor_names: dict[str, str]) -> Manifest:
    active, results = details["manifests"][details["active_manifest"]], details["validation_results"]
    passed, failed = results["activeManifest"]["success"], results["activeManifest"]["failure"]
    successes = {status["code"] for status in passed}
    # Only an assertion that the signed claim names by its hash is the signer's word.
    signed = {
        each["url"].rpartition("/")[2] for each in passed if each["code"] == "assertion.hashedURI.match"
    }
    assertions = {label: data for label, data in active["assertion_store"].items() if label in signed}
    signer = active.get("signature", {})
    name = trust.full_name(signer.get("issuer"), signer.get("common_name"))
    trusted = "signingCredential.trusted" in successes
    return Manifest(
        successes=successes,
        failures={status["code"] for status in failed},
        name=name,
        vouched_by=anchor_names.get(results.get("trustListUri"), name) if trusted else None,
        declares_model=_declares_model(assertions),
        data_hash=_data_hash(assertions[_DATA_HASH], active["claim"]) if _DATA_HASH in assertions else None,
    )


def _declares_model(assertions: dict[str, Any]) -> bool:
    lists = [data["actions"] for label, data in assertions.items() if label.startswith("c2pa.actions")]
    types = [action.get("digitalSourceType", "") for actions in lists for action in actions]
    return any(name.lower().endswith("trainedalgorithmicmedia") for name in types)


def _data_hash(assertion: dict[str, Any], claim: dict[str, Any]) -> DataHash:
    digest = assertion["hash"]
    return DataHash(
        algorithm=assertion.get("alg") or claim["alg"],
        digest=base64.b64decode(digest) if isinstance(digest, str) else bytes(digest),
        exclusions=[(each["start"], each["length"]) for each in assertion.get("exclusions") or []],
    )


def sign(
    format_name: str,
    data: bytes,
    identity: Identity,
    *,
    by_model: bool,
    embed: bool,
    data_hash: DataHash | None = None,
) -> bytes:
    """The signed file if `embed`, and else the manifest store. `data_hash` replaces the library's own."""
    c2pa = _library()
    definition = {
        "claim_generator_info": [{"name": "Watermark Lens", "version": version("wmlens")}],
        "assertions": [_hash_assertion(data_hash)] if data_hash else [],
    }
    chain, signed = trust.pem_of(*identity.chain).encode(), BytesIO()
    try:
        with (
            c2pa.Context.from_dict(_OFFLINE) as context,
            c2pa.Signer.from_info(
                c2pa.C2paSignerInfo(identity.algorithm, chain, identity.key_pem(), None)
            ) as signer,
            c2pa.Builder(definition, context=context) as builder,
        ):
            if by_model:
                builder.add_action({"action": "c2pa.created", "digitalSourceType": _BY_MODEL})
            else:  # "Opened" claims nothing about how the words came to be.
                builder.set_intent(c2pa.C2paBuilderIntent.EDIT)
            if not embed:
                builder.set_no_embed()
            store: bytes = builder.sign(signer, format_name, BytesIO(data), signed)
    except c2pa.C2paError as error:
        cure = "Check that the file opens, and that the certificate is valid and meant for signing documents."
        raise WmlensError(f"it could not be signed ({error})", cure) from None
    return signed.getvalue() if embed else store


def _hash_assertion(data_hash: DataHash) -> dict[str, Any]:
    exclusions = [{"start": start, "length": length} for start, length in data_hash.exclusions]
    fields = {"alg": data_hash.algorithm, "hash": list(data_hash.digest), "exclusions": exclusions, "pad": []}
    return {"label": _DATA_HASH, "data": fields}
