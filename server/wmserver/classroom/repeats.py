"""The essays that a later download of a class brings again, so that each keeps one row."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from wmcore.report import Failure
from wmserver.classroom.common_passages import runs_of
from wmserver.classroom.names import Student, students
from wmserver.classroom.submission import Submission

_ALIKE = 0.7
"""The share of their wording that two versions of one essay have in common."""


@dataclass(eq=False)
class _Essay:
    place: int
    result: Submission | Failure
    student: Student

    @property
    def file(self) -> str:
        return re.split(r"[/\\]", self.result.source)[-1]

    @cached_property
    def runs(self) -> set[int]:
        """Empty only if the file could not be read."""
        if isinstance(self.result, Failure):
            return set()
        return set(runs_of(self.result.text)) or {hash(self.result.text)}


_Batch = dict[str, list[_Essay]]
"""What was added in one go, by its student's account, or else by its student's name."""


def repeats(results: Sequence[Submission | Failure], batches: Sequence[int]) -> dict[int, int]:
    """The place of each result that was brought again, with the place of the later one.

    `batches` says in which go each result was added. Nothing repeats what came in the same go.
    """
    places = defaultdict(list)
    for place, batch in enumerate(batches):
        places[batch].append(place)
    earlier: list[_Batch] = []
    found: dict[int, int] = {}
    for batch in sorted(places):
        later: _Batch = defaultdict(list)
        for place, student in zip(
            places[batch], students([results[at].source for at in places[batch]]), strict=True
        ):
            label = student.identity if student.has_account else student.name
            later[label].append(_Essay(place, results[place], student))
        for each in earlier:
            found |= _pairs(each, later)
        earlier.append(later)
    return found


def _pairs(earlier: _Batch, later: _Batch) -> dict[int, int]:
    """A name alone proves nothing, until another essay shows that both are downloads of one class."""
    pairs: dict[int, int] = {}
    for is_same in (_is_copy, _is_same_file, _is_resubmitted):
        for label in earlier.keys() & later.keys():
            olds = [old for old in earlier[label] if old.place not in pairs]
            news = [new for new in later[label] if new.place not in pairs.values()]
            if is_same is _is_resubmitted and len(olds) * len(news) != 1:
                continue
            for old in olds:
                # A file that cannot be read takes no result's place.
                fit = [new for new in news if is_same(old, new) and (new.runs or not old.runs)]
                if new := min(fit, key=lambda new: new.file != old.file, default=None):
                    news.remove(new)
                    pairs[old.place] = new.place
        if not pairs:
            break
    for essays in earlier.values():
        essays[:] = [essay for essay in essays if essay.place not in pairs]
    return pairs


def _is_copy(old: _Essay, new: _Essay) -> bool:
    if _is_same_file(old, new) and (old.student.has_account or not old.runs):
        return True
    return len(old.runs & new.runs) > _ALIKE * max(len(old.runs), len(new.runs))


def _is_same_file(old: _Essay, new: _Essay) -> bool:
    return old.file == new.file


def _is_resubmitted(old: _Essay, new: _Essay) -> bool:
    return new.student.has_account
