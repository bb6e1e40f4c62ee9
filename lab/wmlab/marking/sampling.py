"""Sampling from a tensor of logits."""

from typing import Any

from wmcore.arrays import Floats, Ints
from wmcore.marking import sampling

PLAIN_GENERATION: dict[str, Any] = {
    "num_beams": 1,
    "temperature": 1.0,
    "top_k": 0,
    "top_p": 1.0,
    "repetition_penalty": 1.0,
    "watermarking_config": None,
}
"""Arguments for `generate` that switch off what a model's own configuration would do to its logits."""


class Sampling(sampling.Sampling):
    def candidates(self, logits: Any) -> list[tuple[Ints, Floats]]:
        """For each row of a tensor: the tokens left, likeliest first, and their chances."""
        top = logits.float().topk(min(self.top_k or logits.shape[-1], logits.shape[-1]))
        rows = zip(
            top.indices.cpu().numpy(), map(self.chances, top.values.cpu().double().numpy()), strict=True
        )
        return [(tokens[: len(chances)], chances) for tokens, chances in rows]
