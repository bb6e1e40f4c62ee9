"""MarkLLM's DIP and Unbiased, which move probability towards the end of a permutation of the vocabulary."""

import hashlib
import math
import random
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from wmcore.arrays import Hashes, Ints
from wmcore.formats.green import ShuffledList, ShuffledParams
from wmcore.formats.params import Context, Seed, Share, Unused
from wmcore.formats.scheme import UNLIMITED, Scheme
from wmcore.rng.digest import digest


@dataclass(frozen=True, repr=False, kw_only=True)
class DigestList(ShuffledList):
    key: int

    @cached_property
    def _secret(self) -> bytes:
        return random.Random(self.key).getrandbits(1024).to_bytes(128, "big")

    def coins(self, windows: Ints) -> Hashes:
        """Without the costly seeds. Two contexts share one by chance for a few tokens in two million."""
        return digest(windows)

    def seeds(self, windows: Ints) -> Hashes:
        """Each context's SHA-256 mod 2^32 - 1, which is the sum of its eight words, as 2^32 leaves 1."""
        contexts, size, secret = windows[:, :-1].astype("<i8").tobytes(), 8 * self.context, self._secret
        digests = [
            hashlib.sha256(contexts[i : i + size] + secret).digest() for i in range(0, len(contexts), size)
        ]
        words = np.frombuffer(b"".join(digests), ">u4").reshape(-1, 8)
        return np.asarray(words.sum(axis=1, dtype=np.uint64) % np.uint64(2**32 - 1))


class Dip(ShuffledParams):
    """And Unbiased, which is the same with `alpha` 0.5."""

    secret_fields = ("key",)
    context_field = "prefix_length"

    algorithm_name: str
    key: Seed = 42
    prefix_length: Context = 5
    gamma: Share = 0.5
    """Where the detector cuts the permutation. The marker has no such setting."""
    alpha: Annotated[float, Field(gt=0, le=0.5)] = 0.45
    ignore_history_generation: int | bool = False
    ignore_history_detection: Unused = None
    z_threshold: Unused = None
    type: Unused = None
    n_grid: Unused = None
    p_threshold: Unused = None

    @model_validator(mode="after")
    def _covered(self) -> Self:
        if self.type == "delta":
            raise ValueError(
                "Unbiased of type 'delta' is not covered, as only the model itself can detect it"
            )
        if self.type is not None:
            raise ValueError(
                "Unbiased with a 'type' is not covered, as those releases ignore 'key' and draw a secret that is"
                " lost (if random.seed(key) was called just before, leave 'type' out)"
            )
        return self

    def schemes(self) -> list[Scheme]:
        # A rare token's chance is multiplied by 1 - 2 alpha in the first half, and by 1 + 2 alpha in the second.
        # Likelier tokens straddle the cuts, so more than DIP's default is never assumed.
        alpha = min(self.alpha, 0.45)
        fields = self.list_fields(self.gamma, math.log((1 + 2 * alpha) / (1 - 2 * alpha)))
        fields |= {"head": math.ceil(self.gamma * self.width) - 1, "head_is_green": False}
        history = 0 if self.ignore_history_generation else UNLIMITED
        return [DigestList(key=self.key, context=self.prefix_length, history=history, **fields)]
