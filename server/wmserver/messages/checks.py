"""Checking texts and files."""

from typing import Annotated, Literal

from pydantic import Field

from wmcore.report import Failure
from wmcore.text.markup import Kind
from wmcore.text.styles import Style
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
    styles: tuple[Style, ...] = ()
    """The headings, lists and emphasis of a plain text that was taken from a file: start, end, kind, level, label."""
    breaks_guessed: bool = False
    """That file marks paragraphs by layout, so the number of line ends between them is a guess."""


class BatchRequest(TextSettings):
    texts: list[Text] = Field(max_length=MAX_BATCH)
    """Each is a document of its own, with the whole of `false_alarm` to itself."""


class BatchReply(Message):
    reports: list[WordedReport | Failure]


class FileSettings(Settings):
    from_folder: bool = False
    """The names are paths from a chosen folder down. Skip what systems and editors leave lying in it."""
    text_field: str | None = None
    """In a table, the column that holds each row's text."""
    id_field: str | None = None
    """In a table, the column to repeat as each report's `id`."""
    only: list[str] = Field(default_factory=list)
    """Check just the documents with these `source` names. Repeat the field for each."""
    skip: list[str] = Field(default_factory=list)
    """Leave out the documents with these `source` names. Repeat the field for each."""


class Files(Request):
    name: str = ""
    """The name or path of the file that follows, in place of its `filename`."""
    file: list[bytes]
    """Documents or ZIPs of them, and any `.c2pa` files that lay beside them."""


class Upload(FileSettings, Files):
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
