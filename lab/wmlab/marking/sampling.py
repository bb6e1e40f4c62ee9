"""From a model's logits to the few tokens that it may write next."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from wmcore.arrays import Floats, Ints

PLAIN_GENERATION: dict[str, Any] = {
    "num_beams": 1,
    "temperature": 1.0,
    "top_k": 0,
    "top_p": 1.0,
    "repetition_penalty": 1.0,
    "watermarking_config": None,
}
"""Arguments for `generate` that switch off what a model's own configuration would do to its logits."""


@dataclass(frozen=True)
class Sampling:
    temperature: float = 1.0
    top_k: int = 50
    """0 keeps every token."""
    top_p: float = 1.0

    def __post_init__(self) -> None:
        if not (self.temperature > 0 and self.top_k >= 0 and 0 < self.top_p <= 1):
            raise ValueError("sampling needs temperature > 0, top_k >= 0 and 0 < top_p <= 1")

    def candidates(self, logits: Any) -> list[tuple[Ints, Floats]]:
        """For each row of a tensor: the tokens left, likeliest first, and their chances."""
        top = logits.float().topk(min(self.top_k or logits.shape[-1], logits.shape[-1]))
        every = (top.values.cpu().double() / self.temperature).softmax(-1).numpy()
        rows = []
        for tokens, chances in zip(top.indices.cpu().numpy(), every, strict=True):
            kept = (chances > 0) & (np.cumsum(chances) - chances < self.top_p)
            rows.append((tokens[kept], chances[kept] / chances[kept].sum()))
        return rows
