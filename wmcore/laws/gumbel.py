"""The key gives every token a uniform u, and the token with the highest u^(1/p) is written."""

from dataclasses import dataclass

import numpy as np

from wmcore.arrays import Array, Floats
from wmcore.laws.law import GRID, Law, Null, z_score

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
        # Speculative decoding uses both keys whatever the configured chances are.
        chances = np.maximum(self.chances, 0.1)
        bins = gumbel_bins(pivots)
        return np.asarray(sum(c * GUMBEL_RATIOS[bins[:, k]] for k, c in enumerate(chances / chances.sum())))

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
