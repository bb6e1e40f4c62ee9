"""Other people's scores and searches, each held to an honest false-alarm rate so that they can be compared."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numba
import numpy as np

from wmcore.arrays import Array, Floats, Ints
from wmcore.check.trials import trials_of
from wmcore.evidence.extraction import extract
from wmcore.evidence.finding import Reading
from wmcore.evidence.tail import log_tail
from wmcore.formats.scheme import Scheme
from wmcore.keys.key import Key
from wmcore.laws.law import Null

Found = tuple[int, int] | None
"""A range of scores, if any is found."""


def weighted_mean(g_values: Array) -> Floats:
    return np.asarray(g_values @ np.linspace(10, 1, g_values.shape[1]))


class SumTest:
    """Adds up a score over a text's distinct pivots, and takes the tail from that score's own null."""

    def __init__(self, key: Key, score: Callable[[Array], Floats] | None = None) -> None:
        (trial,) = trials_of(key)
        assert isinstance(trial.test.scheme, Scheme)
        self.scheme, self.tokenizer = trial.test.scheme, trial.tokenizer
        self._score = score or self.scheme.law.classic
        null: Null = self.scheme.null()
        scores = self._score(null.pivots)
        whole = np.array_equal(scores, scores.round()) and np.ptp(scores) < 100
        self._unit = 1.0 if whole else float(np.ptp(scores)) / 200
        self.levels, which = np.unique(np.rint(scores / self._unit), return_inverse=True)
        self.chances = np.bincount(which, null.weights).astype(np.float64)
        self.mean = float(self.chances @ self.levels)
        self.spread = math.sqrt(self.chances @ (self.levels - self.mean) ** 2)

    def scores(self, text: str) -> tuple[Floats, Array]:
        """Of the tokens that count, with their bounds."""
        tokens = self.tokenizer.encode(text)
        (pivots,) = extract(self.scheme, [Reading(tokens)])
        counted = pivots.previous < 0
        return np.rint(self._score(pivots.distinct[pivots.which[counted]]) / self._unit), tokens.bounds[
            counted
        ]

    def log_tail(self, total: float, count: int) -> float:
        return log_tail(total, np.array([float(count)]), self.levels, self.chances[None], 1.0)

    def log_p(self, text: str) -> float:
        scores, _ = self.scores(text)
        return self.log_tail(scores.sum(), len(scores))

    def unmarked(self, documents: int, tokens: int) -> Floats:
        return np.random.default_rng(0).choice(self.levels, (documents, tokens), p=self.chances)


@numba.njit(fastmath=True)  # type: ignore[untyped-decorator]
def _best_window(sums: Floats) -> tuple[float, int, int]:
    best, start, end = -np.inf, 0, 0
    for length in range(1, len(sums)):
        gains = sums[length:] - sums[:-length]
        z = gains.max() / math.sqrt(length)
        if z > best:
            best, start, end = z, int(gains.argmax()), int(gains.argmax()) + length
    return best, start, end


class WinMax:
    """The largest z over all windows (Kirchenbauer et al.), with its threshold raised to keep the rate.

    The threshold comes from the expected number of windows above it, scaled to fit simulated documents at 5%.
    Alarms clump less at a higher threshold, so this errs in WinMax's favour.
    """

    def __init__(self, test: SumTest, tokens: int, rate: float) -> None:
        self._test, self._tokens = test, tokens
        usual = np.quantile([self._best(scores)[0] for scores in test.unmarked(300, tokens)], 0.95)
        wanted = self._windows_above(usual) * rate / 0.05
        self.threshold = next(z for z in np.arange(usual, 20, 0.02) if self._windows_above(z) <= wanted)

    def _windows_above(self, z: float) -> float:
        lengths: Ints = np.unique(np.geomspace(1, self._tokens, 60).astype(np.int64))
        totals = np.ceil(lengths * self._test.mean + z * self._test.spread * np.sqrt(lengths))
        tails = [
            math.exp(self._test.log_tail(t, n)) * (t <= n * self._test.levels[-1])
            for t, n in zip(totals, lengths, strict=True)
        ]
        # A window of length n is one of a clump of about n.
        return float(np.trapezoid((self._tokens - lengths + 1) / lengths * tails, lengths))

    def _best(self, scores: Floats) -> tuple[float, int, int]:
        z, start, end = _best_window(
            np.append(0.0, np.cumsum((scores - self._test.mean) / self._test.spread))
        )
        return z, start, end

    def __call__(self, scores: Floats) -> Found:
        z, start, end = self._best(scores)
        return (start, end) if z > self.threshold else None


@dataclass
class WaterSeeker:
    """Pan et al.'s search, with its least stretch lowered to 50 tokens, and the threshold that WinMax needs."""

    test: SumTest
    threshold: float

    def __call__(self, scores: Floats) -> Found:
        sums = np.append(0.0, np.cumsum((scores - self.test.mean) / self.test.spread))
        means = (sums[50:] - sums[:-50]) / 50
        kept = np.flatnonzero(means > (means.mean() + np.sort(means)[-20:].mean()) / 2)
        best: tuple[float, Found] = (self.threshold, None)
        for stretch in np.split(kept, np.flatnonzero(np.diff(kept) > 100) + 1):
            starts, ends = stretch[0] + np.arange(50)[:, None], stretch[-1] + 1 + np.arange(50)
            z = (sums[ends] - sums[starts]) / np.sqrt(np.maximum(ends - starts, 1)) * (ends > starts)
            if z.max() > best[0]:
                a, b = np.unravel_index(z.argmax(), z.shape)
                best = (z.max(), (int(starts[a, 0]), int(ends[b])))
        return best[1]


@dataclass
class TextSealSearch:
    """Sander et al.'s search, for one passage: half-overlapping windows of 64, 128, ... tokens, paid for by number."""

    test: SumTest
    rate: float

    def __call__(self, scores: Floats) -> Found:
        sums, lengths = np.append(0.0, np.cumsum(scores)), 2 ** np.arange(6, int(math.log2(len(scores))) + 1)
        starts = [np.arange(0, len(scores) - length + 1, length // 2) for length in lengths]
        best = [
            (own[(sums[own + n] - sums[own]).argmax()], n) for own, n in zip(starts, lengths, strict=True)
        ]
        log_p, start, length = min((self.test.log_tail(sums[a + n] - sums[a], int(n)), a, n) for a, n in best)
        found = log_p + math.log(3 * sum(map(len, starts))) <= math.log(self.rate)
        return (int(start), int(start + length)) if found else None
