"""Kirchenbauer et al.'s lm-watermarking: the basic and extended modules, and the hard red list."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations
from random import Random
from typing import Any, Literal, Self

import numpy as np
from pydantic import model_validator

from wmcore.arrays import Hashes, Ints
from wmcore.formats.format import Fields, Format, PublishedKey
from wmcore.formats.green import (
    HASH_TABLE,
    KGW_KEY,
    LeftHash,
    OneSeed,
    ShuffledList,
    ShuffledParams,
    exact_seeds,
    permutation,
    signed_seeds,
)
from wmcore.formats.params import Bias, Params, Seed, Share, Unused
from wmcore.formats.scheme import Scheme, wrapped
from wmcore.rng.torch_cpu import TorchCpu


def _hash(values: Ints) -> Ints:
    """The table is drawn on the CPU with a fixed seed, whatever the device and the key."""
    table = permutation(TorchCpu(), 2971215073, HASH_TABLE, HASH_TABLE)
    return table[values % HASH_TABLE].astype(np.int64) + 1


def _least_pair(key: np.int64, window: Ints) -> Ints:
    hashed = _hash(key * window).T
    return np.asarray(np.min([a * b for a, b in combinations(hashed, 2)], axis=0))


def _chained(key: np.int64, window: Ints) -> Ints:
    value = np.full(len(window), key)
    for column in window.T:
        value = value * _hash(value * column) % 2**32
    return value


# The key times one of these, in unbounded integers:
_SCALED: dict[str, Callable[[Ints], Ints]] = {
    "additive": lambda c: c.sum(axis=1),
    "multiplicative": lambda c: c.prod(axis=1),
    "minfunc": lambda c: c.min(axis=1),
}
# Or one of these, in signed 64-bit integers that wrap:
_WRAPPING: dict[str, Callable[[np.int64, Ints], Ints]] = {
    "position": lambda k, c: (k * c * np.arange(1, c.shape[1] + 1)).sum(axis=1),
    "skipgram": lambda k, c: _hash(k * c[:, 0]),
    "anchored_skipgram": lambda k, c: _hash(k * c[:, 0]) * _hash(k * c[:, -1]),
    "simple_skip": lambda k, c: _hash(k * c[:, ::2]).prod(axis=1),
    "minhash": lambda k, c: _hash(k * c).min(axis=1),
    "anchored_minhash": lambda k, c: (k * _hash(c) * _hash(c[:, -1:])).min(axis=1),
    "minskipgram": _least_pair,
    "noncomm": _chained,
}
_ALIASES = {
    "simple_1": "ff-additive_prf-1-False",
    "lefthash": "ff-additive_prf-1-False",
    "selfhash": "ff-anchored_minhash_prf-4-True",
    "algorithm-3": "ff-anchored_minhash_prf-4-True",
    "minhash": "ff-minhash_prf-4-False",
    "skipgram": "ff-skipgram_prf-5-False",
}
_FREE_FORM = re.compile(r"ff-(\w+)_prf-([1-9]\d?)-(\w+)(?:-(\d{1,20}))?", re.ASCII)


@dataclass(frozen=True, repr=False, kw_only=True)
class PrfList(ShuffledList):
    key: int
    prf: str
    self_salted: bool

    def seeds(self, windows: Ints) -> Hashes:
        window = windows if self.self_salted else windows[:, :-1]
        if self.prf in _SCALED:
            return exact_seeds(self.key, _SCALED[self.prf](window))
        return signed_seeds(_WRAPPING[self.prf](wrapped(self.key), window))


@dataclass(frozen=True, repr=False)
class Seeding:
    prf: str
    width: int
    self_salted: bool
    key: int


class LmWatermarking(ShuffledParams):
    secret_fields = ("hash_key", "seeding_scheme", "initial_seed")
    share_field = "gamma"

    gamma: Share | None = None
    delta: Bias = 2.0
    seeding_scheme: str | None = None
    hash_key: Seed | None = None
    select_green_tokens: bool = True
    # The first paper's experiment code, in which the head of the permutation is red:
    bl_type: Literal["hard", "soft"] | None = None
    bl_proportion: Share = 0.5
    bl_logit_bias: Bias | None = None
    dynamic_seed: Literal["markov_1", "initial"] = "markov_1"
    initial_seed: Seed | None = None

    ignore_repeated_bigrams: Unused = None
    ignore_repeated_ngrams: Unused = None
    z_threshold: Unused = None
    normalizers: Unused = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        self.seeding()
        if self.dynamic_seed == "initial" and self.initial_seed is None:
            raise ValueError("initial_seed is required when dynamic_seed is 'initial'")
        return self

    @property
    def _red_list(self) -> bool:
        return bool(self.model_fields_set & {"bl_type", "bl_proportion", "dynamic_seed"})

    def seeding(self) -> Seeding:
        # Only the basic module takes `hash_key`, and it has one scheme.
        basic = self.hash_key is not None or self._red_list
        name = self.seeding_scheme or ("simple_1" if basic else "selfhash")
        parts = _FREE_FORM.fullmatch(_ALIASES.get(name, name))
        if not parts or parts[1] not in _SCALED | _WRAPPING:
            raise ValueError(
                f"seeding_scheme must be {', '.join(_ALIASES)} or ff-<prf>-<width>-<True|False>[-<key>]"
            )
        if parts[1] == "minskipgram" and parts[2] == "1":
            raise ValueError("seeding_scheme minskipgram_prf needs a width of at least 2")
        keys = {int(key) for key in (parts[4], self.hash_key) if key is not None}
        if len(keys) > 1:
            raise ValueError("hash_key differs from the key at the end of seeding_scheme")
        return Seeding(parts[1], int(parts[2]), parts[3] == "True", keys.pop() if keys else KGW_KEY)

    def secrets(self) -> list[int]:
        return [self.seeding().key, self.initial_seed or 0]

    def unsettled(self, widths: Sequence[int]) -> dict[str, Sequence[Any]]:
        # Both modules have simple_1, with different defaults.
        either = self.seeding_scheme == "simple_1" and self.hash_key is None and not self._red_list
        return super().unsettled(widths) | ({"gamma": [0.25, 0.5]} if either and self.gamma is None else {})

    def schemes(self) -> list[Scheme]:
        seeding = self.seeding()
        if self._red_list:
            bias = float("inf") if self.bl_type == "hard" else self.bl_logit_bias or self.delta
            red = self.list_fields(self.bl_proportion, bias)
            red["head_is_green"] = False
            if self.dynamic_seed == "initial":
                return [OneSeed(key=seeding.key * (self.initial_seed or 0), **red)]
            return [LeftHash(key=seeding.key, **red)]
        basic = self.hash_key is not None and self.seeding_scheme in (None, "simple_1")
        common = self.list_fields(self.gamma or (0.5 if basic else 0.25), self.delta)
        common["key"] = seeding.key
        if not self.select_green_tokens:
            common |= {"head": self.width - common["head"], "head_is_green": False}
        if (seeding.prf, seeding.width, seeding.self_salted) == ("additive", 1, False):
            return [LeftHash(**common)]
        context = seeding.width - seeding.self_salted
        return [PrfList(prf=seeding.prf, self_salted=seeding.self_salted, context=context, **common)]


class LmWatermarkingFormat(Format):
    name = "lm-watermarking"
    published_secrets = (KGW_KEY,)
    published_keys = (
        PublishedKey(
            "lm-watermarking basic", {"seeding_scheme": "simple_1", "gamma": 0.5}, width_is_length=True
        ),
        PublishedKey(
            "lm-watermarking demo", {"seeding_scheme": "simple_1", "gamma": 0.25}, width_is_length=True
        ),
        PublishedKey("lm-watermarking selfhash default", width_is_length=True),
    )

    def parse(self, params: Fields) -> Params:
        return LmWatermarking.model_validate(params)

    def fresh_secret(self, settings: Params, source: Random) -> Fields:
        assert isinstance(settings, LmWatermarking)
        if settings.seeding_scheme == "simple_1":
            return super().fresh_secret(settings, source)
        # The extended module takes a key only at the end of a free-form scheme.
        seeding, key = settings.seeding(), self.fresh_number(source)
        return {"seeding_scheme": f"ff-{seeding.prf}_prf-{seeding.width}-{seeding.self_salted}-{key}"}
