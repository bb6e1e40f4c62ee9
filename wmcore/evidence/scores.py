"""A key's log-likelihood ratios, rounded to a lattice, with their exact law on unmarked text."""

import math

import numpy as np

from wmcore.arrays import Floats, Ints, inline, kernel
from wmcore.evidence.odds import ERRORS
from wmcore.evidence.tail import log_normal_tail, log_tail, log_tail_weighted
from wmcore.laws.law import Null

_NAT = 1 / 32
"""Scores are rounded to whole multiples of this many nats, which are called levels."""
_REACH = 320
"""No level is further from 0."""

_MOST_POOLED = 2
"""A pooled coin weighs at most this many of the heaviest single tokens."""


class ScoreTable:
    """Each token has a *grade*, the row of `priors` that it is scored under. Grades depend on the text alone."""

    def __init__(self, null: Null, ratios: Floats, priors: Floats) -> None:
        """`ratios` are the law's, of the null's pivots."""
        self._priors = np.ascontiguousarray(priors)
        chances = _histograms(ratios, null.weights, self._priors)
        possible = np.flatnonzero(chances.any(axis=0))
        self._levels = (possible - _REACH).astype(np.float64)
        self._chances = np.ascontiguousarray(chances[:, possible])
        seen = self._chances > 0
        self._lowest = possible[seen.argmax(axis=1)] - _REACH
        self._highest = possible[::-1][seen[:, ::-1].argmax(axis=1)] - _REACH
        self._steps = np.gcd.reduce((possible - _REACH - self._lowest[:, None]) * seen, axis=1)

        self.means: Floats = self._chances @ self._levels
        """Like `spreads`, of the levels, by grade, on unmarked text."""
        self._variances = np.maximum(self._chances @ self._levels**2 - self.means**2, 0)
        self.spreads: Floats = np.sqrt(self._variances)
        self._sample = len(null.weights) if null.sampled else math.inf
        self._conceded = ERRORS / math.sqrt(self._sample) * self.spreads

    def levels(self, ratios: Floats, grades: Ints, which: Ints | None = None) -> Ints:
        """Token t has the ratios in row `which[t]`, by default t."""
        which = np.arange(len(grades)) if which is None else which
        return _levels(ratios, which, grades, self._priors, self._lowest, self._highest)

    def log_tail(self, total: float, counts: Floats, useful: float = 0.0) -> float:
        """ln P(the levels sum to `total` or more), given the number of tokens of each grade.

        It is 0, which is quicker, where it is plainly above `useful`.
        """
        mean, variance = float(counts @ self.means), float(counts @ self._variances)
        if (
            total <= mean
            or not variance
            or log_normal_tail((total - mean) / math.sqrt(variance)) > useful + 1
        ):
            return 0.0
        # A sampled null's mean is itself in error, and all n tokens share that error. With m samples, that makes
        # the variance of the excess 1 + n/m times as large.
        excess = (total - mean - float(counts @ self._conceded)) / math.sqrt(1 + counts.sum() / self._sample)
        used = counts > 0
        step = max(1, np.gcd.reduce(self._steps[used]))
        return log_tail(mean + excess, counts[used], self._levels, self._chances[used], float(step))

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
        share = float(self._chances[gaps.argmax(), self._levels == self._highest[gaps.argmax()]].sum())
        total = weights @ green - luck * math.sqrt(share * (1 - share) * np.mean(weights**2))
        return log_tail_weighted(total, weights, share)

    def gain(self, frequencies: Floats) -> tuple[float, float]:
        """The mean and variance, in nats, of a marked token's evidence, when the grades are this common."""
        odds = np.exp(self._levels * _NAT)
        odds = odds / (self._chances @ odds)[:, None]
        marked, nats = frequencies[:, None] * self._chances * odds, np.log(odds)
        mean = float((marked * nats).sum())
        return mean, float((marked * (nats - mean) ** 2).sum())


@inline
def _level(ratios: Floats, row: int, priors: Floats, grade: int) -> int:
    odds = 0.0
    for k in range(ratios.shape[1]):
        odds += ratios[row, k] * priors[grade, k]
    return int(min(max(np.rint(np.log(np.float32(odds)) / _NAT), -_REACH), _REACH))


@kernel
def _levels(ratios: Floats, which: Ints, grades: Ints, priors: Floats, lowest: Ints, highest: Ints) -> Ints:
    levels = np.empty(len(which), np.int64)
    for t, grade in enumerate(grades):
        levels[t] = min(max(_level(ratios, which[t], priors, grade), lowest[grade]), highest[grade])
    return levels


@kernel
def _histograms(ratios: Floats, weights: Floats, priors: Floats) -> Floats:
    chances = np.zeros((len(priors), 2 * _REACH + 1))
    for row in range(len(ratios)):
        for grade in range(len(priors)):
            chances[grade, _level(ratios, row, priors, grade) + _REACH] += weights[row]
    return chances
