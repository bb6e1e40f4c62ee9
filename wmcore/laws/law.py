"""How a pivot is distributed with the mark, against without it.

That depends on the probability p that the model gave the token, which we do not know. So a law yields
one likelihood ratio for each p in `GRID`, to be averaged under a prior.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from wmcore.arrays import Array, Floats

GRID = np.array([1.0, 0.8, 0.55, 0.3, 0.12, 0.04, 0.01, 0.002])
"""p = 1 stands for a token that the model was sure of, or that someone edited. The floor keeps any one
token from deciding."""


@dataclass(frozen=True)
class Null:
    """The pivots of unmarked text."""

    pivots: Array
    weights: Floats
    sampled: bool = False
    """The pivots are a random sample, so what is computed from them has a standard error."""

    @classmethod
    def of(cls, pivots: Array, *, sampled: bool) -> "Null":
        return cls(pivots, np.full(len(pivots), 1 / len(pivots)), sampled)


@dataclass(frozen=True)
class Rivals:
    """The tokens that the helper thinks could have come in each token's place."""

    pivots: Array
    """Shape (tokens, rivals, ...): the pivot that each would have had."""
    chances: Floats
    """Shape (tokens, rivals + 1), in proportion. The last is of all the rivals that are not named."""
    noise: Floats
    """Shape (rivals + 1, draws): in each draw, the factor by which the helper may be wrong about each."""


class Law(ABC):
    @abstractmethod
    def ratios(self, pivots: Array) -> Floats:
        """Shape (tokens, len(GRID))."""

    @abstractmethod
    def classic(self, pivots: Array) -> Floats:
        """Each token's value in the engines' own detectors."""

    @abstractmethod
    def figures(self, pivots: Array) -> dict[str, float]:
        """The statistics that the engines' own detectors print, for at least one pivot."""


def z_score(values: Floats, mean: float, variance: float) -> float:
    return float((values.mean() - mean) * math.sqrt(len(values) / variance))
