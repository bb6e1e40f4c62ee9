"""The logits processor."""

from typing import Any

import numpy as np
import torch
from transformers import LogitsProcessor

from wmcore.arrays import Floats, Ints
from wmcore.keys.key import Key
from wmcore.marking.rules import Step, is_hard, marked, scheme_of
from wmlab.marking.sampling import PLAIN_GENERATION, Sampling

_WIDE = Sampling(top_k=512)


class WatermarkProcessor(LogitsProcessor):  # type: ignore[misc]
    """Marks every row of a batch: `model.generate(**inputs, **processor.arguments)`.

    `generate` runs a caller's processors before temperature and truncation, but a mark leaves the distribution
    unchanged only if it comes after them. So this one does both itself, as `sampling` says. With `varied`,
    each reply's first few words are drawn without the key, so that asking again gives another reply.
    """

    def __init__(
        self, key: Key, sampling: Sampling | None = None, *, seed: int | None = None, varied: bool = False
    ) -> None:
        self._key, self._sampling, self._varied = key, sampling or Sampling(), varied
        self._random = np.random.default_rng(seed)
        self._schemes: dict[int, Any] = {}
        self._prompts: Ints = np.zeros((0, 0), np.int64)
        self._offsets: list[int] = []
        self._surprises: Floats = np.zeros(0)
        self._offered: list[tuple[Ints, Floats]] = []

    @property
    def arguments(self) -> dict[str, Any]:
        return PLAIN_GENERATION | {"do_sample": True, "logits_processor": [self]}

    def __call__(self, input_ids: Any, scores: Any) -> Any:
        width = scores.shape[-1]
        if width not in self._schemes:
            self._schemes[width] = scheme_of(self._key, width)
        ids, scheme = input_ids.cpu().numpy(), self._schemes[width]
        start = self._prompts.shape[1]
        if ids.shape[1] <= start or not np.array_equal(ids[:, :start], self._prompts):
            self._prompts, self._offsets = ids.copy(), self._random.integers(2**31, size=len(ids)).tolist()
            self._surprises, self._offered = np.full(len(ids), 0.0 if self._varied else np.inf), []
        for row, (tokens, chances) in enumerate(self._offered):
            self._surprises[row] -= np.log(chances[tokens == ids[row, -1]]).sum()
        written = ids.shape[1] - self._prompts.shape[1]
        # A hard list is applied before truncation too, which could otherwise leave only red tokens.
        for sampling in (_WIDE, self._sampling) if is_hard(scheme) else (self._sampling,):
            self._offered, scores = sampling.candidates(scores), torch.full_like(scores, -torch.inf)
            for row, (tokens, chances) in enumerate(self._offered):
                step = Step(ids[row], written, tokens, chances, self._offsets[row], self._surprises[row])
                logs = torch.from_numpy(marked(scheme, step, self._random)).log()
                scores[row, tokens] = logs.to(scores)
        return scores
