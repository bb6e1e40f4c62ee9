"""A class's results taken together."""

from pydantic import Field

from wmcore.report import Failure
from wmcore.text.limits import MAX_ZIP_ENTRIES
from wmserver.classroom.printable import Origin
from wmserver.classroom.submission import Submission
from wmserver.service.messages import Message, Request, Settings


class ClassRequest(Request):
    results: list[Submission | Failure] = Field(max_length=4 * MAX_ZIP_ENTRIES)
    """As the checks returned them: the daemon keeps none."""


class RepeatsRequest(ClassRequest):
    batches: list[int]
    """For each result, a number that is the same for those that were added together, and grows with time."""


class Repeats(Message):
    later: dict[int, int]
    """The index of each result that was brought again, with the index of the later one."""


class SettleRequest(ClassRequest):
    settings: Settings
    """Those of the checks."""


class Settled(Message):
    replaced: dict[int, Submission]
    """The new results, by the indexes of the old."""


class Prompt(Message):
    text: str


class ExportRequest(ClassRequest):
    current: Settings | None = None
    """The settings that the user sees now. With them, results that are out of date are refused."""


class ReportRequest(ExportRequest):
    only: int | None = Field(None, ge=0)
    """The index of the one result to print. The others still count towards shared passages."""
    ignored: bool = False
    """Say that the checks were given text to ignore, even of a report that does not say so itself."""
    origin: Origin | None = None
    """Where the text was taken from, if it is not a whole file."""
