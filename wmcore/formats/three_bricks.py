"""Meta's "Three Bricks" code and its forks: a polynomial hash of the context seeds one of torch's generators."""

from collections.abc import Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any, Literal, Self

import numpy as np
from numpy import uint64 as u64
from pydantic import model_validator

from wmcore.arrays import Array, Floats, Hashes, Ints, inline, kernel
from wmcore.formats import models
from wmcore.formats.format import Fields, Format, PublishedKey, Sibling
from wmcore.formats.green import ShuffledList, ShuffledParams
from wmcore.formats.params import Bias, Context, Params, Seed, Share, Unused
from wmcore.formats.scheme import UNLIMITED, GumbelScheme, Scheme, seeded_coins
from wmcore.rng import Generator
from wmcore.rng.mersenne import words_at
from wmcore.rng.philox import high, low, philox
from wmcore.rng.torch_cpu import TorchCpu, rand
from wmcore.rng.torch_cuda import TorchCuda

SALT = 35317


@inline
def _add(a: np.uint64, b: np.uint64, modulus: np.uint64) -> np.uint64:
    return a - (modulus - b) if a >= modulus - b else a + b


@kernel
def _hash(start: np.uint64, salt: np.uint64, modulus: np.uint64, contexts: Ints) -> Hashes:
    """seed = (seed * salt + token) mod modulus. The product can pass 64 bits, so it is made by doubling."""
    seeds = np.full(len(contexts), start, np.uint64)
    for column in range(contexts.shape[1]):
        doubled, seeds, bits = seeds, contexts[:, column].astype(np.uint64), salt
        while bits:
            for i in range(len(seeds)):
                seeds[i] = _add(seeds[i], doubled[i] * (bits & u64(1)), modulus)
                doubled[i] = _add(doubled[i], doubled[i], modulus)
            bits >>= u64(1)
    return seeds


@kernel
def _cuda_rand(seeds: Hashes, tokens: Ints, threads: int) -> Floats:
    """For each i, element `tokens[i]` of float32 `torch.rand` on a card, under `seeds[i]`."""
    uniforms = np.empty(len(seeds))
    for i in range(len(seeds)):
        turn, thread = divmod(tokens[i], threads)
        word = philox(u64(turn // 4), u64(0), u64(thread), u64(0), low(seeds[i]), high(seeds[i]))[turn % 4]
        uniforms[i] = np.float32(np.float32(word) * 2.0**-32 + 2.0**-33) % 1
    return uniforms


@dataclass(frozen=True, repr=False)
class ContextHash:
    seed: int
    salt: int
    modulus: int = 2**64 - 1

    def __call__(self, windows: Ints) -> Hashes:
        seed, salt = u64(self.seed % self.modulus), u64(self.salt % self.modulus)
        return _hash(seed, salt, u64(self.modulus), windows[:, :-1].copy())


@dataclass(frozen=True, repr=False, kw_only=True)
class HashedList(ShuffledList):
    hash: ContextHash

    def seeds(self, windows: Ints) -> Hashes:
        return self.hash(windows)


@dataclass(frozen=True, repr=False, kw_only=True)
class HashedGumbel(GumbelScheme):
    hash: ContextHash
    generator: Generator
    flipped: bool = False
    """Permute-and-Flip favours a small u, so its pivot is 1 - u."""

    def coins(self, windows: Ints) -> Hashes:
        return seeded_coins(self.generator.kept(self.hash(windows)), windows)

    def pivots(self, windows: Ints) -> Array:
        seeds, tokens = self.generator.kept(self.hash(windows)), windows[:, -1].copy()
        if isinstance(self.generator, TorchCuda):
            uniforms = _cuda_rand(seeds, tokens, self.generator.threads or UNLIMITED)
        else:
            uniforms = rand(words_at(seeds, tokens)).astype(np.float64)
        return (1 - np.where(uniforms, uniforms, 1e-4) if self.flipped else uniforms)[:, None]


_DEFAULTS: dict[str, Fields] = {
    "three_bricks": {"ngram": 4, "gamma": 0.25, "delta": 4.0},
    "vllm-watermark": {"ngram": 1, "gamma": 0.5, "delta": 1.0},
    "classroom": {"ngram": 4, "gamma": 0.5, "delta": 2.0},
}


class ThreeBricks(ShuffledParams):
    secret_fields = ("seed", "salt_key", "hash_key")
    context_field = "ngram"

    variant: Literal["three_bricks", "vllm-watermark", "classroom"] = "three_bricks"
    method: Literal["openai", "maryland", "pf", "openai_dr", "maryland_l"]
    ngram: Context
    seed: Seed = 0
    salt_key: Seed | None = None
    hash_key: Seed | None = None
    """The same, as the command lines spell it."""
    seeding: Literal["hash"] = "hash"
    payload: Literal[0] = 0
    gamma: Share
    delta: Bias
    scoring_method: Unused = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.method not in ("openai", "maryland") and self.variant != "vllm-watermark":
            raise ValueError(f"only the variant 'vllm-watermark' has the method {self.method!r}")
        if None not in (self.salt_key, self.hash_key) and self.salt_key != self.hash_key:
            raise ValueError("salt_key and hash_key are one setting, and differ")
        return self

    def unsettled(self, widths: Sequence[int]) -> dict[str, Sequence[Any]]:
        options = super().unsettled(widths)
        matter = {"vocab_size": bool(self.share_field), "rng": self.variant == "vllm-watermark"}
        return {name: values for name, values in options.items() if matter.get(name)}

    @property
    def generator(self) -> Generator:
        """Only one fork draws on the model's device."""
        return super().generator if self.variant == "vllm-watermark" else TorchCpu()

    @property
    def context_hash(self) -> ContextHash:
        salt = next((salt for salt in (self.salt_key, self.hash_key) if salt is not None), SALT)
        if self.variant == "classroom":
            return ContextHash(self.seed % 2**63, salt % 2**63, 2**63 - 1)
        return ContextHash(self.seed, salt)

    def schemes(self) -> list[Scheme]:
        return [
            HashedGumbel(
                hash=self.context_hash,
                generator=self.generator,
                flipped=self.method == "pf",
                context=self.ngram,
                history=UNLIMITED if self.variant == "classroom" else 0,
            )
        ]


class Maryland(ThreeBricks):
    share_field = "gamma"

    def schemes(self) -> list[Scheme]:
        return [
            HashedList(hash=self.context_hash, context=self.ngram, **self.list_fields(self.gamma, self.delta))
        ]


_README = {"variant": "vllm-watermark", "ngram": 2, "seed": 42}


class ThreeBricksFormat(Format):
    name = "three-bricks"
    own_fields = ("variant",)
    published_secrets = (0, 42, SALT)
    published_keys = (
        # With seed 0 the classroom fork's hash is the same, so this entry finds its Gumbel mark too.
        PublishedKey("Three Bricks default", {"method": "openai"}, models.RESEARCH | {models.GPT_OSS}),
        PublishedKey("Three Bricks green list", {"method": "maryland"}, {models.GPT2, models.LLAMA_2}),
        PublishedKey(
            "Watermark in the Classroom",
            {"variant": "classroom", "method": "maryland", "vocab_size": 152064},
            {models.QWEN},
        ),
        PublishedKey(
            "vLLM-Watermark example", _README | {"method": "openai"}, models.OPEN_WEIGHTS, on_cpu=set()
        ),
        PublishedKey(
            "vLLM-Watermark green list example",
            _README | {"method": "maryland"},
            models.CHAT_RESEARCH,
            on_cpu=set(),
        ),
    )
    new_defaults = MappingProxyType({"method": "openai"})
    secret_bits = 63

    def parse(self, params: Fields) -> Params:
        defaults = _DEFAULTS.get(str(params.get("variant")), _DEFAULTS["three_bricks"])
        is_list = params.get("method") in ("maryland", "maryland_l")
        return (Maryland if is_list else ThreeBricks).model_validate(defaults | params)

    def siblings(self, settings: Params) -> list[Sibling]:
        methods = {"three_bricks": 2, "classroom": 2, "vllm-watermark": 3}
        return [
            Sibling(self.name, {"variant": variant, "method": method})
            for variant, count in methods.items()
            for method in ("openai", "maryland", "pf")[:count]
        ]
