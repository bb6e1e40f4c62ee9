"""Whether a text or a file is signed. An unsigned one loads no library."""

from dataclasses import replace
from itertools import islice

from wmcore.provenance.signatures import carriers
from wmcore.report import Signature
from wmcore.text.files.sidecars import Sidecar
from wmcore.text.files.signed import MARKERS, SignedFile
from wmcore.text.prose import Prose


def signature_of(prose: Prose) -> Signature:
    """That of the file that the prose was read from, or else of a manifest in the text itself."""
    return validated(prose).signature or _in_text(prose.source, None) or Signature()


def validated(prose: Prose) -> Prose:
    """With its file's signature in the place of the file's bytes."""
    if not prose.signed_file:
        return prose
    return replace(prose, signed_file=None, signature=_of_file(prose.signed_file, prose.source))


def _of_file(file: SignedFile, text: str) -> Signature | None:
    """What the file itself carries counts before a sidecar, which anyone can add."""
    from wmcore.provenance.signatures import validation

    if file.kind in MARKERS or not file.sidecar:
        return validation.of_file(file.kind, file.data, file.sidecar)
    plain = None if file.kind == "rtf" else text
    return _in_text(text, file.sidecar) or validation.of_text_file(file.data, plain, file.sidecar)


def _in_text(text: str, sidecar: Sidecar | None) -> Signature | None:
    if not (found := list(islice(carriers.carriers(text), 2))):
        return None
    if len(found) > 1:
        detail = "It holds several signatures, as when signed texts are joined. Check each text alone."
        return Signature(state="unchecked", carrier="text", detail=detail)
    from wmcore.provenance.signatures import validation

    return validation.of_text(text, found[0], sidecar)
