"""One checked document as a teacher sees it: the prose without its markup, and a report that indexes it."""

from typing import Self, TypeVar

from pydantic import BaseModel

from wmcore.report import Hidden, Report, Span
from wmcore.text.prose import Prose
from wmserver.service.worded import WordedReport

_Range = TypeVar("_Range", Span, Hidden)


class Submission(BaseModel):
    text: str
    """The prose. The report's offsets index this, not the file."""
    report: WordedReport

    @classmethod
    def of(cls, prose: Prose, report: Report) -> Self:
        """`report` is the result of checking `prose`, with offsets into its source."""
        if prose.text != prose.source:
            spans = [_in_text(span, prose) for span in report.spans]
            hidden = [_in_text(characters, prose) for characters in report.hidden]
            report = report.model_copy(update={"spans": spans, "hidden": hidden})
        return cls(text=prose.text, report=WordedReport.of(report))

    @property
    def source(self) -> str:
        return self.report.source


def _in_text(span: _Range, prose: Prose) -> _Range:
    start, end = prose.from_source(span.start, span.end)
    return span.model_copy(update={"start": start, "end": end})
