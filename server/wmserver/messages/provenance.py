"""Quotes, stories and signed records."""

from pydantic import Field

from wmcore.provenance.quotes.report import QuoteReport
from wmcore.provenance.quotes.wording import QuoteWording
from wmcore.provenance.wording import Statement
from wmcore.report import Failure
from wmcore.text.markup import Kind
from wmserver.messages.checks import MAX_BATCH, CheckRequest, Files
from wmserver.service.messages import Message, Request, Settings, Text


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


class StorySettings(Settings):
    kind: Kind = "text"
    """Of the story's text."""
    story_name: Text = ""
    marks: bool = True
    """Also check for watermarks the sources that hold a quotation, which takes longer."""
    shown: str = ""
    """For a record: the `result` that the user sees. If the new check differs, nothing is signed."""


class SourceText(Request):
    name: Text = ""
    text: Text
    kind: Kind = "text"


class StoryRequest(StorySettings):
    story: Text
    sources: list[SourceText] = Field(min_length=1, max_length=MAX_BATCH)


class StoryFileSettings(StorySettings):
    story: Text | None = None
    story_file: Text | None = None
    """In the place of `story`: the name of the file that is the story. The other files are the sources."""


class StoryUpload(StoryFileSettings, Files):
    pass


class WordedStory(Message):
    story: str
    """Its name."""
    text: str
    """What the quotations' `pieces` index: the story as it was sent, or the text of its file."""
    quotations: list[WordedQuote]
    sources: list[str]
    """The name of every document that was searched."""
    unread: list[Failure]
    """What could not be read, and so might hold a quotation."""
    result: str
    """Changes whenever the story, a source or a source's marks do."""
    wording: Statement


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
