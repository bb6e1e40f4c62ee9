"""Finds the numbers that count a page's lines, as manuscripts, bills and court papers have them."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

NUMBER = re.compile(r"(?<!\S)[0-9]{1,5}(?![0-9.,:)%])|(?<![0-9])[0-9]{1,5}(?![^\r\n])")
_ALIGNED = 1.0
"""In points."""
_FEWEST, _LONGEST_STEP, _REGULAR_SHARE = 3, 10, 0.75
_MOST_MARGINS = 6


class Number(NamedTuple):
    value: int
    start: int
    end: int
    left: float
    right: float
    depth: float


def numbered_margins(numbers: list[Number]) -> Iterator[list[Number]]:
    """The longest columns of numbers that count up in even steps. Whether text runs through one is not tested."""
    columns = [
        column for edge in ("right", "left") for column in _columns(numbers, edge) if _counts_up(column)
    ]
    taken: set[Number] = set()
    for column in sorted(columns, key=len, reverse=True)[:_MOST_MARGINS]:
        if taken.isdisjoint(column):
            taken.update(column)
            yield column


def _columns(numbers: list[Number], edge: str) -> Iterator[list[Number]]:
    column: list[Number] = []
    for number in sorted(numbers, key=lambda each: getattr(each, edge)):
        if column and getattr(number, edge) - getattr(column[0], edge) > _ALIGNED:
            yield column
            column = []
        column.append(number)
    yield column


def _counts_up(column: list[Number]) -> bool:
    if len(column) < _FEWEST:
        return False
    downwards = sorted(column, key=lambda number: number.depth)
    ((step, count),) = Counter(below.value - above.value for above, below in pairwise(downwards)).most_common(
        1
    )
    return 0 < step <= _LONGEST_STEP and count >= _REGULAR_SHARE * (len(column) - 1)
