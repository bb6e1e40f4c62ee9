"""The MarkLLM toolkit. A name that it shares with another library does not mean shared bits."""

from collections.abc import Set
from dataclasses import dataclass, field
from functools import cached_property
from random import Random
from types import MappingProxyType
from typing import Any, Literal

import numpy as np
from pydantic import Field

from wmcore.arrays import Array, Hashes, Ints
from wmcore.formats import models
from wmcore.formats.dipmark import Dip
from wmcore.formats.format import Fields, Format, PublishedKey, Sibling
from wmcore.formats.green import KGW_KEY, LeftHash, ShuffledList, ShuffledParams, exact_seeds, permutation
from wmcore.formats.kuditipudi import ExpSequence, ItsSequence, Rows
from wmcore.formats.params import (
    Bias,
    Context,
    DeviceParams,
    Params,
    Seed,
    Share,
    Signed,
    Unused,
    Width,
    WidthParams,
)
from wmcore.formats.scheme import GumbelScheme, KeySequence, Scheme, seeded_coins
from wmcore.formats.synthid import (
    OTHER_HASH,
    SYNTHID_KEYS,
    LayerKeys,
    NgramLength,
    TransformersSynthId,
    fresh_layers,
)
from wmcore.formats.three_bricks import SALT, ContextHash, HashedGumbel
from wmcore.formats.unigram import FixedList
from wmcore.rng.mersenne import Stream, words_at
from wmcore.rng.torch_cpu import TorchCpu, rand


def _product(windows: Ints, modulus: int) -> Ints:
    """Of each window's context."""
    product = np.ones(len(windows), np.int64)
    for column in windows.T[:-1]:
        product = product * column % modulus
    return product


@dataclass(frozen=True, repr=False, kw_only=True)
class KgwList(ShuffledList):
    key: int
    f_scheme: str
    self_salted: bool

    @cached_property
    def _table(self) -> Array:
        return permutation(self.generator, self.key, self.vocab_size, self.vocab_size)

    def seeds(self, windows: Ints) -> Hashes:
        table, width, context = self._table, self.vocab_size, windows[:, :-1]
        match self.f_scheme:
            case "time":
                f = table[_product(windows, width)]
            case "additive":
                f = table[context.sum(axis=1) % width]
            case "skip":
                f = table[context[:, 0]]
            case _:
                f = table[context].min(axis=1)
        factor = table[windows[:, -1]] if self.self_salted else self.key % width
        return np.asarray(f.astype(np.int64) * factor % width, np.uint64)


@dataclass(frozen=True, repr=False, kw_only=True)
class ProductList(ShuffledList):
    key: int

    def seeds(self, windows: Ints) -> Hashes:
        return exact_seeds(self.key, _product(windows, self.vocab_size))


@dataclass(frozen=True, repr=False, kw_only=True)
class ProductGumbel(GumbelScheme):
    vocab_size: int = field()
    key: int

    def _seeds(self, windows: Ints) -> Hashes:
        return TorchCpu().kept(exact_seeds(self.key, _product(windows, self.vocab_size)))

    def coins(self, windows: Ints) -> Hashes:
        return seeded_coins(self._seeds(windows), windows)

    def pivots(self, windows: Ints) -> Array:
        return rand(words_at(self._seeds(windows), windows[:, -1].copy())).astype(np.float64)[:, None]


class _AnyDevice(WidthParams):
    """For the algorithms that draw on the CPU wherever the model runs."""

    algorithm_name: str
    rng: Literal["cpu", "cuda", "mersenne"] | None = None
    cuda_threads: Unused = None


class _Shuffled(ShuffledParams):
    secret_fields = ("hash_key",)
    share_field = "gamma"
    context_field = "prefix_length"

    algorithm_name: str
    gamma: Share = 0.5
    delta: Bias = 2.0
    hash_key: Seed = KGW_KEY
    prefix_length: Context = 1
    z_threshold: Unused = None

    def keyed_fields(self) -> dict[str, Any]:
        return self.list_fields(self.gamma, self.delta) | {
            "key": self.hash_key,
            "context": self.prefix_length,
        }

    def product_list(self, entropy_floor: float = 0.0) -> Scheme:
        lists = LeftHash if self.prefix_length == 1 else ProductList
        return lists(entropy_floor=entropy_floor, **self.keyed_fields())


class Kgw(_Shuffled):
    f_scheme: Literal["time", "additive", "skip", "min"] = "time"
    window_scheme: Literal["left", "self"] = "left"

    def shuffled_table(self) -> int:
        return self.width

    def schemes(self) -> list[Scheme]:
        return [
            KgwList(f_scheme=self.f_scheme, self_salted=self.window_scheme == "self", **self.keyed_fields())
        ]


class Sweet(_Shuffled):
    """And EWD, which has the same lists."""

    entropy_threshold: float = 0.9

    def schemes(self) -> list[Scheme]:
        floor = self.entropy_threshold if self.algorithm_name == "SWEET" else 0.0
        return [self.product_list(floor)]


class MorphMark(Kgw):
    """KGW's lists, or with `ewd` those of EWD. Only the strength differs, and it varies from token to token."""

    window_scheme: Literal["left"] = "left"
    ewd: bool = False
    delta_ewd: Unused = None
    type: Unused = None
    k_linear: Unused = None
    k_exp: Unused = None
    k_log: Unused = None
    p_0: Unused = None

    def shuffled_table(self) -> int:
        return 0 if self.ewd else self.width

    def schemes(self) -> list[Scheme]:
        return [self.product_list()] if self.ewd else super().schemes()


class PermuteAndFlip(DeviceParams):
    secret_fields = ("seed", "salt_key")
    context_field = "ngram"

    algorithm_name: str
    ngram: Context = 8
    seed: Seed = 0
    salt_key: Seed = SALT
    seeding: Literal["hash"] = "hash"
    payload: Literal[0] = 0
    max_seq_len: Unused = None
    vocab_size: Unused = None

    def schemes(self) -> list[Scheme]:
        hash = ContextHash(self.seed, self.salt_key)
        return [HashedGumbel(hash=hash, generator=self.generator, flipped=True, context=self.ngram)]


class Unigram(_AnyDevice):
    secret_fields = ("hash_key",)
    share_field = "gamma"

    gamma: Share = 0.5
    delta: Bias = 2.0
    hash_key: Signed = KGW_KEY
    z_threshold: Unused = None

    def schemes(self) -> list[Scheme]:
        return [FixedList(key=self.hash_key, share=self.gamma, bias=self.delta, vocab_size=self.width)]


class SynthId(TransformersSynthId):
    algorithm_name: str
    ngram_len: NgramLength = 5
    keys: LayerKeys = Field(default_factory=lambda: list(SYNTHID_KEYS))
    watermark_mode: Literal["non-distortionary", "distortionary"] = "non-distortionary"
    num_leaves: Unused = None
    detector_type: Unused = None
    threshold: Unused = None
    vocab_size: Width | None = None

    def layer_fields(self) -> dict[str, Any]:
        marks_repeats = self.watermark_mode == "distortionary"
        return super().layer_fields() | ({"history": 0} if marks_repeats else {})


class Exp(_AnyDevice):
    secret_fields = ("hash_key",)
    context_field = "prefix_length"

    hash_key: Seed = KGW_KEY
    prefix_length: Context = 4
    threshold: Unused = None
    sequence_length: Unused = None
    top_k: Unused = None

    def schemes(self) -> list[Scheme]:
        return [ProductGumbel(key=self.hash_key, context=self.prefix_length, vocab_size=self.width)]


class Edit(_AnyDevice):
    """EXPEdit and ITSEdit."""

    secret_fields = ("key",)

    key: Seed = 42
    pseudo_length: Rows = 256
    sequence_length: Unused = None
    n_runs: Unused = None
    p_threshold: Unused = None
    top_k: Unused = None

    def schemes(self) -> list[KeySequence]:
        if self.algorithm_name == "EXPEdit":
            return [ExpSequence(seed=self.key, demo=True, rows=self.pseudo_length, vocab_size=self.width)]
        seed = int(Stream(self.key).take(2)[1])
        return [ItsSequence(seed=seed, rows=self.pseudo_length, vocab_size=self.width)]


ALGORITHMS: dict[str, type[Params]] = {
    "KGW": Kgw,
    "Unigram": Unigram,
    "SWEET": Sweet,
    "EWD": Sweet,
    "SynthID": SynthId,
    "EXP": Exp,
    "EXPEdit": Edit,
    "ITSEdit": Edit,
    "DIP": Dip,
    "Unbiased": Dip,
    "PF": PermuteAndFlip,
    "MorphMark": MorphMark,
}


def _published(name: str, algorithm: str, families: Set[str] = models.RESEARCH, **more: Any) -> PublishedKey:
    return PublishedKey(f"MarkLLM {name}", {"algorithm_name": algorithm}, families, **more)


class MarkLlmFormat(Format):
    name = "markllm"
    own_fields = ("algorithm_name",)
    needs_own_field = True
    published_secrets = (42, KGW_KEY)
    published_keys = (
        PublishedKey("SynthID default", {"algorithm_name": "SynthID"}, on_cpu=models.EVERY),
        _published("SWEET", "SWEET"),
        _published("KGW default", "KGW", every_width=True, cards={"GPU": 270336}),
        _published("Unigram default", "Unigram", every_width=True),
        _published("EXP default", "EXP", every_width=True),
        _published("EXPEdit default", "EXPEdit", every_width=True),
        _published("ITSEdit default", "ITSEdit", every_width=True),
        _published(
            "DIP default", "DIP", families=models.EARLY_RESEARCH | {models.QWEN}, on_cpu={models.GPT2}
        ),
        _published("PF default", "PF", families=models.EARLY_RESEARCH | {models.QWEN}, on_cpu={models.GPT2}),
    )
    new_defaults = MappingProxyType({"algorithm_name": "SynthID"})

    def parse(self, params: Fields) -> Params:
        name = params.get("algorithm_name")
        if not isinstance(name, str) or name not in ALGORITHMS:
            refused = f"MarkLLM's {name[:40]!r} is not covered: " if isinstance(name, str) else ""
            raise ValueError(f"{refused}algorithm_name must be one of {', '.join(ALGORITHMS)}")
        return ALGORITHMS[name].model_validate(params)

    def fresh_secret(self, settings: Params, source: Random) -> Fields:
        return (
            fresh_layers(source) if isinstance(settings, SynthId) else super().fresh_secret(settings, source)
        )

    def siblings(self, settings: Params) -> list[Sibling]:
        if isinstance(settings, SynthId):
            return [OTHER_HASH]
        if not isinstance(settings, _Shuffled):
            return []
        kgw = [{"algorithm_name": "KGW", "f_scheme": f} for f in ("time", "additive", "skip", "min")]
        others = [{"algorithm_name": "KGW", "window_scheme": "self"}, {"algorithm_name": "EWD"}]
        return [Sibling(self.name, changes) for changes in kgw + others]
