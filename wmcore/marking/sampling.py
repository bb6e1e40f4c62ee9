"""From a model's logits to the chances of the few tokens that it may write next."""

from dataclasses import dataclass

import numpy as np

from wmcore.arrays import Floats


@dataclass(frozen=True)
class Sampling:
    temperature: float = 1.0
    top_k: int = 50
    """0 keeps every token."""
    top_p: float = 1.0
    min_p: float = 0.0
    """Tokens below this share of the likeliest one's chance are dropped."""

    def __post_init__(self) -> None:
        if not (self.temperature > 0 and self.top_k >= 0 and 0 < self.top_p <= 1 and 0 <= self.min_p <= 1):
            raise ValueError("sampling needs temperature > 0, top_k >= 0, 0 < top_p <= 1 and 0 <= min_p <= 1")

    def chances(self, logits: Floats) -> Floats:
        """For logits in falling order: the chances of the leading ones that are kept."""
        weights = np.exp((logits[: self.top_k or None] - logits[0]) / self.temperature)
        ahead = (np.cumsum(weights) - weights) / weights.sum()
        kept = weights[(weights > 0) & (weights >= self.min_p) & (ahead < self.top_p)]
        return np.asarray(kept / kept.sum())
