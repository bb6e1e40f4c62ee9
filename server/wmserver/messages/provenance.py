"""Quotes and signed records."""

from wmcore.provenance.quotes.report import QuoteReport
from wmcore.provenance.quotes.wording import QuoteWording
from wmcore.report import Failure
from wmserver.messages.checks import CheckRequest, Files
from wmserver.service.messages import Settings, Text


class QuoteRequest(CheckRequest):
    """`text` is the source."""

    quote: Text


class QuoteSettings(Settings):
    quote: Text


class QuoteUpload(QuoteSettings, Files):
    pass


class WordedQuote(QuoteReport, frozen=True):
    wording: QuoteWording
    unread: list[Failure]
    """Parts of the source that could not be read, and so might hold the quote."""


class RecordSettings(Settings):
    source: Text = ""
    """Which document, as its report names it, if the file holds several."""
    quote: Text = ""
    """A quote to find in the document, whose result is recorded too."""
    shown: str = ""
    """The `basis.result` of the report that the user sees. If the new check differs, nothing is signed."""


class RecordRequest(RecordSettings, CheckRequest):
    pass


class RecordUpload(RecordSettings, Files):
    pass
