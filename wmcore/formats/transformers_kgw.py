"""The green list built into Hugging Face transformers: `WatermarkingConfig`."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from wmcore.arrays import Array, Hashes, Ints
from wmcore.formats import models
from wmcore.formats.format import Export, Fields, Format, PublishedKey, Sibling
from wmcore.formats.generation_config import generation_config
from wmcore.formats.green import (
    HASH_TABLE,
    KGW_KEY,
    LeftHash,
    ShuffledList,
    ShuffledParams,
    permutation,
    signed_seeds,
)
from wmcore.formats.params import Bias, Context, Params, Seed, Share, Unused
from wmcore.formats.scheme import Scheme, wrapped


@dataclass(frozen=True, repr=False, kw_only=True)
class SelfHash(ShuffledList):
    """The seed is the least of key * H(w) * H(token) over a window that ends with the token itself."""

    key: int

    @cached_property
    def _table(self) -> Array:
        return permutation(self.generator, self.key, HASH_TABLE, self.vocab_size)

    def seeds(self, windows: Ints) -> Hashes:
        hashed = self._table[windows].astype(np.int64) + 1
        return signed_seeds((wrapped(self.key) * hashed * hashed[:, -1:]).min(axis=1))


class TransformersKgw(ShuffledParams):
    secret_fields = ("hashing_key",)
    share_field = "greenlist_ratio"
    context_field = "context_width"

    greenlist_ratio: Share = 0.25
    bias: Bias = 2.0
    hashing_key: Seed = KGW_KEY
    seeding_scheme: Literal["lefthash", "selfhash"] = "lefthash"
    context_width: Context = 1
    ignore_repeated_ngrams: Unused = None
    z_threshold: Unused = None

    def shuffled_table(self) -> int:
        return HASH_TABLE if self.seeding_scheme == "selfhash" else 0

    def schemes(self) -> list[Scheme]:
        common = self.list_fields(self.greenlist_ratio, self.bias)
        if self.seeding_scheme == "lefthash":
            return [LeftHash(key=self.hashing_key, **common)]
        return [SelfHash(key=self.hashing_key, context=self.context_width - 1, **common)]


class TransformersKgwFormat(Format):
    name = "transformers-kgw"
    sections = ("watermarking_config",)
    outer_fields = ("transformers_version", "eos_token_id")
    engine = "transformers"
    published_secrets = (KGW_KEY,)
    published_keys = (
        PublishedKey("transformers default", on_cpu=models.ON_A_MAC),
        PublishedKey(
            "transformers selfhash default",
            {"seeding_scheme": "selfhash"},
            models.RESEARCH | {models.GEMMA_3},
            cards={"A100": 221184, "H100": 270336},
        ),
    )

    def parse(self, params: Fields) -> Params:
        return TransformersKgw.model_validate(params)

    def export(self, settings: Params) -> Export:
        return generation_config(
            settings, "greenlist_ratio", "bias", "hashing_key", "seeding_scheme", "context_width"
        )

    def siblings(self, settings: Params) -> list[Sibling]:
        return [Sibling(self.name, {"seeding_scheme": name}) for name in ("lefthash", "selfhash")]
