"""A report together with its sentences, so that no front end words a verdict by itself."""

from typing import Self

from pydantic import BaseModel

from wmcore import wording
from wmcore.provenance import wording as provenance
from wmcore.report import NotChecked, Report


class Label(BaseModel):
    """A reason why a marked passage may not be the writer's doing."""

    name: str
    meaning: str
    text: str = ""
    """The part of the passage that this is true of, if not all of it."""


_QUOTED = Label(name="In quotation marks", meaning=wording.QUOTED)


class ReportWording(wording.Wording, frozen=True):
    group: wording.Group
    """What the document is counted as among many: its verdict, unless a vendor says that it is marked."""
    footnotes: list[NotChecked]
    """The entries of `not_checked` that these sentences do not speak of, for the small print."""
    passages: list[wording.Wording]
    """What to say of each span, in the order of `spans`."""
    labels: list[list[Label]]
    """The labels of each span."""
    hidden: list[provenance.Statement]
    """What to say of each entry of `hidden`."""
    signature: provenance.Statement | None
    """None if there is no signature."""


class WordedReport(Report):
    wording: ReportWording

    @classmethod
    def of(cls, report: Report) -> Self:
        is_signed = report.signature.state != "unsigned"
        words = ReportWording(
            **vars(wording.describe(report)),
            group=wording.group_of(report)[0],
            footnotes=wording.footnotes(report),
            passages=[wording.passage(span, report) for span in report.spans],
            labels=[[_QUOTED] * span.quoted for span in report.spans],
            hidden=[provenance.hidden(characters) for characters in report.hidden],
            signature=provenance.signature(report.signature) if is_signed else None,
        )
        return cls(**{**vars(report), "wording": words})
