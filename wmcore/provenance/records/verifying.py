"""Checks a record's signature, and that a text is the one that it is about."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from cryptography.exceptions import UnsupportedAlgorithm

from wmcore.errors import WmlensError
from wmcore.provenance import trust
from wmcore.provenance.records import fingerprints
from wmcore.provenance.records.envelope import Envelope
from wmcore.provenance.records.record import (
    PAYLOAD_TYPE,
    VERSION,
    Record,
    StoryRecord,
    Subject,
    Verification,
    quote_sha256,
)
from wmcore.provenance.resaving import earlier_forms

if TYPE_CHECKING:
    from wmcore.keys.key import Key

Likeness = Literal["same", "resaved"]
_CLOSEST_FIRST = ("same", "resaved", "differs")


def verify(
    content: str | bytes,
    texts: Sequence[str] = (),
    file: bytes | None = None,
    keys: Iterable["Key"] = (),
    quote: str | None = None,
) -> list[Verification]:
    """One result for each record in `content`. `texts` are the documents of `file`; either may be left out."""
    return verify_files(content, [(texts, file)] if texts or file is not None else [], keys, quote)


def verify_files(
    content: str | bytes,
    files: Iterable[tuple[Sequence[str], bytes | None]],
    keys: Iterable["Key"] = (),
    quote: str | None = None,
) -> list[Verification]:
    """Each of `files` is its documents' texts and its bytes. For a story, each must be the story or a source."""
    given = [
        _Given(_digests(texts), hashlib.sha256(data).hexdigest() if data else None) for texts, data in files
    ]
    at_hand = fingerprints.fingerprints(keys) if fingerprints.has_secret() else {}
    names = {fingerprint: name for name, fingerprint in at_hand.items()}

    def compared(result: Verification) -> Verification:
        if (record := result.record) is None:
            return result
        likeness = [[file.likeness(subject) for subject in record.subjects] for file in given]
        # Each file counts for the subject that it is most like, and the least alike file decides.
        best = [min(row, key=_CLOSEST_FIRST.index) for row in likeness]
        decide = max if isinstance(record, StoryRecord) else min
        matched = [any(each != "differs" for each in column) for column in zip(*likeness, strict=True)]
        checks = [each.check for each in record.sources] if isinstance(record, StoryRecord) else [record]
        used = [key for check in checks if check for key in check.keys]
        quoted = quote is not None and any(each.sha256 == quote_sha256(quote) for each in record.quotes)
        return result.model_copy(
            update={
                "text": decide(best, key=_CLOSEST_FIRST.index, default="not_given"),
                "quote": "not_given" if quote is None else "same" if quoted else "differs",
                "same_keys": {key.name: names[key.fingerprint] for key in used if key.fingerprint in names},
                "same_story": isinstance(record, StoryRecord) and any(matched[:1]),
                "same_sources": [index for index, same in enumerate(matched[1:]) if same],
            }
        )

    return [compared(_opened(envelope)) for envelope in _envelopes(content)]


class _Given(NamedTuple):
    texts: dict[str, Likeness]
    """By their digests."""
    file_sha256: str | None

    def likeness(self, subject: Subject) -> str:
        # Another release may extract a file's text a little differently.
        if self.file_sha256 and self.file_sha256 == subject.file_sha256:
            return "same"
        return self.texts.get(subject.text_sha256, "differs")


def _digests(texts: Sequence[str]) -> dict[str, Likeness]:
    digests: dict[str, Likeness] = {}
    for text in texts:
        exact, *others = (hashlib.sha256(form).hexdigest() for (form,) in earlier_forms(text))
        for other in others:
            digests.setdefault(other, "resaved")
        digests[exact] = "same"
    return digests


def _envelopes(content: str | bytes) -> list[Envelope]:
    try:
        text = content if isinstance(content, str) else content.decode(json.detect_encoding(content))
        envelopes = [Envelope.model_validate(value) for value in _json_values(text)]
    except (ValueError, RecursionError):
        envelopes = []
    if not envelopes or any(envelope.payloadType != PAYLOAD_TYPE for envelope in envelopes):
        raise WmlensError(
            "this is not a record, or it is damaged", "Give the file that `wmlens check --record` wrote."
        )
    return envelopes


def _json_values(text: str) -> Iterator[Any]:
    """One a line as they are written, or indented as an editor may save them."""
    decoder, at = json.JSONDecoder(), 0
    while (at := text.find("{", at)) >= 0:
        value, at = decoder.raw_decode(text, at)
        yield value


def _opened(envelope: Envelope) -> Verification:
    try:
        fields = json.loads(envelope.payload)
        chain = trust.certificates_in(fields["certificates"].encode(), "the record")
        intact = envelope.is_signed_by(chain[0])
    except (
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        RecursionError,
        UnsupportedAlgorithm,
        WmlensError,
    ):
        intact = False
    if not intact:
        return Verification(state="altered")
    record, name = _record(fields), trust.name_of(chain[0])
    # Not at the record's own time, which the holder of an expired certificate could set as they please.
    voucher = trust.voucher(chain)
    return Verification(
        state="trusted" if voucher else "unknown",
        record=record,
        signer=name if voucher else None,
        vouched_by=trust.name_of(voucher) if voucher else None,
        claimed_signer=None if voucher else name,
        signer_fingerprint=trust.fingerprint_of(chain[0]),
    )


def _record(fields: dict[str, Any]) -> Record | StoryRecord:
    if isinstance(version := fields.get("version"), int) and version > VERSION:
        raise WmlensError(f"the record is of a later format, version {version}", "Update Watermark Lens.")
    try:
        return (StoryRecord if version == 2 else Record).model_validate(fields)
    except ValueError:
        raise WmlensError(
            "the record is signed, but is not in the format", "Ask its signer for a new one."
        ) from None
