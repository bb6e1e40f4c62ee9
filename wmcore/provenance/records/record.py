"""What a record states. Users keep these for years: within a version, only add fields that have a default."""

import hashlib
from typing import Literal, Self

from pydantic import AwareDatetime, BaseModel, model_validator

VERSION = 2
"""The latest. A record of one text is still written as version 1, which every release reads."""
PAYLOAD_TYPE = "application/vnd.wmlens.record+json"


def quote_sha256(quote: str) -> str:
    return hashlib.sha256(" ".join(quote.split()).encode(errors="replace")).hexdigest()


class RecordedKey(BaseModel, frozen=True):
    name: str
    fingerprint: str
    """Equal in one signer's records if the key is, and of no use to anyone else."""
    published: bool
    tokens_scored: int


class RecordedSpan(BaseModel, frozen=True):
    start: int
    end: int
    key: str
    log10_p: float
    thin: bool
    quoted: bool


class RecordedHidden(BaseModel, frozen=True):
    start: int
    end: int
    kind: str


class RecordedQuote(BaseModel, frozen=True):
    sha256: str
    """Of the quote in UTF-8, with each run of white space as one space and none at its ends."""
    verdict: str
    start: int | None
    end: int | None
    marked: str
    sentences: list[str]


class Subject(BaseModel, frozen=True):
    """A text that a record is about."""

    source: str
    """The file's name, without its folder."""
    text_sha256: str
    """Of the text in UTF-8; for a binary file, of the extracted text."""
    file_sha256: str | None


class RecordedCheck(BaseModel, frozen=True):
    """The check of one text for marks."""

    ignored_sha256: str | None
    """Of the text that the check was told to count for nothing."""
    words: int
    verdict: str
    log10_p: float
    """An upper bound: rounded up to a whole number, and 0 unless a mark was found."""
    false_alarm: float
    keys: list[RecordedKey]
    spans: list[RecordedSpan]
    hidden: list[RecordedHidden]
    not_checked: list[str]
    not_checked_kinds: list[str] = []
    """The kind of each entry of `not_checked`."""
    signature: str
    """The state of the text's own C2PA signature."""
    label: str
    sentences: list[str]
    """What the detector said at the time."""


class Signing(BaseModel, frozen=True):
    detector: str
    time: AwareDatetime
    """By the signer's own clock."""
    certificates: str
    """The signer's chain, as PEM."""


class Record(Signing, RecordedCheck, Subject, frozen=True):
    version: Literal[1]
    quote: RecordedQuote | None = None
    """If a quote was checked against this text."""

    @property
    def subjects(self) -> list[Subject]:
        return [self]

    @property
    def quotes(self) -> list[RecordedQuote]:
        return [self.quote] if self.quote else []


class RecordedSource(Subject, frozen=True):
    check: RecordedCheck | None
    """None if it was not checked for marks, as a source that holds no quotation never is."""


class RecordedQuotation(RecordedQuote, frozen=True):
    pieces: list[tuple[int, int]]
    """Where it stands in the story."""
    source: int | None
    """An index into the record's `sources`, where `start` and `end` apply."""
    place: str
    """It names no sender."""
    signature: str
    """The state of that source's C2PA signature."""


class StoryRecord(Signing, Subject, frozen=True):
    """Its subject is the story."""

    version: Literal[2]
    quotations: list[RecordedQuotation]
    sources: list[RecordedSource]
    """Every document that was searched, since "absent" rests on them all."""
    unread: list[str]
    """The names of what could not be read in full."""
    label: str
    sentences: list[str]

    @model_validator(mode="after")
    def _names_its_own_sources(self) -> Self:
        if not all(each.source is None or 0 <= each.source < len(self.sources) for each in self.quotations):
            raise ValueError("a quotation names a source that is not listed")
        return self

    @property
    def subjects(self) -> list[Subject]:
        return [self, *self.sources]

    @property
    def quotes(self) -> list[RecordedQuote]:
        return list(self.quotations)


class Verification(BaseModel, frozen=True):
    state: Literal["trusted", "unknown", "altered"]
    record: Record | StoryRecord | None = None
    """`None` if it was altered."""
    signer: str | None = None
    """Set only if the user trusts the certificate."""
    vouched_by: str | None = None
    claimed_signer: str | None = None
    signer_fingerprint: str | None = None
    text: Literal["same", "resaved", "differs", "not_given"] = "not_given"
    """`resaved`: the same but for line ends or the encoding."""
    same_sources: list[int] = []
    """For a story's record: the indexes of its sources that were among the files given."""
    same_story: bool = False
    quote: Literal["same", "differs", "not_given"] = "not_given"
    same_keys: dict[str, str] = {}
    """On the signer's machine: for keys of the record, the names of the keys at hand that are the same."""

    @property
    def holds(self) -> bool:
        return self.state != "altered" and "differs" not in (self.text, self.quote)
