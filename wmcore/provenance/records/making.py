"""Saves a report as a signed record."""

import hashlib
import math
from collections.abc import Callable, Iterable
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
from wmcore.provenance.quotes.story import StoryReport
from wmcore.provenance.records.envelope import Envelope
from wmcore.provenance.records.fingerprints import fingerprints
from wmcore.provenance.records.record import (
    PAYLOAD_TYPE,
    Record,
    RecordedCheck,
    RecordedHidden,
    RecordedKey,
    RecordedQuotation,
    RecordedQuote,
    RecordedSource,
    RecordedSpan,
    Signing,
    StoryRecord,
    Subject,
    quote_sha256,
)
from wmcore.provenance.resaving import text_sha256
from wmcore.report import Report
from wmcore.text.documents import Document

if TYPE_CHECKING:
    from wmcore.keys.key import Key


class Recorder:
    """Signs records of checks that were made with `keys`, and that left out the text `ignore`."""

    def __init__(
        self, keys: Iterable["Key"], *, ignore: str = "", signer: identity.Identity | None = None
    ) -> None:
        self.signer = signer or identity.for_records()
        self._fingerprints = fingerprints(keys)
        self._ignored = text_sha256(ignore) if ignore else None

    def record(
        self, report: Report, text: str, file: bytes | None = None, quote: QuoteReport | None = None
    ) -> str:
        """One line of JSON. `text` is what the report's offsets index, and `file` what it was read from."""
        record = Record(
            version=1,
            **vars(self._signing()),
            **vars(_subject(report.source, text_sha256(text), file)),
            **vars(self._check(_coarse(report))),
            quote=_recorded(quote) if quote else None,
        )
        return self._signed(record)

    def record_story(
        self,
        checked: StoryReport,
        story: Document,
        file: bytes | None = None,
        file_of: Callable[[str], bytes | None] = lambda _: None,
    ) -> str:
        """One line of JSON. `file` is what the story was read from, and `file_of` gives a source's by its name."""
        said = quote_wording.describe_story(checked.quotations, bool(checked.unread))
        record = StoryRecord(
            version=2,
            **vars(self._signing()),
            **vars(_subject(story.source, text_sha256(story.prose.source), file)),
            quotations=list(map(_quotation, checked.quotations, checked.source_of)),
            sources=[
                RecordedSource(
                    **vars(_subject(source.name, source.text_sha256, file_of(source.name) or None)),
                    check=self._check(_coarse(source.report)) if source.report else None,
                )
                for source in checked.sources
            ],
            unread=list(dict.fromkeys(_file_name(failure.source) for failure in checked.unread)),
            label=said.label,
            sentences=[said.headline, said.meaning, *said.cautions],
        )
        return self._signed(record)

    def _signed(self, record: Record | StoryRecord) -> str:
        payload = record.model_dump_json().encode()
        return Envelope.signed(PAYLOAD_TYPE, payload, self.signer).model_dump_json() + "\n"

    def _signing(self) -> Signing:
        return Signing(
            detector=f"Watermark Lens {version('wmlens')}",
            time=datetime.now(UTC).replace(microsecond=0),
            certificates=trust.pem_of(*self.signer.chain),
        )

    def _check(self, report: Report) -> RecordedCheck:
        said = wording.describe(report)
        sentences = [said.headline, said.meaning, *said.cautions, said.chance]
        if report.signature.state != "unsigned":
            sentences.append(provenance.signature(report.signature).headline)
        return RecordedCheck(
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
        )


def _subject(source: str, text_digest: str, file: bytes | None) -> Subject:
    file_digest = None if file is None else hashlib.sha256(file).hexdigest()
    return Subject(source=_file_name(source), text_sha256=text_digest, file_sha256=file_digest)


def _file_name(source: str) -> str:
    return PureWindowsPath(source).name  # This kind of path splits at either slash.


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


def _quotation(result: QuoteReport, source: int | None) -> RecordedQuotation:
    place = result.location.place.model_copy(update={"sender": ""}) if result.location else None
    return RecordedQuotation(
        **vars(_recorded(result)),
        pieces=[(piece.start, piece.end) for piece in result.pieces],
        source=source,
        place=quote_wording.place_name(place) if place else "",
        signature=result.signature.state,
    )


def _without_folder(sentences: list[str]) -> list[str]:
    """A damaged file is named by its path, which holds the user's login. A record is for handing on."""
    return [sentence.replace(str(data_dir()), "…") for sentence in sentences]


def _coarse(report: Report) -> Report:
    """With the text in hand, an exact score would single out a small key as surely as a hash of it would."""
    ceiling = math.log10(report.false_alarm)

    def rounded(log10_p: float) -> dict[str, float]:
        return {"log10_p": min(float(math.ceil(log10_p)), ceiling) if report.verdict == "found" else 0.0}

    spans = [span.model_copy(update=rounded(span.log10_p)) for span in report.spans]
    return report.model_copy(update={**rounded(report.log10_p), "spans": spans})
