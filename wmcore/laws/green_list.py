"""A share of the vocabulary is green, and the mark adds a bias to green tokens' logits."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wmcore.arrays import Array, Floats
from wmcore.laws.law import GRID, Law, Null, z_score


@dataclass(frozen=True)
class GreenList(Law):
    """A pivot is whether the token is green."""

    share: float
    bias: float

    def ratios(self, pivots: Array) -> Floats:
        return self._ratios_by_colour.take(pivots.astype(np.intp), axis=0)

    @cached_property
    def _ratios_by_colour(self) -> Floats:
        # A larger bias is a hard list, whose red tokens all come from edits.
        boost = np.exp(min(self.bias, 10.0) * (1 - GRID))
        return np.asarray(np.stack([np.ones_like(boost), boost]) / (1 - self.share + self.share * boost))

    def null(self) -> Null:
        return Null(np.array([False, True]), np.array([1 - self.share, self.share]))

    def classic(self, pivots: Array) -> Floats:
        return pivots.astype(np.float64)

    def figures(self, pivots: Array) -> dict[str, float]:
        z = z_score(self.classic(pivots), self.share, self.share * (1 - self.share))
        return {"green share": float(pivots.mean()), "z": z}
