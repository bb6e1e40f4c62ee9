"""A class as a whole: who is who, what they share, and the chance that anyone is flagged in error."""

from collections.abc import Sequence

from pydantic import BaseModel

from wmcore import wording
from wmcore.report import Failure
from wmcore.wording import count
from wmserver.classroom.common_passages import Range, Sharing, sharing
from wmserver.classroom.counts import Count, Counts
from wmserver.classroom.names import students
from wmserver.classroom.submission import Submission
from wmserver.service.worded import Label

Results = Sequence[Submission | Failure]
SHARED_MEANS = (
    "Shared words may come from the assignment or a common source, "
    "or from asking the same chatbot the same thing."
)


class Row(BaseModel):
    student: str
    """Guessed from the file's name."""
    shared_with: list[int] = []
    """For each span, how many other students' submissions hold that passage."""
    labels: list[list[Label]] = []
    """For each span, the reasons why it may not be this student's doing."""
    common: list[Range] = []
    """Of the spans that are partly shared, the parts that other students have too."""
    own: list[list[Range]] = []
    """For each span that is partly shared, the parts that no other student has."""
    own_words: int = 0
    """The number of words in those parts."""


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
    who = students([result.source for result in results])
    checked = {at: result for at, result in enumerate(results) if isinstance(result, Submission)}
    sharings = sharing(list(checked.values()), [who[at].identity for at in checked])
    rows = [Row(student=student.name) for student in who]
    for (at, submission), shared in zip(checked.items(), sharings, strict=True):
        rows[at] = Row(
            student=who[at].name,
            shared_with=[each.others for each in shared],
            labels=[
                own + _shared_labels(each, submission.text)
                for own, each in zip(submission.report.wording.labels, shared, strict=True)
            ],
            common=sorted(part for each in shared if each.own for part in each.common),
            own=[each.own if each.common else [] for each in shared],
            own_words=sum(each.own_words for each in shared if each.common),
        )
    rates = [submission.report.false_alarm for submission in checked.values() if submission.report.keys]
    chance = wording.class_chance(len(rates), max(rates)) if len(rates) > 1 else ""
    counts = Counts()
    for result in results:
        counts.add(result.report if isinstance(result, Submission) else result)
    return Overview(
        rows=rows, counts=counts.listed(), headline=_headline(counts), cautions=_cautions(rows), chance=chance
    )


def _shared_labels(shared: Sharing, text: str) -> list[Label]:
    if not shared.common:
        return []
    words = "\n\n".join(text[start:end].strip() for start, end in shared.common)
    where = count(shared.others, "other submission") if shared.others else "another submission"
    if shared.own or not shared.others:
        rest = f" About {count(shared.own_words, 'word')} of it are in no other." * bool(shared.own)
        name, meaning = "Partly shared", f"A part of this passage is also in {where}.{rest}"
    else:
        name, meaning = (
            f"Shared with {count(shared.others, 'other')}",
            f"Most or all of this passage is also in {where}.",
        )
    return [Label(name=name, meaning=f"{meaning} {SHARED_MEANS}", text=words)]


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
    shared = sum(bool(row.common) or any(row.shared_with) for row in rows)
    said = f"In {count(shared, 'submission')}, marked words are shared with others. {SHARED_MEANS}"
    return [f"{said} If they are from the assignment, ignore them and check again."] * bool(shared)
