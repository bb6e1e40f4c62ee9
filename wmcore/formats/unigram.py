"""Zhao et al.'s Unigram-Watermark: one fixed green list, shuffled by numpy."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from wmcore.arrays import Array, Flags, Ints
from wmcore.formats import models
from wmcore.formats.format import Fields, Format, PublishedKey
from wmcore.formats.params import Bias, Params, Share, Signed, Unused, WidthParams
from wmcore.formats.scheme import Scheme
from wmcore.laws.green_list import GreenList
from wmcore.laws.law import Null


@dataclass(frozen=True, repr=False, kw_only=True)
class FixedList(Scheme):
    vocab_size: int = field()
    key: int
    share: float
    bias: float
    context: int = 0

    @cached_property
    def _green(self) -> Flags:
        hashed = hashlib.sha256(self.key.to_bytes(8, "little", signed=True)).digest()
        order = np.random.default_rng(int.from_bytes(hashed[:4], "little")).permutation(self.vocab_size)
        return order < int(self.share * self.vocab_size)

    @property
    def law(self) -> GreenList:
        return GreenList(int(self.share * self.vocab_size) / self.vocab_size, self.bias)

    def null(self) -> Null:
        return self.law.null()

    def pivots(self, windows: Ints) -> Array:
        return self._green[windows[:, -1]]


class Unigram(WidthParams):
    secret_fields = ("watermark_key", "wm_key")
    share_field = "fraction"

    fraction: Share = 0.5
    strength: Bias = 2.0
    watermark_key: Signed | None = None
    wm_key: Signed | None = None
    """The same, as the scripts spell it."""
    watermark: Unused = None
    """A name for the method, which benchmarks write beside its settings."""
    threshold: Unused = None
    test_min_tokens: Unused = None

    def schemes(self) -> list[Scheme]:
        key = next(iter(self.secrets()), 0)
        return [FixedList(key=key, share=self.fraction, bias=self.strength, vocab_size=self.width)]


class UnigramFormat(Format):
    name = "unigram"
    published_secrets = (0,)
    published_keys = (PublishedKey("Unigram default", {}, models.RESEARCH, every_width=True),)

    def parse(self, params: Fields) -> Params:
        return Unigram.model_validate(params)
