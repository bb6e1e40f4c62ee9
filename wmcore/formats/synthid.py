"""SynthID-Text's two hashes, and the two libraries named after it.

transformers looks each g-value up in a table of random bits. DeepMind's repository mixes it out of the hash.
"""

import hashlib
import re
from collections.abc import Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from random import Random
from types import MappingProxyType
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from wmcore.arrays import Array, Flags, Hashes, Ints, inline, kernel
from wmcore.errors import WmlensError
from wmcore.formats import models
from wmcore.formats.format import CommandLine, Export, Fields, Format, PublishedKey, Sibling
from wmcore.formats.generation_config import generation_config
from wmcore.formats.params import Count, DeviceParams, Params, Seed, Signed, Unused
from wmcore.formats.scheme import Scheme
from wmcore.laws.law import Null
from wmcore.laws.tournament import Tournament
from wmcore.rng import Generator

LayerKeys = Annotated[list[Signed], Field(min_length=1, max_length=1024)]
NgramLength = Annotated[int, Field(ge=2, le=256)]

SYNTHID_KEYS = (
    *(654, 400, 836, 123, 340, 443, 597, 160, 57, 29, 590, 639, 13, 715, 468),
    *(990, 966, 226, 324, 585, 118, 504, 421, 521, 129, 669, 732, 225, 90, 960),
)
TABLE_HASH = Sibling("transformers-synthid", {})
OTHER_HASH = Sibling("deepmind-synthid", {"sampling_table_size": None, "sampling_table_seed": None})
"""The same layers under each of the two hashes."""
_SAMPLE = 1 << 16


def are_published_layers(keys: Sequence[int]) -> bool:
    return set(keys) <= set(SYNTHID_KEYS)


def fresh_layers(source: Random) -> Fields:
    return {"keys": source.sample(range(2**31), 30)}


@inline
def _step(state: int, value: int) -> int:
    return (state + value) * 6364136223846793005 + 1


@kernel
def _fold(start: int, windows: Ints) -> Ints:
    states = np.full(len(windows), start, np.int64)
    for i in range(len(windows)):
        for token in windows[i]:
            states[i] = _step(states[i], token)
    return states


@kernel
def _look_up(states: Ints, keys: Ints, table: Flags) -> Flags:
    size = len(table)
    g_values = np.empty((len(states), len(keys)), np.bool_)
    for i in range(len(states)):
        for layer in range(len(keys)):
            index = _step(states[i], keys[layer])
            g_values[i, layer] = table[index % size if size & (size - 1) else index & (size - 1)]
    return g_values


@kernel
def _mix(states: Ints, keys: Ints) -> Flags:
    g_values = np.empty((len(states), len(keys)), np.bool_)
    mixed = np.empty(len(keys), np.int64)
    for i in range(len(states)):
        for layer in range(len(keys)):
            mixed[layer] = _step(states[i], keys[layer])
        for _ in range(4):
            for layer in range(len(keys)):
                mixed[layer] = _step(_step(_step(mixed[layer], 1) >> 5, 1) >> 5, 1) >> 5
        for layer in range(len(keys)):
            g_values[i, layer] = (mixed[layer] >> 30) & 1
    return g_values


@dataclass(frozen=True, repr=False, kw_only=True)
class Layers(Scheme):
    keys: tuple[int, ...]

    @property
    def law(self) -> Tournament:
        return Tournament(len(self.keys))

    def null(self) -> Null:
        """Neither hash gives fair, independent layers, so random n-grams go through the real one."""
        windows = np.random.RandomState(0).randint(0, 2**17, (_SAMPLE, 4)).astype(np.int64)
        return Null.of(self.pivots(windows), sampled=True)


@dataclass(frozen=True, repr=False, kw_only=True)
class TableLayers(Layers):
    generator: Generator
    table_size: int
    table_seed: int

    @cached_property
    def _table(self) -> Flags:
        return self.generator.bits(self.table_seed, self.table_size)

    @property
    def _reads_low_bits(self) -> bool:
        """With a table whose size is a power of two, the hash's high bits never matter."""
        return self.table_size.bit_count() == 1

    def null(self) -> Null:
        if not self._reads_low_bits or self.table_size > 4 * _SAMPLE:
            return super().null()
        return Null.of(_look_up(np.arange(self.table_size), np.array(self.keys), self._table), sampled=False)

    def coins(self, windows: Ints) -> Hashes:
        states = _fold(1, windows)
        return (states % self.table_size if self._reads_low_bits else states).astype(np.uint64)

    def pivots(self, windows: Ints) -> Array:
        return _look_up(_fold(1, windows), np.array(self.keys), self._table)


@dataclass(frozen=True, repr=False, kw_only=True)
class MixedLayers(Layers):
    def pivots(self, windows: Ints) -> Array:
        keys = np.array(self.keys, "<i8")
        start = int.from_bytes(hashlib.sha256(keys.tobytes()).digest(), "big") % (2**63 - 1)
        return _mix(_fold(start, windows), keys)


class TransformersSynthId(DeviceParams):
    secret_fields = ("keys",)
    context_field = "ngram_len"

    ngram_len: NgramLength
    keys: LayerKeys
    sampling_table_size: Annotated[int, Field(ge=16, le=2**24)] = 65536
    sampling_table_seed: Seed = 0
    context_history_size: Count = 1024
    skip_first_ngram_calls: Unused = None
    debug_mode: Unused = None

    def is_published(self, known: Set[int]) -> bool:
        return are_published_layers(self.keys)

    def layer_fields(self) -> dict[str, Any]:
        return {"keys": tuple(self.keys), "context": self.ngram_len - 1, "history": self.context_history_size}

    def schemes(self) -> list[Scheme]:
        table: dict[str, Any] = {
            "table_size": self.sampling_table_size,
            "table_seed": self.sampling_table_seed,
        }
        return [TableLayers(generator=self.generator, **self.layer_fields() | table)]


class DeepMindSynthId(TransformersSynthId):
    """The release on PyPI has the `sampling_table_*` fields and transformers' hash. The repository has neither."""

    ngram_len: NgramLength = 5
    keys: LayerKeys = Field(default_factory=lambda: list(SYNTHID_KEYS))
    device: Unused = None
    temperature: Unused = None
    top_k: Unused = None
    apply_top_k: Unused = None
    num_leaves: Unused = None

    @property
    def _has_table(self) -> bool:
        return bool(self.model_fields_set & {"sampling_table_size", "sampling_table_seed"})

    def unsettled(self, widths: Sequence[int]) -> dict[str, Sequence[Any]]:
        return super().unsettled(widths) if self._has_table else {}

    def schemes(self) -> list[Scheme]:
        return super().schemes() if self._has_table else [MixedLayers(**self.layer_fields())]


class TransformersSynthIdFormat(Format):
    name = "transformers-synthid"
    sections = ("watermarking_config",)
    command_line = CommandLine("llama", "synthid-keys", ("model", "m", "hf-repo", "hf"))
    engine = "transformers"
    published_keys = (
        PublishedKey(
            "transformers SynthID example",
            {"ngram_len": 5, "keys": list(SYNTHID_KEYS[:9])},
            on_cpu=models.ON_A_MAC | {models.GEMMA_3},
        ),
    )
    new_defaults = MappingProxyType({"ngram_len": 5})

    def parse(self, params: Fields) -> Params:
        return TransformersSynthId.model_validate(params)

    def stand_in_secret(self, params: Fields) -> Fields:
        return {"keys": [0]}

    def from_option(self, value: str) -> Fields:
        """llama.cpp's proposed sampler has transformers' hash, with its table from the CPU generator."""
        if not re.fullmatch(r"-?\d{1,19}(\s*,\s*-?\d{1,19})*", value, re.ASCII):
            raise WmlensError("--synthid-keys is not a list of whole numbers", "Put commas between them.")
        return {"keys": [int(key) for key in value.split(",")], "ngram_len": 5, "rng": "cpu"}

    def siblings(self, settings: Params) -> list[Sibling]:
        return [OTHER_HASH]

    def export(self, settings: Params) -> Export:
        table = ("sampling_table_size", "sampling_table_seed")
        return generation_config(settings, "ngram_len", "keys", "context_history_size", *table)

    def fresh_secret(self, settings: Params, source: Random) -> Fields:
        return fresh_layers(source)


class DeepMindSynthIdFormat(Format):
    name = "deepmind-synthid"
    published_keys = (PublishedKey("DeepMind SynthID default"),)

    def parse(self, params: Fields) -> Params:
        return DeepMindSynthId.model_validate(params)

    def fresh_secret(self, settings: Params, source: Random) -> Fields:
        return fresh_layers(source)

    def siblings(self, settings: Params) -> list[Sibling]:
        return [TABLE_HASH, OTHER_HASH]
