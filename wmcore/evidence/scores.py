"""A key's log-likelihood ratios, rounded to a lattice, with their exact law on unmarked text."""

import math

import numpy as np

from wmcore.arrays import Array, Floats, Ints
from wmcore.evidence.tail import log_tail, log_tail_weighted
from wmcore.laws.law import Law, Null
from wmcore.laws.priors import UNREAD

_NAT = 1 / 32
"""One level of the lattice."""

_MOST_POOLED = 2
"""A pooled coin weighs at most this many of the heaviest single tokens."""

_ERRORS = 2
"""A sampled null is taken to be off by this many standard errors, in the suspect's favour."""


class ScoreTable:
    """Each token has a *grade*, the row of `priors` that it is scored under. Grades depend on the text alone.

    `levels` are whole numbers; `nats` shifts them so that the mean of e^nats is at most 1 on unmarked text.
    """

    def __init__(self, law: Law, null: Null, priors: Floats) -> None:
        self._law, self._priors = law, priors
        levels = self._round(priors @ law.ratios(null.pivots).T)
        self._lowest, self._highest = levels.min(axis=1), levels.max(axis=1)
        chances = np.stack(
            [np.bincount(row - levels.min(), null.weights, np.ptp(levels) + 1) for row in levels]
        )
        possible = np.flatnonzero(chances.any(axis=0))
        self._levels = (possible + levels.min()).astype(np.float64)
        self._chances = chances[:, possible].astype(np.float64, order="C")
        self._steps = np.gcd.reduce(levels - self._lowest[:, None], axis=1)

        error = _ERRORS / math.sqrt(len(null.weights)) if null.sampled else 0.0
        odds = np.exp(self._levels * _NAT)
        mean_odds = self._chances @ odds
        self._shift = np.log(mean_odds + error * self._spread(odds))
        self.spreads = self._spread(self._levels)
        self._slack = error * self.spreads
        self.means: Floats = self._chances @ self._levels
        """Like `spreads`, of the levels, by grade, on unmarked text."""

        marked = self._chances[0] * odds / mean_odds[0]
        nats = self._levels * _NAT - self._shift[0]
        self.gain = float(marked @ nats)
        """The mean evidence, in nats, of one typically marked token of grade 0."""
        self._gain_variance = float(marked @ (nats - self.gain) ** 2)

    def levels(self, pivots: Array, grades: Ints | None = None) -> Ints:
        ratios = self._law.ratios(pivots)
        if grades is None:
            return self._round(ratios @ self._priors[0]).clip(self._lowest[0], self._highest[0])
        levels = self._round(np.einsum("tp,tp->t", ratios, self._priors[grades]))
        return levels.clip(self._lowest[grades], self._highest[grades])

    def nats(self, levels: Array, grades: Ints | int = 0) -> Floats:
        return np.asarray(levels * _NAT - self._shift[grades])

    def log_tail(self, total: float, counts: Floats) -> float:
        """ln P(the levels sum to `total` or more), given the number of tokens of each grade."""
        step = max(1, np.gcd.reduce(self._steps[counts > 0]))
        return log_tail(total - float(counts @ self._slack), counts, self._levels, self._chances, float(step))

    def log_tail_pooled(self, levels: Ints, grades: Ints, coins: Ints, luck: float) -> float:
        """For green lists: a repeated coin counts once, with the weights of all its occurrences, up to a cap.

        `luck` is taken off the sum, in standard deviations of one coin.
        """
        if not len(coins):
            return 0.0
        gaps = self._highest - self._lowest
        which = np.unique(coins, return_inverse=True)[1]
        weights = np.minimum(np.bincount(which, gaps[grades]), _MOST_POOLED * gaps.max())
        green = np.bincount(which, levels - self._lowest[grades]) > 0
        share = float(self._chances[UNREAD, self._levels == self._highest[UNREAD]].sum())
        total = weights @ green - luck * math.sqrt(share * (1 - share) * np.mean(weights**2))
        return log_tail_weighted(total, weights, share)

    def tokens_needed(self, log_p: float) -> int:
        """The length at which a typical mark's median p-value is e^log_p."""
        tokens = -log_p / self.gain
        for _ in range(3):
            width = math.log(max(1.0, 2 * math.pi * tokens * self._gain_variance)) / 2
            tokens = max(1.0, (-log_p - width) / self.gain)
        return math.ceil(tokens)

    def _spread(self, values: Floats) -> Floats:
        return np.sqrt(np.maximum(self._chances @ values**2 - (self._chances @ values) ** 2, 0))

    @staticmethod
    def _round(ratios: Floats) -> Ints:
        return np.rint(np.log(ratios) / _NAT).astype(np.int64)
