"""A class as a whole: who is who, what they share, and the chance that anyone is flagged in error."""

from collections.abc import Sequence

from pydantic import BaseModel

from wmcore import wording
from wmcore.report import Failure
from wmcore.wording import count
from wmserver.classroom.common_passages import Sharing, sharing
from wmserver.classroom.counts import Count, Counts
from wmserver.classroom.names import student_names
from wmserver.classroom.submission import Submission
from wmserver.service.worded import Label

Results = Sequence[Submission | Failure]


class Row(BaseModel):
    student: str
    """Guessed from the file's name."""
    shared_with: list[int] = []
    """For each span, how many other students' submissions hold that passage."""
    labels: list[list[Label]] = []
    """For each span, the reasons why it may not be this student's doing."""


class Overview(BaseModel):
    rows: list[Row]
    """One for each result, in the same order."""
    counts: list[Count]
    headline: str
    cautions: list[str]
    """What must be read with the headline."""
    chance: str
    """The chance of a false alarm anywhere in the class; empty for fewer than two checked documents."""


def overview(results: Results) -> Overview:
    students = student_names([result.source for result in results])
    checked = {at: result for at, result in enumerate(results) if isinstance(result, Submission)}
    sharings = sharing(list(checked.values()), [students[at] for at in checked])
    rows = [Row(student=student) for student in students]
    for (at, submission), shared in zip(checked.items(), sharings, strict=True):
        labels = list(map(_labels, submission.report.wording.labels, shared))
        rows[at] = Row(student=students[at], shared_with=[each.others for each in shared], labels=labels)
    rates = [submission.report.false_alarm for submission in checked.values() if submission.report.keys]
    chance = wording.class_chance(len(rates), max(rates)) if len(rates) > 1 else ""
    counts = Counts()
    for result in results:
        counts.add(result.report if isinstance(result, Submission) else result)
    return Overview(
        rows=rows, counts=counts.listed(), headline=_headline(counts), cautions=_cautions(rows), chance=chance
    )


def _labels(own: list[Label], shared: Sharing) -> list[Label]:
    if not shared.others:
        return own
    meaning = (
        f"Half or more of this passage is also in {count(shared.others, 'other submission')}. "
        "Those words may come from the assignment or from a common source."
    )
    return [
        *own,
        Label(name=f"Shared with {count(shared.others, 'other')}", meaning=meaning, text=shared.text),
    ]


def _headline(counts: Counts) -> str:
    """What was not checked comes first."""
    found, judged = counts.of("found"), counts.of("found") + counts.of("not_found")
    vendors = [each for each in counts.listed() if each.group == "vendor_marked"]
    said = [
        counts.gaps("submission"),
        *(f"{each.label}: {count(each.count, 'submission')}." for each in vendors),
    ]
    which = count(judged, "submission") + " that could be judged" * (judged < counts.total)
    if found:
        said.append(f"A mark was found in {found:,} of the {which}.")
    elif judged:
        said.append(f"No mark of the keys checked was found in the {which}.")
    return " ".join(filter(None, said)) or "There is no result for any of these files."


def _cautions(rows: list[Row]) -> list[str]:
    marked = [row for row in rows if row.labels]
    explained = sum(all(row.labels) for row in marked)
    which = (
        f"In {explained:,} of them" if explained < len(marked) else "In each" if explained > 1 else "There"
    )
    return [f"{which}, every marked passage is quoted, or largely shared with others."] * bool(explained)
