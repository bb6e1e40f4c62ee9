"""Aligns a quote's words with the stretch of the source that takes the fewest changes.

Each part of the quote makes one row of a table, whose column j is the cost of the best alignment that ends
before the source's word j. A gap's cost is linear in its length, so a row takes one running minimum.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Ids = NDArray[np.int32]
Positions = NDArray[np.intp]
Pairs = list[tuple[int, int]]

UNKNOWN, ELLIPSIS, BRACKETS = -1, -2, -3
"""What stands in a quote's ids for a word that the source lacks, and for the editor's marks."""


class _Gap(NamedTuple):
    opening: int
    each: int


_ADDED, _REPLACED = 200, 199
_DROPPED = (_Gap(180, 10),)
_GAPS = {
    # Three words or more are found at any distance. One or two, far away, are more likely changed words.
    ELLIPSIS: (_Gap(0, 1), _Gap(500, 0)),
    BRACKETS: (_Gap(0, 10),),
}
_TIES = 20


class Alignments(NamedTuple):
    best: list[Pairs]
    """Some of the cheapest: each the (quote, source) indices of the words that are the same."""
    places: int


def align(quote: Ids, source: Ids, kept: Positions) -> Alignments:
    """Only the source's words at `kept` take part."""
    words = source[kept]
    table = _table(quote, words)
    cost = table[-1].min()
    ends = np.flatnonzero(table[-1] == cost).tolist()
    # Where most words differ, very many places tie and hardly any is the quote.
    traced = ends[: _TIES if 2 * cost <= _ADDED * len(quote) else 2]
    best = [[(i, int(kept[j])) for i, j in _pairs(table, quote, words, end)] for end in traced]
    return Alignments(best, len(ends) - len(best) + len({tuple(pairs) for pairs in best}))


def _gaps_after(part: int) -> Sequence[_Gap]:
    return _GAPS.get(part, _DROPPED)


def _entered(above: Ids, part: int, source: Ids) -> Ids:
    """A row before any words of the source are skipped."""
    if part in _GAPS:
        return above.copy()
    row = above + np.int32(_ADDED)
    np.minimum(row[1:], above[:-1] + (source != part) * np.int32(_REPLACED), out=row[1:])
    return row


def _table(quote: Ids, source: Ids) -> Ids:
    table = np.zeros((len(quote) + 1, len(source) + 1), np.int32)
    columns = np.arange(len(source) + 1, dtype=np.int32)
    for i, part in enumerate(quote.tolist(), 1):
        table[i] = entered = _entered(table[i - 1], part, source)
        for opening, each in _gaps_after(part):
            ramp = columns * np.int32(each)
            np.minimum(table[i], np.minimum.accumulate(entered - ramp) + ramp + opening, out=table[i])
    return table


def _pairs(table: Ids, quote: Ids, source: Ids, end: int) -> Pairs:
    return list(_traced(table, quote.tolist(), source, end))[::-1]


def _traced(table: Ids, quote: list[int], source: Ids, j: int) -> Iterator[tuple[int, int]]:
    for i in range(len(quote), 0, -1):
        part, above = quote[i - 1], table[i - 1]
        if table[i, j] != _entered(above[max(0, j - 1) : j + 1], part, source[max(0, j - 1) : j])[-1]:
            entered, skipped = _entered(above[: j + 1], part, source[:j]), np.arange(j, -1, -1)
            costs = np.min(
                [entered + opening + each * skipped for opening, each in _gaps_after(part)], axis=0
            )
            j = int(np.flatnonzero(costs == table[i, j])[-1])
        if part in _GAPS or not j:
            continue
        same = source[j - 1] == part
        if above[j - 1] + (0 if same else _REPLACED) <= above[j] + _ADDED:
            j -= 1
            if same:
                yield i - 1, j
