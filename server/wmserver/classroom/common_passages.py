"""Marked passages that several submissions hold, as when a class copies its prompt."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from wmcore.text.scripts import UNSPACED
from wmserver.classroom.submission import Submission

# Scripts that put no spaces between words count each character as one.
_WORD = re.compile(rf"[{UNSPACED}]|(?:[^\W{UNSPACED}]|[\u0300-\u036f])+")
_RUN_WORDS = 5
_SHARE_OF_RUNS = 0.5


@dataclass(frozen=True)
class Sharing:
    others: int
    """How many other students' texts hold at least half of the passage."""
    text: str
    """The parts of the passage that any other student has too. The rest may be this student's own doing."""


def sharing(submissions: Sequence[Submission], students: Sequence[str]) -> list[list[Sharing]]:
    """For each span of each submission.

    The others need not have been flagged: a shorter copy of the same prompt may fall below the threshold.
    """
    passages = [[each.text[span.start : span.end] for span in each.report.spans] for each in submissions]
    holders = {run: 0 for own in passages for passage in own for run in _runs(passage)}
    """For each run of words in a passage, the students who wrote it, one bit each."""
    seats = {student: seat for seat, student in enumerate(dict.fromkeys(students))}
    for submission, student in zip(submissions, students, strict=True) if holders else ():
        for run in holders.keys() & _runs(submission.text):
            holders[run] |= 1 << seats[student]

    def of(passage: str, student: str) -> Sharing:
        others = [holders[run] & ~(1 << seats[student]) for run in _runs(passage)]
        return Sharing(_count(others, len(seats)), _held(passage, others))

    return [
        [of(passage, student) for passage in own] for own, student in zip(passages, students, strict=True)
    ]


def _runs(text: str) -> Iterator[int]:
    """A hash of the run that starts at each word, whatever its case and typography."""
    words = [unicodedata.normalize("NFKC", word).casefold() for word in _WORD.findall(text)]
    return map(hash, zip(*(words[skip:] for skip in range(_RUN_WORDS)), strict=False))


def _count(holders: list[int], seats: int) -> int:
    """The number of students who hold enough of a passage's runs."""
    held = np.zeros(seats, np.int64)
    for bits, runs in Counter(filter(None, holders)).items():
        packed = np.frombuffer(bits.to_bytes(seats // 8 + 1, "little"), np.uint8)
        held += np.unpackbits(packed, count=seats, bitorder="little") * np.int64(runs)
    return int(np.count_nonzero(held >= max(1, _SHARE_OF_RUNS * len(holders))))


def _held(passage: str, holders: Iterable[int]) -> str:
    """The stretches whose runs anyone holds, each with the punctuation that follows it."""
    starts = [word.start() for word in _WORD.finditer(passage)] + [len(passage)]
    stretches: list[list[int]] = []
    for first, bits in enumerate(holders):
        if bits and stretches and starts[first] <= stretches[-1][1]:
            stretches[-1][1] = starts[first + _RUN_WORDS]
        elif bits:
            stretches.append([starts[first], starts[first + _RUN_WORDS]])
    return "\n\n".join(passage[start:end].strip() for start, end in stretches)
