"""From a model's logits to what a check needs of them, without a second array of their size."""

from typing import NamedTuple

import numba
import numpy as np

from wmcore.arrays import Array, Floats, Ints, kernel

FAVOURITES = 25
"""How many of the likeliest tokens are named for each place: the one that came, perhaps, and 24 rivals."""
_STRETCH = 128
"""Logits are searched in stretches, and a stretch whose greatest is too small is passed over whole."""


class Opinion(NamedTuple):
    """What the helper expected at each place of a text. Logarithms are natural."""

    log_probabilities: Floats
    """Of the token that came."""
    entropies: Floats
    favourites: Ints
    """Shape (tokens, FAVOURITES), likeliest first. The token that came is among them if it is that likely."""
    favourite_log_probabilities: Floats


def summarise(ids: Ints, scores: Array, scales: Array | None = None, offsets: Array | None = None) -> Opinion:
    """`scores` has a row for each of `ids`. A place's logits are its row times its scale, plus `offsets`."""
    scores = np.ascontiguousarray(scores.reshape(len(ids), scores.shape[-1]), np.float32)
    scales = np.ones(len(ids), np.float32) if scales is None else scales
    offsets = np.zeros(scores.shape[1], np.float32) if offsets is None else offsets
    if len(ids) and not 0 <= ids.min() <= ids.max() < len(offsets):
        raise ValueError("a token is outside the model's vocabulary")
    shape = len(ids), min(FAVOURITES, len(offsets))
    opinion = Opinion(np.empty(len(ids)), np.empty(len(ids)), np.zeros(shape, np.int64), np.empty(shape))
    _summarise(ids, (scores, scales, offsets), *opinion)
    return opinion


@kernel
def _summarise(
    ids: Ints,
    logits: tuple[Array, Array, Array],
    chosen: Floats,
    entropies: Floats,
    best: Ints,
    best_logs: Floats,
) -> None:
    scores, scales, offsets = logits
    row = np.empty_like(offsets)
    for place in range(len(ids)):
        scale, logs = scales[place], best_logs[place]
        for token in range(len(row)):
            row[token] = scores[place, token] * scale + offsets[token]
        _find_best(row, best[place], logs)
        peak = np.float32(logs[0])
        total, weighted = _exponential_sums(row, peak)
        logs -= peak + np.log(total)
        chosen[place] = row[ids[place]] - peak - np.log(total)
        entropies[place] = np.log(total) - weighted / total


@kernel
def _find_best(row: Array, tokens: Ints, values: Floats) -> None:
    values[:] = -np.inf
    for start in range(0, len(row), _STRETCH):
        stretch, least = row[start : start + _STRETCH], np.float32(values[-1])
        better = 0
        for offset in range(len(stretch)):
            better += stretch[offset] > least
        if not better:
            continue
        for offset in range(len(stretch)):
            value, rank = stretch[offset], len(values) - 1
            if value > values[rank]:
                while rank and value > values[rank - 1]:
                    values[rank], tokens[rank] = values[rank - 1], tokens[rank - 1]
                    rank -= 1
                values[rank], tokens[rank] = value, start + offset


# The sums may be taken in any order, which lets the loop become vector code.
@numba.njit(cache=True, nogil=True, fastmath={"reassoc", "contract", "nsz"})  # type: ignore[untyped-decorator]
def _exponential_sums(row: Array, peak: np.float32) -> tuple[float, float]:
    """The sums of exp(x) and of x exp(x), for x = row − peak.

    A call of `exp` would keep the loop scalar. So exp(x / 64) is taken from its series, and squared six times.
    """
    total, weighted = np.float32(0), np.float32(0)
    for token in range(len(row)):
        x = row[token] - peak
        x = np.float32(-32) if x < np.float32(-32) else x
        y, power = x * np.float32(1 / 64), np.float32(1 / 720)
        for coefficient in (1 / 120, 1 / 24, 1 / 6, 1 / 2, 1.0, 1.0):
            power = power * y + np.float32(coefficient)
        for _ in range(6):
            power *= power
        total += power
        weighted += power * x
    return float(total), float(weighted)
