"""The result of checking a quote. Offsets are code points, end exclusive."""

from typing import Literal

from pydantic import BaseModel, computed_field

from wmcore.report import Hidden, Report, Signature

ChangeKind = Literal["replaced", "added", "dropped", "punctuation", "ellipsis", "brackets"]
Marked = Literal["inside", "partly", "thin", "outside", "not_found", "too_short", "incomplete", "unchecked"]
DECLARED = ("ellipsis", "brackets")
"""The changes that a quote owns up to."""


class Change(BaseModel, frozen=True):
    kind: ChangeKind
    quoted: str
    """What the quote has here."""
    original: str
    """What the source has here. A long stretch is cut short in the middle."""
    words: int
    """How many of the source's words that is."""
    quote_start: int
    quote_end: int
    start: int
    end: int
    """In the source."""
    negation: bool = False
    """A "not" or the like comes or goes here."""
    moved: bool = False
    """The quote's words here stand somewhere else in the source."""
    alters: bool
    """Whether this keeps the quote from being exact: it is undeclared, or declared but turns a few words round."""


class Place(BaseModel, frozen=True):
    """Where a reader finds the quote's start."""

    line: int
    """In the source's text, counted from 1."""
    page: int | None = None
    time: str = ""
    """A subtitle's start, or the date of a message."""
    sender: str = ""
    """Of a message, or the speaker that a subtitle names."""
    part: str = ""
    """Such as a slide or a chapter."""


class Piece(BaseModel, frozen=True):
    start: int
    end: int


class Location(BaseModel, frozen=True):
    start: int
    end: int
    """In the source."""
    before: str
    text: str
    after: str
    """The source's words, without markup, and those on either side."""
    changes: list[Change]
    occurrences: int
    """How many places in the source fit as well as this one."""
    place: Place

    def is_beside(self, change: Change) -> bool:
        """Whether the change is a negation just before or after the quote, which leaves it out."""
        return not change.alters and change.negation and (change.start < self.start or change.end > self.end)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def cut_negation(self) -> bool:
        """The quote leaves out a negation that stands beside it. `changes` has the words."""
        return any(map(self.is_beside, self.changes))


class QuoteReport(BaseModel, frozen=True):
    quote: str
    source: str = ""
    verdict: Literal["exact", "altered", "absent"]
    location: Location | None
    marked: Marked
    """Where the quote lies, if the source has a mark; `thin`: within a mark that no single passage bears out.

    Otherwise the source's verdict, or `unchecked`. An absent quote is `outside` any mark. It is
    `incomplete`, never `outside`, while something that could have shown a mark there was not checked.
    """
    marked_keys: list[str] = []
    signature: Signature
    """The source's."""
    hidden: list[Hidden] = []
    """In the quote, and with offsets into it."""
    source_read_in_part: bool = False
    sources_searched: int = 1
    """If there were several and the quote is absent, `source` is empty."""
    pieces: list[Piece] = []
    """Where a story has the quote, inside its quotation marks. "She said" splits it into two."""
    report: Report | None = None
    """The check of the whole source."""
