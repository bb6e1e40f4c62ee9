"""Draws from the model meet in layers of a tournament, which the higher g-value wins."""

from dataclasses import dataclass

import numpy as np

from wmcore.arrays import Array, Floats, kernel
from wmcore.laws.law import GRID, Law, z_score


@dataclass(frozen=True)
class Tournament(Law):
    """A pivot is the token's g-value in each layer, in order."""

    depth: int

    def ratios(self, pivots: Array) -> Floats:
        return _play(pivots, GRID)

    def classic(self, pivots: Array) -> Floats:
        return np.asarray(pivots.sum(axis=1), np.float64)

    def figures(self, pivots: Array) -> dict[str, float]:
        by_layer = pivots.mean(axis=0)
        return {
            "mean g-value": float(by_layer.mean()),
            "weighted mean g-value": float(np.average(by_layer, weights=np.linspace(10, 1, self.depth))),
            "z": z_score(self.classic(pivots), self.depth / 2, self.depth / 4),
        }


_COLLISION, _COLLAPSE = 0.2, 0.15
"""The chance that two of a token's rivals are the same one, and how fast each layer raises it."""


@kernel
def _play(g_values: Array, grid: Floats) -> Floats:
    """A token's expected probability q after every layer, over what it was before.

    A layer moves q by q(1 - q) times its own g-value less its rivals' mean. That mean is unseen and noisy, as
    the rivals are few, so q has a variance too, which makes later layers tell less.
    """
    odds = np.empty((len(grid), len(g_values)))
    for start in range(0, len(g_values), 256):
        wins = np.ascontiguousarray(g_values[start : start + 256].T) - 0.5
        for k in range(len(grid)):
            q = odds[k, start : start + 256]
            q[:], variance, collision = grid[k], np.zeros(len(q)), _COLLISION
            for win in wins:
                for t in range(len(q)):
                    room, stretch = max(q[t] * (1 - q[t]) - variance[t], 0.0), 1 + (1 - 2 * q[t]) * win[t]
                    variance[t] = variance[t] * stretch * stretch + room * room * (collision / 4)
                    q[t] += room * win[t]
                collision += _COLLAPSE * collision * (1 - collision)
            for t in range(len(q)):
                q[t] /= grid[k]
    return odds.T
