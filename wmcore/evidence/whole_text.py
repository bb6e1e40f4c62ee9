"""The two tests of many tokens taken together.

`luck` is what the key earns on ordinary text, in standard deviations of one token. It is taken off the sum.
"""

from collections.abc import Callable

import numpy as np

from wmcore.arrays import Flags, Floats, Ints, kernel
from wmcore.evidence.extraction import Pivots
from wmcore.evidence.passages import NEVER
from wmcore.evidence.scores import ScoreTable

WholeTest = Callable[[Flags, float], float]
"""The uncorrected log p-value of the tokens that are flagged. It may give 0 for one above its second argument."""


def summed(table: ScoreTable, levels: Ints, grades: Ints, luck: float, among: Flags, useful: float) -> float:
    """Each token has the law of its grade."""
    total, counts = _tally(levels, grades, among, len(table.spreads))
    if luck:
        total -= luck * float(counts @ table.spreads) / max(1.0, counts.sum())
    return table.log_tail(total, counts, useful)


def pooled(
    table: ScoreTable, levels: Ints, grades: Ints, pivots: Pivots, luck: float, among: Flags, _useful: float
) -> float:
    """As `summed`, but a green list's repeated pivot adds its weight to its first occurrence."""
    rows = np.isin(pivots.which, pivots.which[among]) & (pivots.previous != NEVER)
    return table.log_tail_pooled(levels[rows], grades[rows], pivots.which[rows], luck)


def untested(_among: Flags, _useful: float) -> float:
    return 0.0


@kernel
def _tally(levels: Ints, grades: Ints, among: Flags, size: int) -> tuple[float, Floats]:
    total, counts = 0.0, np.zeros(size)
    for t in range(len(levels)):
        if among[t]:
            total += levels[t]
            counts[grades[t]] += 1
    return total, counts
