"""The three tests of many tokens taken together. Each gives the uncorrected log p-value of the tokens `among`.

`luck` is what the key earns on ordinary text, in standard deviations of one token. It is taken off the sum.
"""

import numpy as np

from wmcore.arrays import Flags, Ints
from wmcore.evidence.extraction import Pivots
from wmcore.evidence.passages import NEVER
from wmcore.evidence.scores import ScoreTable
from wmcore.laws.priors import UNREAD


def plain(table: ScoreTable, levels: Ints, luck: float, among: Flags) -> float:
    """Without the helper, every token has the same law."""
    counts = np.array([float(np.count_nonzero(among))])
    return table.log_tail(levels[among].sum() - luck * table.spreads[UNREAD], counts)


def graded(table: ScoreTable, levels: Ints, grades: Ints, luck: float, among: Flags) -> float:
    """Each token has the law of the grade that the helper gave it."""
    counts = np.bincount(grades[among], minlength=len(table.spreads)).astype(np.float64)
    spread = counts @ table.spreads / max(1.0, counts.sum())
    return table.log_tail(levels[among].sum() - luck * spread, counts)


def pooled(table: ScoreTable, levels: Ints, grades: Ints, pivots: Pivots, luck: float, among: Flags) -> float:
    """As `graded`, but a green list's repeated pivot adds its weight to its first occurrence."""
    rows = np.isin(pivots.which, pivots.which[among]) & (pivots.previous != NEVER)
    return table.log_tail_pooled(levels[rows], grades[rows], pivots.which[rows], luck)
