"""The JSON that the daemon takes and gives. The OpenAPI description is generated from these models."""

from typing import Annotated, Any, Literal

from pydantic import Field

from wmcore.provenance.quotes.report import QuoteReport
from wmcore.provenance.quotes.wording import QuoteWording
from wmcore.report import Failure, NotChecked
from wmcore.text.limits import MAX_ZIP_ENTRIES
from wmcore.text.markup import Kind
from wmcore.wording import Vendor
from wmserver.classroom.submission import Submission
from wmserver.service.messages import Message, Request, Settings, Text
from wmserver.service.worded import WordedReport

MAX_BATCH = 10_000


class TextSettings(Settings):
    kind: Kind = "text"
    source: Text = ""
    """A name for the text, which the report repeats."""


class CheckRequest(TextSettings):
    text: Text


class BatchRequest(TextSettings):
    texts: list[Text] = Field(max_length=MAX_BATCH)
    """Each is a document of its own, with the whole of `false_alarm` to itself."""


class BatchReply(Message):
    reports: list[WordedReport | Failure]


class FileSettings(Settings):
    from_folder: bool = False
    """The names are paths from a chosen folder down. Skip what systems and editors leave lying in it."""


class _Files(Request):
    name: str = ""
    """The name or path of the file that follows, in place of its `filename`."""
    file: list[bytes]
    """Documents or ZIPs of them, and any `.c2pa` files that lay beside them."""


class Upload(FileSettings, _Files):
    pass


class QuoteRequest(CheckRequest):
    """`text` is the source."""

    quote: Text


class QuoteSettings(Settings):
    quote: Text


class QuoteUpload(QuoteSettings, _Files):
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


class RecordRequest(RecordSettings, CheckRequest):
    pass


class RecordUpload(RecordSettings, _Files):
    pass


class Progress(Message):
    event: Literal["progress"] = "progress"
    source: str
    """The document that is being read or checked."""
    fraction: float
    """How much of it is done."""


class Checked(Message):
    event: Literal["result"] = "result"
    result: Submission | Failure
    student: str
    """Guessed from this file's name alone; `/v1/class` does better with all of them."""


class Finished(Message):
    """The last line. A stream without it was cut short."""

    event: Literal["finished"] = "finished"


FileEvent = Annotated[Progress | Checked | Finished, Field(discriminator="event")]


class ClassRequest(Request):
    results: list[Submission | Failure] = Field(max_length=4 * MAX_ZIP_ENTRIES)
    """As the checks returned them: the daemon keeps none."""


class ReportRequest(ClassRequest):
    only: int | None = Field(None, ge=0)
    """The index of the one result to print. The others still count towards shared passages."""
    ignored: bool = False
    """Whether the checks were given text to ignore, which the report then says."""


class KeySummary(Message):
    name: str
    format: str
    tokenizer: str
    published: bool


class RemoteSummary(Message):
    name: str
    kind: str
    url: str


class KeyList(Message):
    own: list[KeySummary]
    catalogue: list[KeySummary]
    """The published keys that are in use."""
    models: list[str]
    """The families of models that those cover."""
    unusable: list[NotChecked]
    """Stored keys that cannot be used."""
    unavailable: list[NotChecked]
    """Published keys that cannot be used, or not yet."""
    remotes: list[RemoteSummary]
    """Where an explicit check also sends its text."""
    vendors: list[Vendor]
    """Models whose makers keep their keys secret."""
    downloading: bool


class KeyRequest(Request):
    content: Text = Field(repr=False, max_length=1_000_000)
    """A key file, or an engine's own configuration: JSON, YAML or the server's command line."""
    name: Text = ""
    tokenizer: Text = ""
    """The model's name on the Hugging Face Hub, or an absolute path. Like `name`, it overrides the content's."""
    format: Text = ""
    """The engine, where several take this configuration: one of a refusal's `choices`."""
    replace: bool = False


class IdentifyRequest(KeyRequest):
    content: Text = Field("", repr=False, max_length=1_000_000)
    """As for adding a key. If it is empty, `name` names a stored key."""
    sample: Text
    """Text that is known to carry the key's mark."""
    save: bool = False
    """Store the completed key, if the sample shows its mark."""


class Identified(Message):
    key: KeySummary | None
    """None if the sample shows no mark under any guess."""
    log10_p: float
    guesses: int
    changed: dict[str, Any]
    """The settings that the key left out or had wrong. None of them is secret."""
    undecided: dict[str, list[Any]]
    """Other values that fit the sample about as well."""


class Health(Message):
    version: str
    pid: int
    uptime_seconds: float
    busy: int
    """The number of texts and files that are being checked or read."""
    downloading: bool
    """Whether tokenizers for the catalogue are being fetched."""


class Hello(Message):
    proof: str
    """Hex HMAC-SHA256 of `PORT:CHALLENGE`, keyed with the token."""
    version: str
    outdated: bool
    """Whether the package was replaced since the daemon started."""
    shared: bool
    """Whether it serves members. No client replaces such a daemon."""


class Membership(Message):
    name: str


class TicketRequest(Request):
    check: CheckRequest | None = None
    """A text whose report the page opens on."""


class Ticket(Message):
    url: str


class SessionRequest(Request):
    ticket: str


class Session(Message):
    token: str
    check: CheckRequest | None


class Done(Message):
    pass
