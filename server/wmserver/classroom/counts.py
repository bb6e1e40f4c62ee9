"""How many documents had each outcome, and why some were not fully checked. It keeps no document."""

from collections import Counter
from typing import Literal

from pydantic import BaseModel

from wmcore import wording
from wmcore.report import Failure, Report

Outcome = Literal[wording.Group, "error"]
_ORDER: list[Outcome] = ["found", "vendor_marked", "incomplete", "error", "too_short", "not_found"]


class Count(BaseModel):
    group: Outcome
    label: str
    count: int


class Counts:
    def __init__(self) -> None:
        self._counts: Counter[tuple[Outcome, str]] = Counter()
        self._gaps: dict[tuple[str, str], str] = {}
        self.incomplete = 0
        """Including those that are counted under a vendor's statement."""

    def add(self, result: Report | Failure) -> None:
        if isinstance(result, Failure):
            self._counts["error", "Not checked"] += 1
            return
        self._counts[wording.group_of(result)] += 1
        self.incomplete += result.verdict == "incomplete"
        for note in result.gaps if result.verdict == "incomplete" else ():
            self._gaps[note.kind, note.name] = wording.left_out(note, result)

    @property
    def total(self) -> int:
        return self._counts.total()

    def of(self, group: Outcome) -> int:
        return sum(each.count for each in self.listed() if each.group == group)

    def listed(self) -> list[Count]:
        """What most needs a look comes first."""
        counts = [
            Count(group=group, label=label, count=count) for (group, label), count in self._counts.items()
        ]
        return sorted(counts, key=lambda each: _ORDER.index(each.group))

    def gaps(self, noun: str) -> str:
        """The latest cause and cure for each thing that was not checked. Empty if no check was incomplete."""
        if not self.incomplete:
            return ""
        parts = any(kind == "content" for kind, _ in self._gaps)
        causes = [said for (kind, _), said in self._gaps.items() if kind != "content"]
        causes += ["Where a part of a file could not be read, its own result says which."] * parts
        return " ".join([f"{wording.count(self.incomplete, noun)} could not be checked in full.", *causes])
