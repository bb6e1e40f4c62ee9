"""Saves a report as a signed record."""

import hashlib
import math
from collections.abc import Iterable
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import PureWindowsPath
from typing import TYPE_CHECKING

from wmcore import wording
from wmcore.home import data_dir
from wmcore.provenance import identity, trust
from wmcore.provenance import wording as provenance
from wmcore.provenance.quotes import wording as quote_wording
from wmcore.provenance.quotes.report import QuoteReport
from wmcore.provenance.records.envelope import Envelope
from wmcore.provenance.records.fingerprints import fingerprints
from wmcore.provenance.records.record import (
    PAYLOAD_TYPE,
    Record,
    RecordedHidden,
    RecordedKey,
    RecordedQuote,
    RecordedSpan,
    quote_sha256,
)
from wmcore.provenance.resaving import utf8
from wmcore.report import Report

if TYPE_CHECKING:
    from wmcore.keys.key import Key


class Recorder:
    """Signs records of checks that were made with `keys`, and that left out the text `ignore`."""

    def __init__(
        self, keys: Iterable["Key"], *, ignore: str = "", signer: identity.Identity | None = None
    ) -> None:
        self.signer = signer or identity.for_records()
        self._fingerprints = fingerprints(keys)
        self._ignored = _sha256(utf8(ignore)) if ignore else None

    def record(
        self, report: Report, text: str, file: bytes | None = None, quote: QuoteReport | None = None
    ) -> str:
        """One line of JSON. `text` is what the report's offsets index, and `file` what it was read from."""
        payload = self._statement(_coarse(report), text, file, quote).model_dump_json().encode()
        return Envelope.signed(PAYLOAD_TYPE, payload, self.signer).model_dump_json() + "\n"

    def _statement(self, report: Report, text: str, file: bytes | None, quote: QuoteReport | None) -> Record:
        said = wording.describe(report)
        sentences = [said.headline, said.meaning, *said.cautions, said.chance]
        if report.signature.state != "unsigned":
            sentences.append(provenance.signature(report.signature).headline)
        return Record(
            version=1,
            detector=f"Watermark Lens {version('wmlens')}",
            time=datetime.now(UTC).replace(microsecond=0),
            source=PureWindowsPath(report.source).name,  # This kind of path splits at either slash.
            text_sha256=_sha256(utf8(text)),
            file_sha256=None if file is None else _sha256(file),
            ignored_sha256=self._ignored,
            words=report.words,
            verdict=report.verdict,
            log10_p=report.log10_p,
            false_alarm=report.false_alarm,
            keys=[
                RecordedKey(**vars(key), fingerprint=self._fingerprints.get(key.name, ""))
                for key in sorted(report.keys, key=lambda key: key.name)
            ],
            spans=[RecordedSpan(**vars(span)) for span in report.spans],
            hidden=[RecordedHidden(**vars(entry)) for entry in report.hidden],
            not_checked=[note.name for note in report.not_checked],
            not_checked_kinds=[note.kind for note in report.not_checked],
            signature=report.signature.state,
            label=provenance.summary(report),
            sentences=_without_folder(sentences),
            quote=_recorded(quote) if quote else None,
            certificates=trust.pem_of(*self.signer.chain),
        )


def _recorded(result: QuoteReport) -> RecordedQuote:
    said = quote_wording.describe(result)
    return RecordedQuote(
        sha256=quote_sha256(result.quote),
        verdict=result.verdict,
        start=result.location.start if result.location else None,
        end=result.location.end if result.location else None,
        marked=result.marked,
        sentences=_without_folder([said.quote.headline, *said.quote.cautions, said.mark.headline]),
    )


def _without_folder(sentences: list[str]) -> list[str]:
    """A damaged file is named by its path, which holds the user's login. A record is for handing on."""
    return [sentence.replace(str(data_dir()), "…") for sentence in sentences]


def _sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _coarse(report: Report) -> Report:
    """With the text in hand, an exact score would single out a small key as surely as a hash of it would."""
    ceiling = math.log10(report.false_alarm)

    def rounded(log10_p: float) -> dict[str, float]:
        return {"log10_p": min(float(math.ceil(log10_p)), ceiling) if report.verdict == "found" else 0.0}

    spans = [span.model_copy(update=rounded(span.log10_p)) for span in report.spans]
    return report.model_copy(update={**rounded(report.log10_p), "spans": spans})
