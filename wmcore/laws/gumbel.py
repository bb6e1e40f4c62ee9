"""The key gives every token a uniform u, and the token with the highest u^(1/p) is written."""

from dataclasses import dataclass

import numpy as np

from wmcore.arrays import Array, Floats, kernel
from wmcore.laws.law import GRID, Law, Null, Rivals, z_score

# u is read in bins of -ln(1 - u), so that the null is a short exact list.
_BINS_PER_NAT = 16
_EDGES = np.append(-np.expm1(-np.arange(12 * _BINS_PER_NAT) / _BINS_PER_NAT), 1.0)
GUMBEL_RATIOS: Floats = np.diff(_EDGES[:, None] ** (1 / GRID), axis=0) / np.diff(_EDGES)[:, None]
"""The mean of u^(1/p - 1)/p in each bin."""


def gumbel_bins(uniforms: Array) -> Array:
    bins = np.minimum(np.log(1 - uniforms) * -_BINS_PER_NAT, len(GUMBEL_RATIOS) - 1)
    return np.asarray(bins, np.uint8)


@dataclass(frozen=True)
class Gumbel(Law):
    """A pivot is the token's uniform u under each key. A coin that we cannot replay picked the key."""

    chances: tuple[float, ...] = (1.0,)

    def ratios(self, pivots: Array) -> Floats:
        bins = gumbel_bins(pivots)
        if len(self.chances) == 1:
            return GUMBEL_RATIOS.take(bins[:, 0], axis=0)
        return np.asarray(sum(c * GUMBEL_RATIOS.take(bins[:, k], axis=0) for k, c in enumerate(self._used)))

    def ratios_among(self, pivots: Array, rivals: Rivals) -> Floats:
        """P(the token wins, given its u and its named rivals') / p."""
        own, others = (
            -np.log(np.clip(u, 1e-300, 1 - 1e-12, dtype=np.float64)) for u in (pivots, rivals.pivots)
        )
        races = (
            c * _race(own[:, k].copy(), others[..., k].copy(), rivals.chances, rivals.noise, GRID)
            for k, c in enumerate(self._used)
        )
        return np.asarray(sum(races))

    @property
    def _used(self) -> list[float]:
        """Speculative decoding uses both keys whatever the configured chances are."""
        chances = [max(chance, 0.1) for chance in self.chances]
        return [chance / sum(chances) for chance in chances]

    def null(self) -> Null:
        bins = np.indices([len(GUMBEL_RATIOS)] * len(self.chances)).reshape(len(self.chances), -1).T
        return Null((_EDGES[bins] + _EDGES[bins + 1]) / 2, np.diff(_EDGES)[bins].prod(axis=1))

    def classic(self, pivots: Array) -> Floats:
        return np.asarray(-np.log1p(-pivots) @ np.array(self.chances))

    def figures(self, pivots: Array) -> dict[str, float]:
        scores = self.classic(pivots)
        return {
            "mean -ln(1 - u)": float(scores.mean()),
            "z": z_score(scores, 1, sum(c * c for c in self.chances)),
        }


@kernel
def _race(own: Floats, others: Floats, chances: Floats, noise: Floats, grid: Floats) -> Floats:
    """Each token has a time, -ln u, and the least time over probability wins."""
    draws = noise.shape[1]
    odds = np.zeros((len(own), len(grid)))
    total, fastest = np.empty(draws), np.empty(draws)
    for t in range(len(own)):
        unnamed = chances[t, -1] * noise[-1]
        total[:], fastest[:] = unnamed, 0.0
        for rival in range(others.shape[1]):
            speed = chances[t, rival] / others[t, rival]
            for d in range(draws):
                total[d] += chances[t, rival] * noise[rival, d]
                fastest[d] = max(fastest[d], speed * noise[rival, d])
        for k, p in enumerate(grid):
            for d in range(draws):
                to_beat = own[t] * (1 - p) / (p * total[d])
                if to_beat * fastest[d] < 1:
                    odds[t, k] += np.exp(-to_beat * unnamed[d]) / (p * draws)
    return odds
