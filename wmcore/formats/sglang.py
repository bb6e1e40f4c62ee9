"""SGLang's two marks: Gumbel-max on MurmurHash3, and SynthID with DeepMind's hash."""

from collections.abc import Set
from dataclasses import dataclass
from random import Random
from typing import Annotated, Literal

import numpy as np
from numpy import uint32 as u32
from pydantic import Field

from wmcore.arrays import Array, Hashes, Ints, inline, kernel
from wmcore.formats.format import CommandLine, Export, Fields, Format, Sibling
from wmcore.formats.params import Context, Count, Params, Share, Unused
from wmcore.formats.scheme import UNLIMITED, GumbelScheme, Scheme, seeded_coins
from wmcore.formats.synthid import (
    TABLE_HASH,
    LayerKeys,
    MixedLayers,
    NgramLength,
    are_published_layers,
    fresh_layers,
)

Hexadecimal = Annotated[str, Field(pattern=r"^(0[xX])?[0-9a-fA-F]{1,16}$")]


@inline
def _absorb(state: np.uint32, word: int) -> np.uint32:
    """One word of MurmurHash3 (x86, 32 bits), which starts from 0."""
    mixed = u32(u32(word) * u32(0xCC9E2D51))
    state = u32(state ^ u32(u32(mixed << 15 | mixed >> 17) * u32(0x1B873593)))
    return u32(u32(state << 13 | state >> 19) * u32(5) + u32(0xE6546B64))


@inline
def _finish(state: np.uint32, words: int) -> np.uint32:
    state = u32(state ^ u32(4 * words))
    state = u32((state ^ state >> 16) * u32(0x85EBCA6B))
    state = u32((state ^ state >> 13) * u32(0xC2B2AE35))
    return u32(state ^ state >> 16)


@kernel
def _murmur(lead: Ints, rows: Ints) -> Ints:
    """For each row, the hash of `lead` followed by that row."""
    start = u32(0)
    for word in lead:
        start = _absorb(start, word)
    hashes = np.empty(len(rows), np.int64)
    for i, row in enumerate(rows):
        state = start
        for word in row:
            state = _absorb(state, word)
        hashes[i] = _finish(state, len(lead) + len(row))
    return hashes


def _contexts(windows: Ints) -> Ints:
    return _murmur(np.zeros(0, np.int64), windows[:, :-1].copy())


@dataclass(frozen=True, repr=False, kw_only=True)
class MurmurScheme(GumbelScheme):
    """With two keys, the context picks one in a way that we can replay, so there is still one pivot."""

    keys: tuple[int, ...]
    first_key_share: float

    def coins(self, windows: Ints) -> Hashes:
        return seeded_coins(_contexts(windows).astype(np.uint64), windows)

    def pivots(self, windows: Ints) -> Array:
        halves = np.array([(key & 0xFFFFFFFF, key >> 32) for key in self.keys], np.int64)
        pairs = np.stack([_contexts(windows), windows[:, -1]], axis=1)
        hashes = _murmur(halves[0], pairs)
        if len(self.keys) == 2:
            first = _murmur(halves.ravel(), pairs[:, :1].copy()) < int(self.first_key_share * 2**32)
            hashes = np.where(first, hashes, _murmur(halves[1], pairs))
        return ((hashes + 0.5) / 2**32)[:, None]


class _Sglang(Params):
    default_enabled: Unused = None
    enforce_all: Unused = None


class SglangGumbel(_Sglang):
    secret_fields = ("key", "key_b")
    context_field = "context_window"

    algorithm: Literal["gumbel"] = "gumbel"
    key: Hexadecimal
    key_b: Hexadecimal | None = None
    context_window: Context = 4
    mixing_probability: Share = 0.5
    max_probability: Unused = None

    def secrets(self) -> list[int]:
        return [int(key, 16) for key in (self.key, self.key_b) if key is not None]

    def schemes(self) -> list[Scheme]:
        keys, share = tuple(self.secrets()), self.mixing_probability
        return [
            MurmurScheme(keys=keys, first_key_share=share, context=self.context_window, history=UNLIMITED)
        ]


class SglangSynthId(_Sglang):
    secret_fields = ("keys",)
    context_field = "ngram_len"

    algorithm: Literal["synthid"] = "synthid"
    keys: LayerKeys
    ngram_len: NgramLength = 5
    context_history_size: Count = 1024
    num_candidates: Unused = None
    skip_first_ngram_calls: Unused = None

    def is_published(self, known: Set[int]) -> bool:
        return are_published_layers(self.keys)

    def schemes(self) -> list[Scheme]:
        return [
            MixedLayers(keys=tuple(self.keys), context=self.ngram_len - 1, history=self.context_history_size)
        ]


class SglangFormat(Format):
    name = "sglang"
    sections = ("watermark_config", "watermark-config")
    command_line = CommandLine(
        "sglang",
        "watermark-config",
        ("tokenizer-path", "tokenizer", "model-path", "model", "serve"),
        ("config",),
    )
    engine = "sglang"
    published_secrets = (0x0123456789ABCDEF, 0xFEDCBA9876543210)

    def parse(self, params: Fields) -> Params:
        """The algorithm is not in SGLang's file, and null there means unset."""
        given = {name: value for name, value in params.items() if value is not None}
        synthid = given.get("algorithm", "synthid" if "keys" in given else "gumbel") == "synthid"
        return (SglangSynthId if synthid else SglangGumbel).model_validate(given)

    def stand_in_secret(self, params: Fields) -> Fields:
        return {"keys": [0]} if params.get("algorithm") == "synthid" else {"key": "0"}

    def fresh_secret(self, settings: Params, source: Random) -> Fields:
        return (
            fresh_layers(source)
            if isinstance(settings, SglangSynthId)
            else {"key": source.randbytes(8).hex()}
        )

    def export(self, settings: Params) -> Export:
        config = settings.model_dump(exclude_unset=True, exclude={"algorithm", "mixing_probability"})
        if isinstance(settings, SglangGumbel):
            config |= settings.engine_fields("context_window", *["mixing_probability"] * bool(settings.key_b))
            if settings.context_window > 64:
                raise ValueError("context_window is over 64")
        else:
            assert isinstance(settings, SglangSynthId)
            config |= settings.engine_fields("ngram_len", "context_history_size")
            if len(settings.keys) > 64 or len(set(settings.keys)) < len(settings.keys):
                raise ValueError("keys has more than 64 layers, or one of them twice")
            if settings.ngram_len > 17 or not 1 <= settings.context_history_size <= 2048:
                raise ValueError("ngram_len is over 17, or context_history_size is not from 1 to 2048")
        return Export(
            config | {"default_enabled": True, "enforce_all": True},
            f"Start SGLang with --enable-watermark --watermark-algorithm {settings.algorithm} --watermark-config FILE."
            " It will refuse a request to leave the mark out, but it cannot mark at temperature 0, so fix the"
            " temperature in the chat page.",
        )

    def siblings(self, settings: Params) -> list[Sibling]:
        if not isinstance(settings, SglangGumbel):
            return [TABLE_HASH]
        swapped = {"key": settings.key_b, "key_b": settings.key}
        return [
            Sibling(self.name, {"key_b": None}),
            Sibling(self.name, swapped, shown={"key": "swapped with key_b"}),
        ] * bool(settings.key_b)
