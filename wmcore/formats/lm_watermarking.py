"""Kirchenbauer et al.'s lm-watermarking: the basic and extended modules, and the hard red list."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import Any, Literal, Self

from pydantic import model_validator

from wmcore.arrays import Hashes, Ints
from wmcore.formats import models
from wmcore.formats.format import Fields, Format, PublishedKey, Sibling
from wmcore.formats.green import (
    KGW_KEY,
    LeftHash,
    OneSeed,
    ShuffledList,
    ShuffledParams,
)
from wmcore.formats.params import Bias, Params, Seed, Share, Unused
from wmcore.formats.prfs import ALIASES, Prf
from wmcore.formats.scheme import Scheme

_KEY_AT_END = re.compile(r"(ff-.+?)(?:-(\d{1,20}))?", re.ASCII)


@dataclass(frozen=True, repr=False, kw_only=True)
class PrfList(ShuffledList):
    key: int
    prf: Prf

    def seeds(self, windows: Ints) -> Hashes:
        return self.prf.seeds(self.key, windows)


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
        parts = _KEY_AT_END.fullmatch(ALIASES.get(name, name))
        if not parts or not (prf := Prf.named(parts[1])):
            raise ValueError(
                f"seeding_scheme must be {', '.join(ALIASES)} or ff-<prf>-<width>-<True|False>[-<key>]"
            )
        if prf.name == "minskipgram" and prf.width == 1:
            raise ValueError("seeding_scheme minskipgram_prf needs a width of at least 2")
        keys = {int(key) for key in (parts[2], self.hash_key) if key is not None}
        if len(keys) > 1:
            raise ValueError("hash_key differs from the key at the end of seeding_scheme")
        return Seeding(prf.name, prf.width, prf.self_salted, keys.pop() if keys else KGW_KEY)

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
        prf = Prf(seeding.prf, seeding.width, seeding.self_salted)
        if prf == Prf("additive", 1, False):
            return [LeftHash(**common)]
        return [PrfList(prf=prf, context=prf.context, **common)]


class LmWatermarkingFormat(Format):
    name = "lm-watermarking"
    published_secrets = (KGW_KEY,)
    published_keys = tuple(
        PublishedKey(f"lm-watermarking {name}", params, models.RESEARCH, on_cpu, width_is_length=True)
        for name, params, on_cpu in (
            ("basic", {"seeding_scheme": "simple_1", "gamma": 0.5}, models.TINY),
            ("demo", {"seeding_scheme": "simple_1", "gamma": 0.25}, models.SMALL_VOCABULARY),
            ("selfhash default", {}, models.SMALL_VOCABULARY),
            ("minhash default", {"seeding_scheme": "minhash"}, {models.GPT2}),
        )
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

    def siblings(self, settings: Params) -> list[Sibling]:
        assert isinstance(settings, LmWatermarking)
        key = settings.seeding().key
        return [
            Sibling(self.name, {"seeding_scheme": f"{ALIASES[name]}-{key}"}, shown={"seeding_scheme": name})
            for name in ("simple_1", "selfhash", "minhash", "skipgram")
        ]
