"""The search for marked passages: a weighted Shiryaev-Roberts sum, which pays exactly for looking everywhere.

R sums, over every start and regime, its share of the budget times the likelihood ratio of the run from that
start to here. On unmarked text, R plus the shares still to come is a martingale that starts at 1. So
P(R ever reaches x) <= 1/x, for any law and any length.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wmcore.arrays import Array, Floats, Ints, kernel
from wmcore.evidence.cues import Cues

STRETCH = 128
"""Runs that start in one stretch of tokens count repeats from that stretch on. Counting them from the
document's start would let a long essay mask a passage's common word pairs."""

DROP = 10.0
"""A passage is over once its evidence has fallen this many nats, so unmarked text between two passages is
not swallowed by their strength."""

NEVER = np.iinfo(np.int64).max
"""The `previous` of a position that must not be scored at all."""

_STARTS = np.array([1, 6, 30, 100])
"""How likely a paste is to start at any one token, at a sentence, at a paragraph, and with the text."""
_ENDS = np.array([[1, 4, 10, 100], [1, 12, 40, 100], [1, 15, 200, 300], [1, 15, 200, 600]])
"""The same for its end, in a row for each start: what starts with a paragraph mostly ends with one."""
_USUAL_TOKENS = 100

_RESCALE = 1e100
"""A sum that grows past this is divided by it, so that it cannot overflow."""


@dataclass(frozen=True)
class Passage:
    start: int
    """A token's index."""
    end: int
    log_p: float


class Run(NamedTuple):
    """A stretch over which R reached the level that was asked for."""

    origin: int
    peak: int
    stop: int
    evidence: float
    """ln R at the peak."""
    regime: int
    """The one that gave the most of it."""


def search(
    odds: Floats, previous: Ints, cues: Cues, context: int, log_level: float
) -> tuple[float, list[Run]]:
    """The highest ln R, and the runs whose p-value reaches `log_level`. Linear in the text.

    `odds` has each token's likelihood ratio in each regime.
    """
    best, runs = _scan(odds, previous, cues.places, cues.start_shares, context, -log_level)
    return best, [Run(*run) for run in runs]


def located(runs: list[Run], odds: Floats, previous: Ints, cues: Cues, context: int) -> list[Passage]:
    """The passage that each run has found."""
    passages: list[Passage] = []
    edges = np.append(cues.places, len(_STARTS) - 1) if runs else cues.places
    for origin, last, stop, evidence, _ in runs:
        first = max(origin - STRETCH, min(passages[-1].end, last) if passages else 0)
        counted = np.where(previous[first:stop, None] < origin, nats_of(odds[first:stop]), 0.0)
        by_regime = np.vstack([np.zeros(odds.shape[1]), np.cumsum(counted, axis=0)])
        # The edges go by the regime that fits its best stretch best, wherever that starts.
        climbs = (by_regime - np.minimum.accumulate(by_regime))[1:]
        peak, regime = divmod(int(climbs.argmax()), odds.shape[1])
        sums, places, before = by_regime[:, regime], edges[first : stop + 1], np.arange(peak + 1)
        # A passage's own first tokens show no mark, because their contexts lie outside it.
        marked_from = np.minimum(before + context, peak)
        start = _median(-sums[marked_from], _STARTS[places[before]] * _of_length(before[::-1]))
        lengths = np.arange(1, len(sums) - start)
        ends = _ENDS[places[start], places[start + 1 :]]
        end = start + 1 + _median(sums[start + 1 :], ends * _of_length(lengths))
        passages.append(Passage(first + start, first + end, -evidence))
    return passages


def nats_of(odds: Floats) -> Floats:
    return np.log(np.maximum(odds, 1e-40))


def _of_length(tokens: Ints) -> Floats:
    """The prior on a passage's length. Without it, a weak passage would spread over the unmarked text around it."""
    return np.asarray(1 / (_USUAL_TOKENS + tokens) ** 2)


def _median(log_likelihoods: Floats, prior: Floats) -> int:
    """Of a boundary's posterior. It is wrong by fewer tokens than the likeliest boundary is."""
    mass = np.cumsum(np.exp(log_likelihoods - log_likelihoods.max()) * prior)
    return int(np.searchsorted(mass, mass[-1] / 2))


@kernel
def _scan(
    odds: Floats, previous: Ints, places: Array, shares: Floats, context: int, enough: float
) -> tuple[float, list[tuple[int, int, int, float, int]]]:
    runs = []
    sums, drop, needed = np.empty(len(shares)), math.exp(-DROP), math.exp(min(enough, 700.0))
    best, origin = -np.inf, 0
    while origin < len(odds):
        last_start = (origin // STRETCH + 1) * STRETCH
        sums[:], total, top, unit, rescaled, regime = 0.0, 0.0, 0.0, 1.0, 0, 0
        peak = latest = t = origin
        while t < len(odds):
            if t >= last_start and (total * len(odds) < unit or t - latest > STRETCH):
                break
            if top >= needed * unit and total < top * drop:
                break
            # A passage's first tokens show no mark, so its run starts `context` tokens into it.
            if context <= t < last_start:
                for r in range(len(sums)):
                    sums[r] += shares[r, places[t - context]] * unit
            if previous[t] < origin:
                latest, total = t, 0.0
                for r in range(len(sums)):
                    sums[r] *= odds[t, r]
                    total += sums[r]
                if total > top:
                    top, peak, regime = total, t, int(sums.argmax())
                if total > _RESCALE:
                    sums /= _RESCALE
                    total, top, unit, rescaled = (
                        total / _RESCALE,
                        top / _RESCALE,
                        unit / _RESCALE,
                        rescaled + 1,
                    )
            t += 1
        evidence = math.log(top) + rescaled * math.log(_RESCALE) if top else -np.inf
        best = max(best, evidence)
        if evidence >= enough:
            runs.append((origin, peak, t, evidence, regime))
        origin = peak + 1 if evidence >= enough else last_start
    return best, runs
