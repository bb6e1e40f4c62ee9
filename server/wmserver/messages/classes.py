"""A class's results taken together."""

from pydantic import Field

from wmcore.report import Failure
from wmcore.text.limits import MAX_ZIP_ENTRIES
from wmserver.classroom.submission import Submission
from wmserver.service.messages import Request, Settings


class ClassRequest(Request):
    results: list[Submission | Failure] = Field(max_length=4 * MAX_ZIP_ENTRIES)
    """As the checks returned them: the daemon keeps none."""


class ExportRequest(ClassRequest):
    current: Settings | None = None
    """The settings that the user sees now. With them, results that are out of date are refused."""


class ReportRequest(ExportRequest):
    only: int | None = Field(None, ge=0)
    """The index of the one result to print. The others still count towards shared passages."""
    ignored: bool = False
    """Whether the checks were given text to ignore, which the report then says."""
