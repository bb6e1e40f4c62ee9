"""The search for marked passages: a Shiryaev-Roberts sum, which pays exactly for looking everywhere.

R sums, over every start, the likelihood ratio of the run from that start to here. On unmarked text R less
the number of starts is a martingale, so P(R ever reaches x) <= starts / x, for any law and any length.
"""

import math
from dataclasses import dataclass

import numpy as np

from wmcore.arrays import Floats, Ints, kernel
from wmcore.text.tokens.encoding import Tokens

STRETCH = 128
"""Runs that start in one stretch of tokens count repeats from that stretch on. Counting them from the
document's start would let a long essay mask a passage's common word pairs."""

DROP = 10.0
"""A passage is over once its evidence has fallen this many nats, so unmarked text between two passages is
not swallowed by their strength."""

NEVER = np.iinfo(np.int64).max
"""The `previous` of a position that must not be scored at all."""


@dataclass(frozen=True)
class Passage:
    start: int
    """A token's index."""
    end: int
    log_p: float


def search(
    nats: Floats, previous: Ints, log_level: float, tokens: Tokens, context: int
) -> tuple[float, list[Passage]]:
    """The best passage's log p-value, and the passages that reach `log_level`. Linear in the text."""
    starts = np.count_nonzero(previous < np.arange(len(nats)) // STRETCH * STRETCH)
    if not starts:
        return 0.0, []
    price = math.log(starts)
    best, runs = _scan(nats, previous, price - log_level)
    passages: list[Passage] = []
    for origin, peak, stop, evidence in runs:
        first = max(origin - STRETCH, min(passages[-1].end, peak) if passages else 0)
        counted = np.where(previous[first:stop] < origin, nats[first:stop], 0.0)
        sums, seams = np.append(0.0, np.cumsum(counted)), tokens.seams[first : stop + 1]
        # A passage's own first tokens show no mark, because their contexts lie outside it.
        marked_from = np.minimum(np.arange(peak - first + 1) + context, peak - first)
        start = _median(-sums[marked_from], seams[: peak - first + 1])
        end = start + 1 + _median(sums[start + 1 :], seams[start + 1 :])
        passages.append(Passage(first + start, first + end, price - evidence))
    return min(0.0, price - best), passages


def _median(log_likelihoods: Floats, prior: Floats) -> int:
    """Of a boundary's posterior. It is wrong by fewer tokens than the likeliest boundary is."""
    mass = np.cumsum(np.exp(log_likelihoods - log_likelihoods.max()) * prior)
    return int(np.searchsorted(mass, mass[-1] / 2))


@kernel
def _scan(nats: Floats, previous: Ints, enough: float) -> tuple[float, list[tuple[int, int, int, float]]]:
    """The highest ln R, and (origin, peak, stop, ln R at the peak) of each run that reached `enough`."""
    runs = []
    best, origin = -np.inf, 0
    while origin < len(nats):
        last_start = (origin // STRETCH + 1) * STRETCH
        evidence = top = -np.inf
        peak = latest = t = origin
        while t < len(nats):
            if t >= last_start and (evidence < 0 or t - latest > STRETCH):
                break
            if top >= enough and evidence < top - DROP:
                break
            if previous[t] < origin:
                if t < last_start and evidence < 40:
                    evidence = math.log(1 + math.exp(evidence))
                evidence += nats[t]
                latest = t
                if evidence > top:
                    top, peak = evidence, t
            t += 1
        best = max(best, top)
        if top >= enough:
            runs.append((origin, peak, t, top))
        origin = peak + 1 if top >= enough else last_start
    return best, runs
