"""Draws from the model meet in layers of a tournament, which the higher g-value wins."""

from dataclasses import dataclass

import numpy as np
from numpy import float32 as f32

from wmcore.arrays import Array, Floats, inline, kernel
from wmcore.laws.law import GRID, Law, Rivals, z_score


@dataclass(frozen=True)
class Tournament(Law):
    """A pivot is the token's g-value in each layer, in order."""

    depth: int

    def ratios(self, pivots: Array, means: Floats | None = None) -> Floats:
        """`means` are each layer's mean g-value on unmarked text, by default a half."""
        return _play(pivots, np.full(self.depth, 0.5) if means is None else means, GRID)

    def ratios_among(self, pivots: Array, rivals: Rivals, means: Floats) -> Floats:
        return _play_rivals(pivots, rivals.pivots, rivals.chances, rivals.noise.astype(f32), means, GRID)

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
_AT_ONCE = 256
_NO_SHARE = f32(1e-12)
"""Keeps a beaten rival's share out of the subnormal numbers, which are slow."""


@inline
def _after_layer(q: f32, variance: f32, lead: f32, unseen: f32) -> tuple[f32, f32]:
    """A token's expected probability q, and the variance of that, one layer later.

    A layer moves q by q(1 - q) times the `lead` of its g-value over its rivals' mean. What we cannot see of that
    mean has the variance `unseen`, which passes into q and makes later layers tell less.
    """
    one = f32(1)
    room, stretch = max(q * (one - q) - variance, f32(0)), one + (one - q - q) * lead
    return q + room * lead, variance * stretch * stretch + room * room * unseen


@kernel
def _play(g_values: Array, means: Floats, grid: Floats) -> Floats:
    """A token's expected probability after every layer, over what it was before."""
    odds = np.ones((len(g_values), len(grid)))
    leads = np.empty((len(means), _AT_ONCE), f32)
    q, variance = np.empty(_AT_ONCE, f32), np.empty(_AT_ONCE, f32)
    for start in range(0, len(g_values), _AT_ONCE):
        count = min(_AT_ONCE, len(g_values) - start)
        for t in range(count):
            for layer in range(len(means)):
                leads[layer, t] = g_values[start + t, layer] - means[layer]
        for k in range(1, len(grid)):
            q[:], variance[:], collision = grid[k], 0, _COLLISION
            for lead in leads:
                unseen = f32(collision / 4)
                for t in range(count):
                    q[t], variance[t] = _after_layer(q[t], variance[t], lead[t], unseen)
                collision += _COLLAPSE * collision * (1 - collision)
            for t in range(count):
                odds[start + t, k] = max(q[t], 0) / grid[k]
    return odds


@kernel
def _play_rivals(
    g_values: Array, others: Array, chances: Floats, noise: Array, means: Floats, grid: Floats
) -> Floats:
    """As `_play`, but the rivals' mean in each layer comes from a tournament among the named ones."""
    named, draws = others.shape[1], noise.shape[1]
    odds = np.ones((len(g_values), len(grid)))
    shares, mean = np.empty((named + 1, draws), f32), np.empty(draws, f32)
    q, variance = np.empty((len(grid), draws), f32), np.empty((len(grid), draws), f32)
    g = np.empty(named + 1, f32)
    for t in range(len(g_values)):
        for rival in range(named + 1):
            for d in range(draws):
                shares[rival, d] = chances[t, rival] * noise[rival, d]
        shares /= shares.sum(axis=0)
        for k in range(len(grid)):
            q[k], variance[k] = grid[k], 0
        collision = _COLLISION
        for layer in range(len(means)):
            mean[:] = 0
            for rival in range(named + 1):
                g[rival] = value = f32(others[t, rival, layer] if rival < named else means[layer])
                for d in range(draws):
                    mean[d] += value * shares[rival, d]
            own, spread = f32(g_values[t, layer]), f32(collision / 4)
            for k in range(1, len(grid)):
                for d in range(draws):
                    unseen = spread * shares[named, d] * shares[named, d]
                    q[k, d], variance[k, d] = _after_layer(q[k, d], variance[k, d], own - mean[d], unseen)
            for rival in range(named + 1):
                gain = f32(1) + g[rival]
                for d in range(draws):
                    shares[rival, d] = max(shares[rival, d] * (gain - mean[d]), _NO_SHARE)
            collision += _COLLAPSE * collision * (1 - collision)
        for k in range(1, len(grid)):
            odds[t, k] = max(q[k].mean(), 0) / grid[k]
    return odds
