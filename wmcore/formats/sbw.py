"""Stateless Bernoulli Watermarking: a green list in which each token tosses its own coin."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy import uint64 as u64
from pydantic import model_validator

from wmcore.arrays import Array, Flags, Hashes, Ints, kernel
from wmcore.formats import models
from wmcore.formats.format import Fields, Format, PublishedKey, Sibling
from wmcore.formats.green import KGW_KEY, ShuffledList, ShuffledParams
from wmcore.formats.params import Bias, Params, Share, Signed, Unused
from wmcore.formats.prfs import ALIASES, Prf, table_hash
from wmcore.formats.scheme import Scheme, seeded_coins
from wmcore.laws.green_list import GreenList
from wmcore.laws.law import Null
from wmcore.rng.philox import high, low, philox

_DEFAULT = "gpu-fused-selfhash-fullvocab"
_ALIASES = ALIASES | {"fused-selfhash": ALIASES["selfhash"], "fused-simple_4": "ff-additive_prf-4-False"}
_NAME = re.compile(r"(gpu-)?(ff-\w+-\d+-\w+|[\w-]+?)((?:-\d+|-fullvocab|-cudagraphs|-cpuhash)*)", re.ASCII)
"""Of the endings, only -cpuhash changes the mark."""
_COVERED = ("additive", "anchored_minhash", "minhash", "skipgram")


def _jenkins(values: Ints) -> Ints:
    """In signed 32-bit arithmetic."""
    mixed = (values + 1).astype(np.int32) * np.int32(-63)
    mixed = (mixed ^ mixed >> 17) * np.int32(-511)
    mixed = (mixed ^ mixed << 4) * np.int32(-7)
    mixed ^= mixed << 10
    return (mixed ^ mixed >> 15).astype(np.int64)


@kernel
def _below(seeds: Hashes, tokens: Ints, limit: int) -> Flags:
    green = np.empty(len(seeds), np.bool_)
    for i in range(len(seeds)):
        words = philox(u64(tokens[i] >> 2), u64(0), u64(0), u64(0), low(seeds[i]), high(seeds[i]))
        green[i] = words[tokens[i] & 3] & u64(0x7FFFFFFF) < u64(limit)
    return green


@dataclass(frozen=True, repr=False, kw_only=True)
class BernoulliList(Scheme):
    key: int
    prf: Prf
    uses_table: bool
    share: float
    bias: float

    @property
    def law(self) -> GreenList:
        return GreenList(self.share, self.bias)

    def null(self) -> Null:
        return self.law.null()

    def seeds(self, windows: Ints) -> Hashes:
        return self.prf.wrapping(self.key, windows, table_hash if self.uses_table else _jenkins).view(
            np.uint64
        )

    def coins(self, windows: Ints) -> Hashes:
        return seeded_coins(self.seeds(windows), windows)

    def pivots(self, windows: Ints) -> Array:
        return _below(self.seeds(windows), windows[:, -1].copy(), int(self.share * (2**31 - 1)))


@dataclass(frozen=True, repr=False, kw_only=True)
class PermutedList(ShuffledList):
    """lm-watermarking's list, but for the modulus of its seed."""

    key: int
    prf: Prf

    def seeds(self, windows: Ints) -> Hashes:
        return (self.prf.wrapping(self.key, windows, table_hash) % (2**63 - 1)).astype(np.uint64)


class Sbw(ShuffledParams):
    secret_fields = ("hash_key",)
    share_field = "gamma"

    seeding_scheme: str = _DEFAULT
    hash_key: Signed = KGW_KEY
    gamma: Share = 0.5
    delta: Bias = 2.0
    ignore_repeated_ngrams: Unused = None
    z_threshold: Unused = None
    normalizers: Unused = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        self.prf()
        return self

    def prf(self) -> Prf:
        parts = _NAME.fullmatch(self.seeding_scheme)
        prf = Prf.named(_ALIASES.get(parts[2], parts[2])) if parts else None
        if not prf:
            raise ValueError(f"seeding_scheme must be one of SBW's names, such as {_DEFAULT}")
        if prf.name not in _COVERED:
            raise ValueError(f"seeding_scheme has {prf.name}_prf, which is not covered for SBW")
        return prf

    @property
    def _is_bernoulli(self) -> bool:
        return self.seeding_scheme.startswith("gpu-")

    def unsettled(self, widths: Sequence[int]) -> dict[str, Sequence[Any]]:
        return {} if self._is_bernoulli else super().unsettled(widths)

    def schemes(self) -> list[Scheme]:
        prf = self.prf()
        common: dict[str, Any] = {"key": self.hash_key, "prf": prf, "context": prf.context}
        if not self._is_bernoulli:
            return [PermutedList(**common, **self.list_fields(self.gamma, self.delta))]
        uses_table = "cpuhash" in self.seeding_scheme
        return [BernoulliList(**common, uses_table=uses_table, share=self.gamma, bias=self.delta)]


class SbwFormat(Format):
    name = "sbw"
    needs_own_field = True
    published_secrets = (KGW_KEY,)
    published_keys = (
        PublishedKey("SBW default", {}, models.OPEN_WEIGHTS | {models.GPT2, models.OPT}),
        PublishedKey("SBW example", {"gamma": 0.25}, {models.GPT2, models.LLAMA_3, models.QWEN}),
        PublishedKey(
            "SBW simple_4",
            {"seeding_scheme": "gpu-fused-simple_4", "gamma": 0.25},
            {models.GPT2, models.QWEN},
        ),
        PublishedKey("SBW minhash", {"seeding_scheme": "gpu-minhash", "gamma": 0.25}, {models.GPT2}),
    )

    def parse(self, params: Fields) -> Params:
        return Sbw.model_validate(params)

    def is_named_by(self, config: Fields) -> bool:
        return str(config.get("seeding_scheme")).startswith("gpu-")

    def siblings(self, settings: Params) -> list[Sibling]:
        names = (
            _DEFAULT,
            "gpu-fused-simple_4",
            "gpu-simple_1",
            "gpu-minhash",
            "gpu-skipgram",
            "simple_1",
            "selfhash",
        )
        return [Sibling(self.name, {"seeding_scheme": name}) for name in names]
