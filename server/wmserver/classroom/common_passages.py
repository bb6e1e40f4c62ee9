"""Marked passages that several submissions hold, as when a class copies its prompt."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from wmcore.text.scripts import UNSPACED
from wmserver.classroom.submission import Submission

# Scripts that put no spaces between words count each character as one.
_WORD = re.compile(rf"[{UNSPACED}]|(?:[^\W{UNSPACED}]|[\u0300-\u036f])+")
_RUN_WORDS = 5
_SHARE_OF_RUNS = 0.5
_FEWEST_WORDS = 15
"""A shorter stretch is no part of its own: it may be a stock phrase, or the blurred edge of a passage."""

Range = tuple[int, int]


@dataclass(frozen=True)
class Sharing:
    others: int
    """How many other students' texts hold at least half of the passage."""
    common: list[Range]
    """The parts of the passage that any other student has too, as they index the whole text."""
    own_words: int
    """The words of the passage's longer stretches that nobody else has."""
    own: list[Range]


def sharing(submissions: Sequence[Submission], students: Sequence[str]) -> list[list[Sharing]]:
    """For each span of each submission. `students` holds identities, not names.

    The others need not have been flagged: a shorter copy of the same prompt may fall below the threshold.
    """
    passages = [[each.text[span.start : span.end] for span in each.report.spans] for each in submissions]
    holders = {run: 0 for own in passages for passage in own for run in runs_of(passage)}
    """For each run of words in a passage, the students who wrote it, one bit each."""
    seats = {student: seat for seat, student in enumerate(dict.fromkeys(students))}
    for submission, student in zip(submissions, students, strict=True) if holders else ():
        for run in holders.keys() & runs_of(submission.text):
            holders[run] |= 1 << seats[student]

    def of(passage: str, start: int, student: str) -> Sharing:
        others = [holders[run] & ~(1 << seats[student]) for run in runs_of(passage)]
        return _parts(passage, start, others, _count(others, len(seats)))

    return [
        [of(passage, span.start, student) for passage, span in zip(own, each.report.spans, strict=True)]
        for own, each, student in zip(passages, submissions, students, strict=True)
    ]


def runs_of(text: str) -> Iterator[int]:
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


def _parts(passage: str, offset: int, holders: Iterable[int], others: int) -> Sharing:
    """Each stretch ends with the punctuation that follows its last word."""
    starts = [offset + word.start() for word in _WORD.finditer(passage)] + [offset + len(passage)]
    starts[0] = offset
    is_held = np.zeros(len(starts) - 1, bool)
    for first, bits in enumerate(holders):
        is_held[first : first + _RUN_WORDS] |= bool(bits)
    common, own, own_words, first = [], [], 0, 0
    for held, words in groupby(is_held.tolist()):
        length = len(list(words))
        stretch = starts[first], starts[first + length]
        if held and (others or length >= _FEWEST_WORDS):
            common.append(stretch)
        elif not held and length >= _FEWEST_WORDS:
            own.append(stretch)
            own_words += length
        first += length
    return Sharing(others, common, own_words, own)
